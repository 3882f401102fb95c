package cli

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"rein/internal/config"
	"rein/internal/git"
)

// readFile reads one of rein's files in the work tree, and returns nil if there
// is none. A link that leads out of the work tree is an error.
func (s *session) readFile(name string) ([]byte, error) {
	if s.repo.WorkTree == "" {
		return nil, nil
	}
	f, err := os.OpenInRoot(s.repo.WorkTree, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return readSettings(f)
}

// readSettings reads just enough for an oversized file to be refused as such.
func readSettings(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, config.MaxSize+1))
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
