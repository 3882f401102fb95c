package git

import (
	"slices"
	"strings"
)

// Uncommitted lists the files of a work tree that no commit holds as they are.
// Deleted files are left out, as restoring one loses nothing.
type Uncommitted struct {
	Staged, Unstaged, Untracked []string
	Ignored                     []string // a folder that is ignored as a whole is one entry
}

// ListUncommitted needs one process, and no open repository.
func ListUncommitted(top string, env []string) (u Uncommitted, err error) {
	out, err := NewCommand(top, env, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching").
		With("GIT_OPTIONAL_LOCKS=0").Output()
	for _, line := range splitNUL(out) {
		switch index, file, path := line[0], line[1], line[3:]; index {
		case '?':
			u.Untracked = append(u.Untracked, path)
		case '!':
			u.Ignored = append(u.Ignored, path)
		default:
			if index != ' ' && index != 'D' {
				u.Staged = append(u.Staged, path)
			}
			if file != ' ' && file != 'D' {
				u.Unstaged = append(u.Unstaged, path)
			}
		}
	}
	return u, err
}

// OnlyInStash lists the files whose stashed content is not in the work tree. A
// stash that does not exist has none.
func (r *Repo) OnlyInStash(name string) ([]string, error) {
	if strings.Trim(name, "0123456789") == "" {
		name = "stash@{" + name + "}"
	}
	if latest, err := r.Resolve("refs/stash"); latest == "" {
		return nil, err
	}
	stashed, err := r.Command("stash", "show", "--include-untracked", "--raw", "-z", "--no-abbrev", "--no-renames", "--end-of-options", name).Output()
	if err != nil {
		return nil, err
	}
	status, err := r.status()
	if err != nil {
		return nil, err
	}
	untracked, err := r.Untracked(Caches)
	if err != nil {
		return nil, err
	}
	now, err := r.WorkTreeOf(status, untracked)
	var lost []string
	for f := splitNUL(stashed); len(f) >= 2 && err == nil; f = f[2:] {
		var v Version
		meta := strings.Fields(f[0])
		if v, err = r.VersionAt(now, f[1]); v != version(meta[1], meta[3]) && meta[4] != "D" {
			lost = append(lost, f[1])
		}
	}
	return lost, err
}

// IsOnlyCopy reports whether a branch has commits that no other ref holds.
func (r *Repo) IsOnlyCopy(branch string) bool {
	tip, err := r.Resolve("refs/heads/" + branch)
	if tip == "" {
		return err != nil
	}
	holding, err := r.RefsHolding(tip, "refs/heads/", "refs/remotes/", "refs/tags/")
	return err != nil || !slices.ContainsFunc(holding, func(ref Ref) bool { return ref.Name != "refs/heads/"+branch })
}
