package project

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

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

// SpellingIn returns a path as one of the trees spells it, or "" if none has it. An accent
// is one character or two, and a keyboard need not type it as the file's name has it.
func (p *Project) SpellingIn(path string, trees ...gate.ID) (string, error) {
	for _, spelling := range slices.Compact([]string{path, norm.NFC.String(path), norm.NFD.String(path)}) {
		for _, tree := range trees {
			if version, err := p.Repo.VersionAt(tree, spelling); err != nil || version != "" {
				return spelling, err
			}
		}
	}
	return "", nil
}
