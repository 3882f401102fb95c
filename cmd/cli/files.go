package cli

import (
	"os"
	"path/filepath"
)

// pathFromHere names a file of the work tree so that the user can open it.
func (s *session) pathFromHere(name string) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	path, err := filepath.Rel(here, filepath.Join(s.repo.WorkTree, name))
	if err != nil {
		return name
	}
	return path
}

// isFolder looks in the work tree or, outside a repository, here.
func (s *session) isFolder(name string) bool {
	if s.repo != nil {
		name = filepath.Join(s.repo.WorkTree, name)
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
