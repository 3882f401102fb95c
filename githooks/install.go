// Package githooks installs rein's git hooks and answers them.
//
// It touches only hooks that it wrote. One that was there before keeps running,
// ahead of rein, and Uninstall puts it back.
package githooks

import (
	"path/filepath"
	"slices"

	"rein/internal/git"
)

// A Name is a git hook that rein answers.
type Name string

// The hooks.
const (
	PreCommit  Name = "pre-commit"
	CommitMsg  Name = "commit-msg"
	PrePush    Name = "pre-push"
	PreReceive Name = "pre-receive"
)

func namesFor(repo *git.Repo) []Name {
	if repo.WorkTree == "" {
		return []Name{PreReceive}
	}
	return []Name{PreCommit, CommitMsg, PrePush}
}

// A site is one place where hooks can live.
type site interface {
	// install returns the work tree's files that it changed.
	install(binary string) (edited []string, err error)
	remove() (edited []string, err error)
	runs(name Name) bool
	String() string
}

func siteOf(repo *git.Repo) site {
	if standard := filepath.Join(repo.CommonDir, "hooks"); sameFolder(repo.HooksDir, standard) {
		return folder{repo, standard}
	}
	return overlay{repo}
}

// An Installation says what Install or Uninstall did.
type Installation struct {
	Where  string   `json:"where"`
	Edited []string `json:"edited,omitempty"` // files of the work tree, to be committed
}

// Install makes git run the binary from its hooks. It is safe to repeat.
func Install(repo *git.Repo, binary string) (Installation, error) {
	s := siteOf(repo)
	edited, err := s.install(binary)
	return Installation{s.String(), edited}, err
}

// Uninstall removes rein's hooks from wherever they are, and restores what was
// there before.
func Uninstall(repo *git.Repo) (Installation, error) {
	done := Installation{Where: siteOf(repo).String()}
	for _, s := range []site{overlay{repo}, folder{repo, filepath.Join(repo.CommonDir, "hooks")}} {
		edited, err := s.remove()
		if done.Edited = append(done.Edited, edited...); err != nil {
			return done, err
		}
	}
	return done, nil
}

// Missing lists the hooks from which git would not reach rein.
func Missing(repo *git.Repo) []Name {
	return slices.DeleteFunc(namesFor(repo), siteOf(repo).runs)
}
