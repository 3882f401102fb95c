package project

import (
	"os"
	"path/filepath"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/state"
)

// WriteFile replaces one of rein's files in the work tree.
func (p *Project) WriteFile(name string, data []byte) error {
	if p.Repo.WorkTree == "" {
		return git.ErrNoWorkTree
	}
	return state.Write(filepath.Join(p.Repo.WorkTree, name), data, 0o666)
}

// WorkFile is ReadFile for any repository: a bare one has no files.
func (p *Project) WorkFile(name string) ([]byte, error) {
	if p.Repo.WorkTree == "" {
		return nil, nil
	}
	return p.ReadFile(name)
}

// PathFromHere names a file of the work tree so that the user can open it.
func (p *Project) PathFromHere(name string) string {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	path, err := filepath.Rel(here, filepath.Join(p.Repo.WorkTree, name))
	if err != nil {
		return name
	}
	return path
}

// PathFromTop is the opposite of PathFromHere, for a path that a user has typed.
func (p *Project) PathFromTop(name string) (string, error) {
	if p.Repo.WorkTree == "" {
		return name, nil
	}
	full := name
	if !filepath.IsAbs(name) {
		here, _ := os.Getwd()
		here, _ = filepath.EvalSymlinks(here)
		full = filepath.Join(here, name)
	}
	path, err := filepath.Rel(p.Repo.WorkTree, full)
	if err != nil || !filepath.IsLocal(path) {
		return "", gate.Usagef("%s is outside the repository", name)
	}
	return filepath.ToSlash(path), nil
}
