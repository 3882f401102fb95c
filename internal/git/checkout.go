package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TreeFiles lists the paths in a tree.
func (r *Repo) TreeFiles(tree ID) ([]string, error) {
	out, err := r.Command("ls-tree", "-r", "-z", "--name-only", "--full-tree", string(tree)).With("GIT_FLUSH=0").Output()
	return splitNUL(out), err
}

// WorkFiles lists the tracked paths, some of which may be deleted, and the
// untracked ones that neither git nor the patterns ignore.
func (r *Repo) WorkFiles(ignore []string) ([]string, error) {
	return r.lsFiles(ignore, "--cached", "--deduplicate")
}

// Untracked lists the files that neither git nor the patterns ignore, within
// the given paths if there are any.
func (r *Repo) Untracked(ignore []string, within ...string) ([]string, error) {
	if len(within) > fewChanges {
		within = nil
	}
	return r.lsFiles(ignore, append([]string{"--"}, within...)...)
}

func (r *Repo) lsFiles(ignore []string, more ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--exclude-standard"}
	for _, pattern := range ignore {
		args = append(args, "--exclude="+pattern)
	}
	out, err := r.Command(append(args, more...)...).With("GIT_LITERAL_PATHSPECS=1", "GIT_FLUSH=0").Output()
	return splitNUL(out), err
}

// HidesEdits reports whether the files on disk may differ from the tree that git
// makes of them: some are outside a sparse checkout or marked as unchanged, or a
// submodule has edits.
func (r *Repo) HidesEdits() (bool, error) {
	out, err := r.Command("ls-files", "-z", "-v", "--stage").With("GIT_FLUSH=0").Output()
	var submodules []string
	for _, line := range splitNUL(out) {
		if line[0] != 'H' {
			return true, nil
		}
		if _, path, _ := strings.Cut(line, "\t"); strings.HasPrefix(line, "H 160000") {
			submodules = append(submodules, path)
		}
	}
	if err != nil || len(submodules) == 0 {
		return false, err
	}
	edited, err := r.editedAmong(submodules...)
	return len(edited) > 0, err
}

// EditedSubmodules lists the submodules that hold uncommitted work.
func (r *Repo) EditedSubmodules() ([]string, error) {
	if _, err := os.Lstat(filepath.Join(r.WorkTree, ".gitmodules")); err != nil {
		return nil, nil
	}
	return r.editedAmong()
}

func (r *Repo) editedAmong(paths ...string) (edited []string, err error) {
	out, err := r.Command(append([]string{"status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none", "--"}, paths...)...).
		With("GIT_LITERAL_PATHSPECS=1").Output()
	for _, line := range splitNUL(out) {
		// 1 XY S<commit><modified><untracked> … path
		if f := strings.SplitN(line, " ", 9); f[0] == "1" && f[2][0] == 'S' && f[2][2:] != ".." {
			edited = append(edited, f[8])
		}
	}
	return edited, err
}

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

// Checkout writes a tree into a folder, with its filters, and with the
// submodules that this clone has. The folder becomes a repository of its own
// that borrows this one's objects, branches and tags, with HEAD at the commit if one is given.
//
// With the folder and the index of an earlier call, it writes only the files that differ.
// Removing the folder's Extras first is for the caller.
func (r *Repo) Checkout(dir string, tree, commit ID, index string) error {
	w := Watch{r.at(dir, index), index}
	if err := w.command("read-tree", "--reset", "-u", "--no-recurse-submodules", string(tree)).Run(); err != nil {
		return err
	}
	gitDir, env := filepath.Join(dir, ".git"), CleanEnv(r.env)
	if err := os.RemoveAll(gitDir); err != nil {
		return err
	}
	if err := NewCommand(dir, env, "init", "--quiet", "--template=", "--object-format="+r.format).With("GIT_DEFAULT_REF_FORMAT=files").Run(); err != nil {
		return err
	}
	alternates := strings.Join(append([]string{r.objectDir}, filepath.SplitList(r.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"))...), "\n")
	err := errors.Join(os.WriteFile(filepath.Join(gitDir, "objects/info/alternates"), []byte(alternates+"\n"), 0o600), copyIndex(index, filepath.Join(gitDir, "index")))
	if err == nil && r.Shallow {
		err = copyIndex(filepath.Join(r.CommonDir, "shallow"), filepath.Join(gitDir, "shallow"))
	}
	if err == nil && commit != "" {
		err = NewCommand(dir, env, "-c", "core.hooksPath=/dev/null", "update-ref", "--no-deref", "HEAD", string(commit)).With(identity...).Run()
	}
	if err == nil {
		err = r.copyRefs(gitDir)
	}
	if err != nil {
		return err
	}
	return r.checkoutSubmodules(w, dir)
}

// copyRefs writes one file, where git would write one for each ref.
func (r *Repo) copyRefs(gitDir string) error {
	refs, err := r.Command("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads/", "refs/remotes/", "refs/tags/").Output()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "packed-refs"), refs, 0o600)
}

func (r *Repo) checkoutSubmodules(w Watch, dir string) error {
	if _, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err != nil {
		return nil
	}
	out, err := w.command("ls-files", "-z", "--stage").Output()
	for _, line := range splitNUL(out) {
		meta, path, _ := strings.Cut(line, "\t")
		if !strings.HasPrefix(meta, "160000") || !r.hasSubmodule(path) {
			continue
		}
		sub, err := OpenEnv(filepath.Join(r.WorkTree, path), CleanEnv(r.env))
		if err != nil {
			return err
		}
		commit := ID(strings.Fields(meta)[1])
		err = sub.Checkout(filepath.Join(dir, path), commit, commit, w.index+"-"+r.BlobID([]byte(path)).Short())
		if sub.Close(); err != nil {
			return err
		}
	}
	return err
}

// CleanEnv drops the variables that tie git to one repository. A program that
// inherits them from a hook would work on that repository, wherever it is.
func CleanEnv(env []string) []string {
	local := []string{
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_GRAFT_FILE",
		"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH",
		"GIT_SHALLOW_FILE", "GIT_WORK_TREE",
	}
	return slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		// Settings given this way often hold a CI job's token.
		return slices.Contains(local, name) || name == "GIT_CONFIG_COUNT" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || strings.HasPrefix(name, "GIT_CONFIG_VALUE_")
	})
}
