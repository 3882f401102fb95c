package outcome

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/detect/tasks"
	"rein/internal/disk"
	"rein/internal/text"
)

// targets follows a task runner to the tasks that its arguments name.
func (p prober) targets(args []string, runner string, read tasks.Reader) {
	isHarmless := func(arg string) bool {
		return slices.Contains([]string{"-s", "--silent", "-B", "--force"}, arg) || strings.HasPrefix(arg, "-j")
	}
	args = slices.DeleteFunc(slices.Clone(args), isHarmless)
	if len(args) > 1 && args[0] == "-C" {
		p.dir, args = p.path(args[1]), args[2:]
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") }) {
		return
	}
	book, fault := read(folder(p.dir), ".")
	if fault != nil {
		return
	}
	for _, name := range args {
		p.target(runner, book, name)
	}
}

func (p prober) target(runner string, book tasks.Book, name string) {
	task := book[name]
	if task == nil || !p.enter(runner, name) {
		return
	}
	// make may well find a target that exists up to date.
	if _, err := os.Stat(p.path(name)); err == nil && task.Cached {
		return
	}
	p.unsure = p.unsure || task.Uncertain
	for _, need := range task.Needs {
		p.target(runner, book, need)
	}
	for _, command := range task.Commands() {
		p.follow(command)
	}
}

// A folder gives a task runner's reader the files on disk.
type folder string

func (f folder) Text(file string) string {
	data, _ := disk.ReadFile(filepath.Join(string(f), file), maxManifestMiB)
	return text.Decode(data)
}

func (f folder) Children(dir string) (files []string) {
	entries, _ := os.ReadDir(filepath.Join(string(f), dir))
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	return files
}
