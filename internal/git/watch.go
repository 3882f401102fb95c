package git

import (
	"errors"
	"io/fs"
	"os"
	"slices"
)

// A Watch notices changes to the files of a tree in a folder.
type Watch struct {
	repo  *Repo
	index string
}

// WatchWorkTree starts to watch the work tree, which should hold the tree, and returns the paths
// in which it does not. The index is a new file for git to keep its notes in.
func (r *Repo) WatchWorkTree(tree ID, index string) (*Watch, []string, error) {
	w := r.WatchCheckout(r.WorkTree, index)
	if err := copyIndex(r.indexFile, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if w.isUntouched(tree) {
		return w, nil, nil
	}
	if err := w.command("read-tree", "--reset", string(tree)).Run(); err != nil {
		return nil, nil, err
	}
	differing, err := w.refresh()
	return w, differing, err
}

// WatchCheckout watches a folder that Checkout has filled.
func (r *Repo) WatchCheckout(dir, index string) *Watch { return &Watch{r.at(dir, index), index} }

func (w *Watch) command(args ...string) *Command {
	options := []string{
		"-c", "core.fsmonitor=false", "-c", "core.sparseCheckout=false", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true",
		"-c", "core.checkStat=default", "-c", "core.fileMode=true",
	}
	return w.repo.onIndex(w.index, append(options, args...)...)
}

// IndexHolds reports whether the index lists just the tree's files, as the tree has them. It says no where git cannot tell.
func (r *Repo) IndexHolds(tree ID) bool {
	return r.Command("diff-index", "--cached", "--quiet", "--ignore-submodules=none", string(tree), "--").Run() == nil
}

// isUntouched reports whether the index holds the tree, and every file is as the index noted it.
func (w *Watch) isUntouched(tree ID) bool {
	if _, err := os.Lstat(w.index); err != nil || !w.repo.IndexHolds(tree) {
		return false
	}
	touched, err := w.unlikeIndex()
	return err == nil && len(touched) == 0
}

// Differing returns the tree's files that are not on disk as it has them.
// It leaves the index alone, so the next Checkout still rewrites each file that was touched.
func (w *Watch) Differing() ([]string, error) {
	if touched, err := w.unlikeIndex(); len(touched) == 0 {
		return nil, err
	}
	spare := Watch{w.repo, w.index + "-refreshed"}
	defer func() { _ = os.Remove(spare.index) }()
	if err := errors.Join(os.RemoveAll(spare.index+".lock"), copyIndex(w.index, spare.index)); err != nil {
		return nil, err
	}
	return spare.refresh()
}

// refresh reads the files whose times have changed, and returns those whose content has.
func (w *Watch) refresh() ([]string, error) {
	if err := w.command("update-index", "-q", "--refresh").Run(); err != nil && !saidNo(err) {
		return nil, err
	}
	return w.unlikeIndex()
}

func (w *Watch) unlikeIndex() ([]string, error) {
	out, err := w.command("diff-files", "--name-only", "-z", "--ignore-submodules=untracked").Output()
	return splitNUL(out), err
}

// Added lists the new files that neither git nor the patterns ignore.
func (w *Watch) Added(ignore []string) ([]string, error) { return w.repo.Untracked(ignore) }

// at returns this repository with another work tree and index.
func (r *Repo) at(dir, index string) *Repo {
	env := append(slices.Clip(r.env), "GIT_DIR="+r.GitDir, "GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
	return &Repo{dir: dir, env: env}
}
