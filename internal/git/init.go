package git

import (
	"path/filepath"

	"rein/internal/disk"
)

// InitApart makes gitDir a repository for the work tree top, which env must name in GIT_DIR and GIT_WORK_TREE.
// The repository does not record where top is, so both can be moved.
func InitApart(top, gitDir string, env []string) error {
	if err := NewCommand(top, env, "init", "--quiet", "--template=", "--initial-branch=main").Run(); err != nil {
		return err
	}
	err := NewCommand(top, env, "config", "--unset-all", "core.worktree").Run()
	if disk.Exists(filepath.Join(gitDir, "config")) {
		return nil // git also fails where there was nothing to unset
	}
	return err
}
