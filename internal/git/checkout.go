package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Checkout writes a tree into a folder, with its filters, and with the
// submodules that this clone has. The folder becomes a repository of its own
// that borrows this one's objects, branches and tags, with HEAD at the commit if one is given.
//
// With the folder and the index of an earlier call, it writes only the files that differ.
// Removing the folder's Extras first is for the caller.
func (r *Repo) Checkout(dir string, tree, commit ID, index string) error {
	w, gitDir := r.WatchCheckout(dir, index), filepath.Join(dir, ".git")
	var steps errgroup.Group
	steps.Go(func() error { return w.write(tree) })
	steps.Go(func() error { return r.initBorrower(dir, commit) })
	if err := steps.Wait(); err != nil {
		return err
	}
	if err := copyIndex(index, filepath.Join(gitDir, "index")); err != nil {
		return err
	}
	return r.checkoutSubmodules(w, dir)
}

// write makes the folder and its index hold the tree. Git finds much sooner that they do already than it resets them.
func (w *Watch) write(tree ID) error {
	if w.isUntouched(tree) {
		return nil
	}
	return w.command("read-tree", "--reset", "-u", "--no-recurse-submodules", string(tree)).Run()
}

// initBorrower makes the folder a new repository, with this one's objects, branches and tags.
func (r *Repo) initBorrower(dir string, head ID) error {
	gitDir := filepath.Join(dir, ".git")
	if err := os.RemoveAll(gitDir); err != nil {
		return err
	}
	create := NewCommand(dir, CleanEnv(r.env), "init", "--quiet", "--template=", "--object-format="+r.format)
	if err := create.With("GIT_DEFAULT_REF_FORMAT=files").Run(); err != nil {
		return err
	}
	alternates := strings.Join(append([]string{r.objectDir}, filepath.SplitList(r.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"))...), "\n")
	err := os.WriteFile(filepath.Join(gitDir, "objects/info/alternates"), []byte(alternates+"\n"), 0o600)
	if err == nil && r.Shallow {
		err = copyIndex(filepath.Join(r.CommonDir, "shallow"), filepath.Join(gitDir, "shallow"))
	}
	if err == nil && head != "" {
		err = os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(head+"\n"), 0o600)
	}
	if err != nil {
		return err
	}
	return r.copyRefs(gitDir)
}

// copyRefs writes one file, where git would write one for each ref.
func (r *Repo) copyRefs(gitDir string) error {
	refs, err := r.Command("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads/", "refs/remotes/", "refs/tags/").Output()
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(gitDir, "packed-refs"), refs, 0o600)
}

func (r *Repo) checkoutSubmodules(w *Watch, dir string) error {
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
