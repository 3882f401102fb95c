package githooks

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
)

// A relative core.hooksPath names another folder in each linked worktree, often
// one that does not exist. A conditional include sends them to the overlay.
const (
	worktreesInclude = "includeIf.gitdir:./worktrees/.path"
	worktreesConfig  = "rein/worktrees.config"
)

func linkWorktrees(repo *git.Repo) error {
	if err := repo.SetConfigIn(filepath.Join(repo.CommonDir, worktreesConfig), hooksPath, overlayDir(repo)); err != nil {
		return err
	}
	return repo.SetConfig(worktreesInclude, worktreesConfig)
}

func unlinkWorktrees(repo *git.Repo) error {
	file := filepath.Join(repo.CommonDir, worktreesConfig)
	if !disk.Exists(file) {
		return nil
	}
	return errors.Join(repo.SetConfig(worktreesInclude, ""), os.Remove(file))
}

// hooksSetting returns core.hooksPath as it would be without that include.
func hooksSetting(repo *git.Repo) (setting string, err error) {
	all, err := repo.ConfigPaths(hooksPath)
	for _, s := range all {
		if !strings.HasSuffix(s.Origin, worktreesConfig) {
			setting = s.Value
		}
	}
	return setting, err
}
