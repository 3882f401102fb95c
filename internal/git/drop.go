package git

import (
	"os"
	"path/filepath"
	"strings"
)

// DropWorktree deletes a worktree and whatever is in it. The folder is first moved
// aside in one step, so that a kill never leaves what looks like deleted files,
// and git forgets it last, so that another call finds the remains.
func (r *Repo) DropWorktree(dir string) error {
	aside := filepath.Join(filepath.Dir(dir), ".rein-removing-"+filepath.Base(dir))
	if err := os.Rename(dir, aside); err != nil && !os.IsNotExist(err) {
		return err
	}
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	return r.write("worktree", "remove", "--", dir).Run()
}

// DropBranch deletes a branch that is still at tip, and its settings.
func (r *Repo) DropBranch(name string, tip ID) error {
	if err := r.DeleteRef("refs/heads/"+name, tip); err != nil {
		return err
	}
	_ = r.write("config", "--local", "--remove-section", "branch."+name).Run() // most have none
	return nil
}

// Unwatched lists the files whose edits git has been told not to notice.
func (r *Repo) Unwatched() (paths []string, err error) {
	out, err := r.Command("ls-files", "-v", "-z").Output()
	for _, line := range splitNUL(out) {
		if line[0] == 'S' || line[0] >= 'a' {
			paths = append(paths, line[2:])
		}
	}
	return paths, err
}

// Gitlinks lists the paths at which the index has a submodule.
func (r *Repo) Gitlinks() (paths []string, err error) {
	out, err := r.Command("ls-files", "--stage", "-z").Output()
	for _, line := range splitNUL(out) {
		if entry, path, _ := strings.Cut(line, "\t"); strings.HasPrefix(entry, "160000") {
			paths = append(paths, path)
		}
	}
	return paths, err
}
