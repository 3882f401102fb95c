package checks

import (
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"rein/gate"
	"rein/gate/checks/clean"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/internal/parallel"
)

// A workspace is a folder that holds the tree under test, and nothing else that could
// change a result: the work tree where that is so, and otherwise a clean checkout.
type workspace struct {
	dir      string
	inPlace  bool
	workTree string
	extras   clean.Extras // what the work tree holds beside the tree
	slot     *clean.Slot
	watch    *git.Watch
	files    []string
	stamps   []unix.Timespec // when each file was last changed
	ran      []Job
}

// openWorkspace reuses the checkout of the last workspace that was removed. One that is opened
// while another is still open gets a second checkout.
func (s *session) openWorkspace() (*workspace, error) {
	contents, err := s.Repo.Contents(s.Tree)
	if err != nil {
		return nil, err
	}
	w := &workspace{workTree: s.Repo.WorkTree, files: contents.Files}
	w.extras = clean.Survey(w.workTree, contents, s.Checks.Borrow)
	if s.InPlace && w.extras.Harmless() {
		if err = w.useWorkTree(s.Repo, s.Tree); err == nil && w.inPlace {
			return w, nil
		}
		w.remove()
	}
	if err == nil {
		s.started("checking out tree " + s.Tree.Short())
		w.extras.AddEnvironments(append([]gate.Folder{"."}, s.Checks.Subprojects...), git.CleanEnv(s.Env))
		err = w.useCheckout(s.Repo, contents, s.Commit)
	}
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

// useWorkTree leaves inPlace false if the files turn out not to be the tree.
func (w *workspace) useWorkTree(repo *git.Repo, tree git.ID) (err error) {
	if hidden, err := repo.HidesEdits(); hidden || err != nil {
		return err
	}
	w.slot, err = clean.Scratch(repo)
	if err != nil {
		return err
	}
	watch, differing, err := repo.WatchWorkTree(tree, w.slot.Index())
	w.dir, w.watch, w.inPlace = repo.WorkTree, watch, len(differing) == 0
	w.touched()
	return err
}

func (w *workspace) useCheckout(repo *git.Repo, contents *git.Contents, commit git.ID) (err error) {
	w.slot, err = clean.Checkout(repo, contents, commit, w.extras)
	if err != nil {
		return err
	}
	w.dir = w.slot.Files()
	w.watch = repo.WatchCheckout(w.dir, w.slot.Index())
	return nil
}

// toolsDir is for the scripts that rein has a check load. Node would find the work tree above one in git's folder.
func (w *workspace) toolsDir(repo *git.Repo) string {
	if w.inPlace {
		return clean.StateDir(repo)
	}
	return w.slot.Tools()
}

// changes returns the paths that now differ from the tree.
func (w *workspace) changes() ([]string, error) {
	var differing, added []string
	var questions errgroup.Group
	questions.Go(func() (err error) {
		differing, err = w.watch.Differing()
		return err
	})
	questions.Go(func() (err error) {
		added, err = w.watch.Added(slices.Concat(generated.Excludes(), byproducts))
		return err
	})
	if err := questions.Wait(); err != nil {
		return nil, err
	}
	return append(differing, slices.DeleteFunc(added, w.extras.Allows)...), nil
}

// touched reports whether a file of the work tree was written since the last
// call, even if only to be put back. Git cannot say: it counts in whole seconds.
func (w *workspace) touched() bool {
	if !w.inPlace {
		return false
	}
	before := w.stamps
	w.stamps = parallel.Map(w.files, w.changeTime)
	return before != nil && !slices.Equal(before, w.stamps)
}

// changeTime returns when a file was last changed. A folder, or a file that is gone, has no time.
func (w *workspace) changeTime(file string) unix.Timespec {
	var stat unix.Stat_t
	if unix.Lstat(w.dir+"/"+file, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return unix.Timespec{}
	}
	return stat.Ctim
}

// remove ends the use of the workspace. A checkout stays on disk for the next run.
func (w *workspace) remove() {
	if w.slot != nil {
		w.slot.Release()
		w.slot = nil
	}
}
