package project

import (
	"errors"
	"os"
	"path/filepath"

	"rein/internal/disk"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/notes"
)

// ErrTooWide is a folder whose every file should not be copied into a store.
var ErrTooWide = errors.New("this is not a git repository, and a home or root folder is no project; run rein init in the project's own folder")

// CreateStore gives a folder that is not in a repository a private one, which
// holds its records and the state that reviews start from.
func CreateStore(top string) (*Project, error) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil {
		return nil, err
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	temp, _ := filepath.EvalSymlinks(os.TempDir())
	if top == filepath.Dir(top) || top == home || top == filepath.Dir(home) || top == temp {
		return nil, ErrTooWide
	}
	place := Place{top, filepath.Join(top, StoreDir), true}
	// It ignores itself, also in a repository that is made here later.
	if err := errors.Join(os.MkdirAll(place.GitDir, 0o700), os.WriteFile(filepath.Join(place.GitDir, ".gitignore"), []byte("*\n"), 0o600)); err != nil {
		return nil, err
	}
	if err := git.InitApart(top, place.GitDir, place.env()); err != nil {
		return nil, err
	}
	return place.Open()
}

// AdoptStore carries the trail over from the private store of a folder that has
// since become a repository.
func (p *Project) AdoptStore() error {
	store := filepath.Join(p.Top, StoreDir)
	if p.Private || !disk.Exists(filepath.Join(store, "HEAD")) {
		return nil
	}
	old, err := Place{p.Top, store, true}.Open()
	if err != nil {
		return err
	}
	defer old.Close()
	return notes.New(p.Repo, notes.Trail).Adopt(notes.New(old.Repo, notes.Trail))
}

// Settle takes the files as they are for the start of the next change. With no
// commits of the user's to do that, a private store needs it after init and after
// each finished task.
func (p *Project) Settle(message string) error {
	if !p.Private {
		return nil
	}
	return p.Repo.CommitAll(message, generated.Excludes())
}
