package git

import (
	"os"
	"path/filepath"
	"strings"
)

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
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none", "--"}
	out, err := r.Command(append(args, paths...)...).With("GIT_LITERAL_PATHSPECS=1").Output()
	for _, line := range splitNUL(out) {
		// 1 XY S<commit><modified><untracked> … path
		if f := strings.SplitN(line, " ", 9); f[0] == "1" && f[2][0] == 'S' && f[2][2:] != ".." {
			edited = append(edited, f[8])
		}
	}
	return edited, err
}
