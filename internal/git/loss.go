package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/generated"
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
	untracked, err := r.Untracked(generated.Excludes())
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

// IsOnlyCopy reports whether a ref has commits that no other holds, apart from those that are going too.
func (r *Repo) IsOnlyCopy(name string, going []string) bool {
	tip, err := r.Resolve(name)
	if tip == "" {
		return err != nil
	}
	holding, err := r.RefsHolding(tip, "refs/heads/", "refs/remotes/", "refs/tags/")
	return err != nil || !slices.ContainsFunc(holding, func(ref Ref) bool {
		return ref.Name != name && !slices.Contains(going, ref.Name) && !strings.HasSuffix(ref.Name, "/HEAD")
	})
}

// MainWorkTree returns the main work tree of a linked one, or "". It starts no process.
func MainWorkTree(top string) string {
	data, _ := os.ReadFile(filepath.Join(top, ".git"))
	main, _, linked := strings.Cut(strings.TrimPrefix(string(data), "gitdir: "), "/.git/worktrees/")
	if !linked {
		return ""
	}
	if filepath.IsAbs(main) {
		return main
	}
	return filepath.Join(top, main)
}

// LinkedWorkTrees lists the folders of the work trees that were added to the repository
// whose main work tree is at top. It starts no process.
func LinkedWorkTrees(top string) (dirs []string) {
	records := filepath.Join(top, ".git", "worktrees")
	entries, _ := os.ReadDir(records)
	for _, entry := range entries {
		record := filepath.Join(records, entry.Name())
		data, err := os.ReadFile(filepath.Join(record, "gitdir"))
		if err != nil {
			continue
		}
		dir := filepath.Dir(strings.TrimSpace(string(data)))
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(record, dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// IgnoresDiffer reports whether a commit's .gitignore files differ from those of the work
// tree. It says yes for a name that is no commit.
func (r *Repo) IgnoresDiffer(commit string) bool {
	return r.Command("diff", "--quiet", "--no-ext-diff", "--end-of-options", commit, "--", ":(top,glob)**/.gitignore").Run() != nil
}
