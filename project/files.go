package project

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"rein/internal/git"
)

// WriteFile replaces one of rein's files in the work tree.
func (p *Project) WriteFile(name string, data []byte) error {
	if p.Repo.WorkTree == "" {
		return git.ErrNoWorkTree
	}
	file := filepath.Join(p.Repo.WorkTree, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, 0o666)
}

// WorkFile is ReadFile for any repository: a bare one has no files.
func (p *Project) WorkFile(name string) ([]byte, error) {
	if p.Repo.WorkTree == "" {
		return nil, nil
	}
	return p.ReadFile(name)
}
