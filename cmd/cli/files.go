package cli

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"rein/internal/git"
)

// readFile reads one of rein's files in the work tree, and returns nil if there is none.
func (s *session) readFile(name string) ([]byte, error) {
	if s.repo.WorkTree == "" {
		return nil, nil
	}
	return s.project.ReadFile(name)
}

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

func (s *session) writeFile(name string, data []byte) error {
	if s.repo.WorkTree == "" {
		return git.ErrNoWorkTree
	}
	file := filepath.Join(s.repo.WorkTree, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, 0o666)
}

// isFolder looks in the work tree or, outside a repository, here.
func (s *session) isFolder(name string) bool {
	if s.repo != nil {
		name = filepath.Join(s.repo.WorkTree, name)
	}
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
