package githooks

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
)

// A folder is git's own hooks folder.
//
// A hook that is in the way moves to a sibling folder, among links to its old
// neighbours. So it keeps its name and its depth, and many hooks find their
// work by one or the other.
type folder struct {
	repo *git.Repo
	dir  string
}

func folderOf(repo *git.Repo) folder { return folder{repo, filepath.Join(repo.CommonDir, "hooks")} }

const (
	earlierFolder = "hooks-before-rein"
	// asideWord starts the shell's name for a hook in that folder.
	asideWord = `"${0%/*}/../` + earlierFolder + `/`
	legacy    = ".legacy"
)

func earlierWord(name Name) string { return asideWord + string(name) + `"` }

func (f folder) String() string { return f.dir }

func (f folder) earlier() string { return filepath.Join(filepath.Dir(f.dir), earlierFolder) }

// isEntangled reports that replacing a hook here would change something else:
// the folder is a link to a committed or shared one, or hooks are links to it.
func (f folder) isEntangled() bool {
	entries, _ := os.ReadDir(f.dir)
	return isLink(f.dir) || slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		target, err := os.Readlink(filepath.Join(f.dir, e.Name()))
		if !filepath.IsAbs(target) {
			target = filepath.Join(f.dir, target)
		}
		return err == nil && isHookName(filepath.Base(target)) && sameFolder(filepath.Dir(target), f.dir) && !isOurs(target)
	})
}

// isFramework recognises a hook of pre-commit or prek. They take the name for
// themselves at each install, and run NAME.legacy first.
func isFramework(file string) bool {
	hook := contents(file)
	return strings.Contains(hook, "hook-impl") && strings.Contains(hook, "--hook-dir") && isExecutable(file) && !isOurs(file)
}

// slot returns rein's place for a hook in a hooks folder.
func slot(dir string, name Name) string {
	file := filepath.Join(dir, string(name))
	if isFramework(file) {
		return file + legacy
	}
	return file
}

func (f folder) file(name Name) string  { return slot(f.dir, name) }
func (f folder) aside(name Name) string { return filepath.Join(f.earlier(), string(name)) }

func (f folder) runs(name Name) bool { return isLive(f.file(name)) }

func (f folder) chained(name Name) string {
	if isOurs(f.file(name)) && isExecutable(f.aside(name)) {
		return f.aside(name)
	}
	return ""
}

func (f folder) vacancy(name Name) string {
	if isOurs(f.file(name)) {
		return ifFree(f.aside(name))
	}
	return ifFree(f.file(name))
}

func ifFree(file string) string {
	if disk.Exists(file) {
		return ""
	}
	return file
}

func (f folder) install(w writer, binary string) error {
	for _, name := range namesFor(f.repo) {
		if err := f.place(w, script(name, earlierWord(name), binary)); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) place(w writer, s hookScript) error {
	if err := f.returnFramework(s.name); err != nil {
		return err
	}
	file := f.file(s.name)
	if disk.Exists(file) && !isOurs(file) {
		if err := f.moveAside(w, s.name); err != nil {
			return err
		}
	}
	if disk.Exists(f.earlier()) {
		if err := f.linkNeighbours(); err != nil {
			return err
		}
	}
	// A hook of rein's that a tool has renamed comes back, with its additions.
	if renamed := f.renamed(s.name); len(renamed) > 0 && !disk.Exists(file) {
		if err := os.Rename(renamed[0], file); err != nil {
			return err
		}
	}
	return w.write(file, s)
}

// renamed lists the copies of rein's hook that lefthook or a framework has put out of use.
func (f folder) renamed(name Name) []string {
	file := filepath.Join(f.dir, string(name))
	return slices.DeleteFunc([]string{file + legacy, file + ".old"}, func(c string) bool { return c == f.file(name) || !isOurs(c) })
}

// returnFramework moves a framework's hook from the earlier folder back to its own
// name, where the framework can upgrade and uninstall it.
func (f folder) returnFramework(name Name) error {
	file, aside := filepath.Join(f.dir, string(name)), f.aside(name)
	switch {
	case !isFramework(aside):
		return nil
	case isFramework(file):
		return os.Remove(aside)
	case !isOurs(file):
		return nil
	}
	moves := [][2]string{{file, file + legacy}, {aside, file}}
	if disk.Exists(file+legacy) && !isOurs(file+legacy) {
		moves = [][2]string{{file + legacy, aside + legacy}, {file, file + legacy}, {aside, file}, {aside + legacy, aside}}
	}
	for _, move := range moves {
		if err := os.Rename(move[0], move[1]); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) linkNeighbours() error {
	neighbours, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, n := range neighbours {
		if isHookName(strings.TrimSuffix(n.Name(), legacy)) || strings.HasSuffix(n.Name(), ".sample") || isOurs(filepath.Join(f.dir, n.Name())) {
			continue
		}
		if err := os.Symlink(neighbour(n.Name()), filepath.Join(f.earlier(), n.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (f folder) moveAside(w writer, name Name) error {
	if err := os.MkdirAll(f.earlier(), 0o777); err != nil {
		return err
	}
	// Another tool may have overwritten rein's hook since it last moved one.
	file, aside := f.file(name), f.aside(name)
	if disk.Exists(aside) && (isLink(aside) || contents(aside) != contents(file)) {
		replaced := freeName(aside + ".replaced")
		if err := os.Rename(aside, replaced); err != nil {
			return err
		}
		w.note("another %s hook has replaced the one that rein called, which is kept as %s", name, replaced)
	}
	return os.Rename(file, aside)
}

func neighbour(name string) string { return "../hooks/" + name }

func isHookName(name string) bool { return slices.Contains(allNames, Name(name)) }

// restore takes rein out of one hook.
func (f folder) restore(w writer, name Name) error {
	if err := f.returnFramework(name); err != nil {
		return err
	}
	// The earlier hook goes where rein's is, even if a tool has renamed that.
	file, renamed := f.file(name), f.renamed(name)
	if len(renamed) > 0 && !isOurs(file) {
		file, renamed = renamed[0], renamed[1:]
	}
	for _, unused := range renamed {
		if err := f.strip(w, unused, name, ""); err != nil {
			return err
		}
	}
	if disk.Exists(file) && !isOurs(file) {
		if disk.Exists(f.aside(name)) {
			w.note("%s stays where it is, as another hook has taken its place", f.aside(name))
		}
		return nil
	}
	return f.strip(w, file, name, f.aside(name))
}

// strip leaves a file with its additions, the earlier hook, both or neither.
func (f folder) strip(w writer, file string, name Name, earlier string) error {
	a, err := w.additions(file, name)
	switch {
	case err != nil:
		return err
	case a.isEmpty() && disk.Exists(earlier):
		return os.Rename(earlier, file)
	case a.isEmpty():
		return os.RemoveAll(file)
	}
	w.note("%s keeps the lines that were added to it", file)
	sharesInput := hasInput(name) && a.early != "" && a.late != ""
	if !sharesInput && !disk.Exists(earlier) {
		return writeScript(file, a.alone())
	}
	// Each part still needs its own copy of the input, and the earlier hook its turn.
	parts := forwarder(name, earlierWord(name))
	parts.title = keptTitle
	return writeScript(file, parts.text(a))
}

func (f folder) remove(w writer) error {
	for _, name := range allNames {
		if err := f.restore(w, name); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(allNames, func(name Name) bool { return f.chained(name) != "" }) {
		return nil // an earlier hook still runs among its neighbours
	}
	links, _ := os.ReadDir(f.earlier())
	for _, link := range links {
		if target, _ := os.Readlink(filepath.Join(f.earlier(), link.Name())); target == neighbour(link.Name()) {
			_ = os.Remove(filepath.Join(f.earlier(), link.Name()))
		}
	}
	_ = os.Remove(f.earlier()) // stays while it holds a hook that has no place to go back to
	return nil
}
