package project

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"rein/internal/disk"
)

// WorkDir is the folder under which the worktrees of delegated work lie. It is
// outside the repository, and the same from each of its worktrees.
func (p Place) WorkDir() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		state = filepath.Join(home, ".local/state")
	}
	// The state folder itself need not exist yet.
	common, err := filepath.EvalSymlinks(filepath.Dir(p.StateDir()))
	if err != nil {
		return "", err
	}
	checkout := common
	if p.Private {
		checkout = filepath.Dir(filepath.Dir(common))
	} else if filepath.Base(common) == ".git" {
		checkout = filepath.Dir(common)
	}
	sum := sha256.Sum256([]byte(filepath.Join(common, filepath.Base(p.StateDir()))))
	return filepath.Join(disk.Resolve(state), "rein/worktrees", fmt.Sprintf("%s-%x", filepath.Base(checkout), sum[:4])), nil
}

// Parked names a folder in WorkDir that holds a removed worktree's files, for the next run. No run has such a name.
type Parked string

// The kinds of worktree whose files are kept.
const (
	ParkedTask   Parked = ".parked"
	ParkedBranch Parked = ".parked-branch"
)

// ParkedKinds lists them.
func ParkedKinds() []Parked { return []Parked{ParkedTask, ParkedBranch} }

// ParkedDir returns the repository's folder for one kind.
func (p Place) ParkedDir(kind Parked) (string, error) {
	work, err := p.WorkDir()
	return filepath.Join(work, string(kind)), err
}
