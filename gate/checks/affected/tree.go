package affected

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// A tree is a request whose Root has no symbolic link and whose Dir is clean.
type tree struct{ Request }

func openTree(r Request) (t tree, err error) {
	r.Dir = path.Clean(r.Dir)
	r.Root, err = filepath.EvalSymlinks(r.Root)
	return tree{r}, err
}

func (t tree) has(file string) bool {
	_, ok := slices.BinarySearch(t.Files, file)
	return ok
}

// exists is like has, but also sees ignored files.
func (t tree) exists(file string) bool {
	_, err := os.Stat(filepath.Join(t.Root, file))
	return err == nil
}

const maxSourceMiB = 8

func (t tree) read(file string) (string, error) {
	data, err := disk.ReadFile(filepath.Join(t.Root, file), maxSourceMiB)
	if err != nil {
		return "", doubtf("%s cannot be read", file)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), nil
}

// relative returns the tree's name for an absolute path, if it lies inside.
func (t tree) relative(file string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(t.Root, resolved)
	return rel, err == nil && filepath.IsLocal(rel)
}

// checkTraceable doubts changes that today's imports do not show.
func (t tree) checkTraceable() error {
	for _, file := range t.Changed {
		if !t.has(file) && !isDoc(file) {
			return doubtf("%s was deleted or renamed", file)
		}
	}
	for _, link := range t.Files {
		full := filepath.Join(t.Root, link)
		if info, err := os.Lstat(full); err != nil || info.Mode()&fs.ModeSymlink == 0 || isDoc(link) {
			continue
		}
		target, ok := t.relative(full)
		if ok && slices.ContainsFunc(t.Changed, func(file string) bool { return disk.Holds(target, file) && !isDoc(file) }) {
			return doubtf("the link %s leads to a changed file", link)
		}
	}
	return nil
}

// namesChangedDoc reports whether source code may read a changed document.
func (t tree) namesChangedDoc(source string) bool {
	return slices.ContainsFunc(t.Changed, func(file string) bool {
		name := path.Base(file)
		return isDoc(file) && containsAny(source, name+`"`, name+"'", name+"`", name+"?")
	})
}

func unexplained(file string) error {
	return doubtf("%s changed, and no import shows which tests depend on it", file)
}

func isDoc(file string) bool {
	file = strings.ToLower(file)
	if inTestFolder(file) || inFolder(file, "src", "templates", "prompts", "content") && path.Base(file) != "readme.md" {
		return false
	}
	switch path.Ext(file) {
	case ".md", ".markdown", ".rst", ".adoc":
		return true
	case ".png", ".jpg", ".jpeg", ".gif", ".svg":
		return inFolder(file, "doc", "docs")
	}
	return slices.Contains([]string{"readme", "license", "licence", "copying", "notice", "authors", "changelog"},
		strings.TrimSuffix(path.Base(file), ".txt"))
}

func inTestFolder(file string) bool {
	return inFolder(file, "test", "tests", "__tests__", "e2e", "testdata", "fixtures", "__fixtures__", "snapshots", "__snapshots__")
}

func inFolder(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(names, name) })
}

// upward lists dir and the folders above it, nearest first.
func upward(dir string) []string {
	dirs := []string{dir}
	for parent := path.Dir(dir); parent != dir; dir, parent = parent, path.Dir(parent) {
		dirs = append(dirs, parent)
	}
	return dirs
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// A graph maps each file to the files that use it.
type graph map[string][]string

func (g graph) add(user string, used ...string) {
	for _, file := range used {
		g[file] = append(g[file], user)
	}
}

// reach returns the given files and all that use them, however indirectly.
func (g graph) reach(files []string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !reached[file] {
			reached[file] = true
			queue = append(queue, g[file]...)
		}
	}
	return reached
}

// A nameIndex finds files by the last parts of their paths, since an import's
// root depends on settings that only the runner knows.
type nameIndex map[string][]string

func (n nameIndex) add(name, file string) {
	n["/"+name] = append(n["/"+name], file)
	for ok := true; ok; _, name, ok = strings.Cut(name, "/") {
		n[name] = append(n[name], file)
	}
}

func (n nameIndex) exactly(name string) []string { return n["/"+name] }
