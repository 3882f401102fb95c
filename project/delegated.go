package project

import (
	"os"
	"path/filepath"

	"rein/internal/disk"
)

// A Role is the part that a worktree plays in delegated work. It is kept in git's own
// folder, where the guard lets no agent write.
type Role string

// The roles.
const (
	// Workshop is a worker's worktree. Its work is committed and reviewed elsewhere.
	Workshop Role = "rein-workshop"
	// Assembly is a worktree in which rein is committing a task. The review comes after
	// the last one, and no push passes without it.
	Assembly Role = "rein-assembly"
)

// Is reports whether the worktree has a role.
func (p Place) Is(r Role) bool { return disk.Exists(filepath.Join(p.GitDir, string(r))) }

// Set gives the worktree a role, or takes it away.
func (p Place) Set(r Role, on bool) error {
	if on {
		return os.WriteFile(filepath.Join(p.GitDir, string(r)), nil, 0o666)
	}
	return os.RemoveAll(filepath.Join(p.GitDir, string(r)))
}
