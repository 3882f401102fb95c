package checks

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"rein/internal/generated"
	"rein/internal/git"
)

// A workspace is a folder that holds exactly the tree under test: the work tree
// where that is so, and otherwise a checkout of its own.
type workspace struct {
	dir     string
	inPlace bool
	temp    string
	watch   *git.Watch
	files   []string
	stamps  []unix.Timespec // when each file was last changed
}

func (s *session) openWorkspace() (w *workspace, err error) {
	w = &workspace{}
	if w.temp, err = os.MkdirTemp("", "rein-check-"); err != nil {
		return nil, err
	}
	if w.temp, err = filepath.EvalSymlinks(w.temp); err != nil {
		return nil, err
	}
	if w.files, err = s.Repo.TreeFiles(s.Tree); err == nil && s.InPlace {
		err = w.useWorkTree(s.Repo, s.Tree)
	}
	if err == nil && !w.inPlace {
		s.started("checking out tree " + s.Tree.Short())
		err = w.checkOut(s.Repo, s.Tree, s.Commit)
	}
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

// useWorkTree leaves inPlace false if the files turn out not to be the tree.
func (w *workspace) useWorkTree(repo *git.Repo, tree git.ID) error {
	if hidden, err := repo.HidesEdits(); hidden || err != nil {
		return err
	}
	watch, differing, err := repo.Watch(repo.WorkTree, tree, filepath.Join(w.temp, "work-index"))
	if err != nil {
		return err
	}
	added, err := watch.Added(generated.Excludes())
	w.dir, w.watch, w.inPlace = repo.WorkTree, watch, len(differing)+len(added) == 0
	w.touched()
	return err
}

func (w *workspace) checkOut(repo *git.Repo, tree, commit git.ID) (err error) {
	// Some tools take a project's name from its folder.
	name := "repo"
	if repo.WorkTree != "" {
		name = filepath.Base(repo.WorkTree)
	}
	w.dir = filepath.Join(w.temp, "files", name)
	index := filepath.Join(w.temp, "index")
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	if err := repo.Checkout(w.dir, tree, commit, index); err != nil {
		return err
	}
	if w.watch, _, err = repo.Watch(w.dir, tree, index); err != nil || repo.WorkTree == "" {
		return err
	}
	return w.lendAll(repo.WorkTree)
}

// LendModules makes the Node packages that are installed in another work tree available in this one.
func LendModules(repo *git.Repo, from string) (err error) {
	w := workspace{dir: repo.WorkTree}
	if w.files, err = repo.TreeFiles("HEAD"); err != nil {
		return err
	}
	return w.lendAll(from)
}

func (w *workspace) lendAll(workTree string) (err error) {
	for _, file := range w.files {
		if path.Base(file) == "package.json" && err == nil {
			err = w.lendModules(workTree, path.Join(path.Dir(file), "node_modules"))
		}
	}
	return err
}

// lendModules makes the work tree's installed packages available in the
// checkout. A link to one of the project's own packages leads to the checkout's
// copy, so that the code under test is the tree's.
func (w *workspace) lendModules(workTree, folder string) error {
	entries, err := os.ReadDir(filepath.Join(workTree, folder))
	if _, tracked := os.Lstat(filepath.Join(w.dir, folder)); err != nil || tracked == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(w.dir, folder), 0o700); err != nil {
		return err
	}
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		target := filepath.Join(workTree, name)
		if resolved, _ := filepath.EvalSymlinks(target); strings.HasPrefix(resolved, workTree+"/") && !strings.Contains(resolved[len(workTree):], "/node_modules/") {
			target = w.dir + resolved[len(workTree):]
		}
		switch {
		case e.Name() == ".cache" || strings.HasPrefix(e.Name(), ".vite"):
		case e.IsDir() && (e.Name() == ".bin" || e.Name()[0] == '@'):
			err = w.lendModules(workTree, name)
		default:
			err = os.Symlink(target, filepath.Join(w.dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// changes returns the paths that now differ from the tree.
func (w *workspace) changes() ([]string, error) {
	differing, err := w.watch.Differing()
	if err != nil {
		return nil, err
	}
	added, err := w.watch.Added(slices.Concat(generated.Excludes(), byproducts))
	return append(differing, added...), err
}

// touched reports whether a file of the work tree was written since the last
// call, even if only to be put back. Git cannot say: it counts in whole seconds.
func (w *workspace) touched() bool {
	if !w.inPlace {
		return false
	}
	before := w.stamps
	w.stamps = make([]unix.Timespec, len(w.files))
	for i, file := range w.files {
		var stat unix.Stat_t
		if unix.Lstat(filepath.Join(w.dir, file), &stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
			w.stamps[i] = stat.Ctim
		}
	}
	return before != nil && !slices.Equal(before, w.stamps)
}

func (w *workspace) remove() {
	if os.RemoveAll(w.temp) == nil {
		return
	}
	// Some tools leave read-only folders behind.
	_ = filepath.WalkDir(w.temp, func(name string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(w.temp)
}
