// Package clean keeps, for each worktree, a checkout that holds what a fresh clone would hold
// once its dependencies were installed.
//
// The checkout is reused, so that build caches stay warm. Nothing in it is taken on trust: each use
// compares it with the tree and with what it borrows, and one that cannot be mended is made again.
package clean

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/git"
)

// Checkout returns a slot whose files are the contents, and copies of what the extras lend.
func Checkout(repo *git.Repo, contents *git.Contents, commit git.ID, extras Extras) (*Slot, error) {
	s, err := claim(repo, rootsFor(repo, contents), repo.GitDir, "")
	if err != nil {
		return nil, err
	}
	_ = s.takeSpare(repo, contents)
	return s.fill(repo, contents, commit, extras)
}

// ForReviewer returns a slot whose files are the tree's alone. No check has run there, so it holds nothing borrowed,
// and all of a repository's worktrees can take turns in it.
func ForReviewer(repo *git.Repo, tree git.ID) (*Slot, error) {
	contents, err := repo.Contents(tree)
	if err != nil {
		return nil, err
	}
	s, err := claim(repo, roots(repo), repo.CommonDir, "review")
	if err != nil {
		return nil, err
	}
	s.name = "tree"
	return s.fill(repo, contents, "", Extras{})
}

// fill releases the slot if it fails.
func (s *Slot) fill(repo *git.Repo, contents *git.Contents, commit git.ID, extras Extras) (_ *Slot, err error) {
	if err = s.update(repo, contents, commit, extras); err != nil {
		if err = s.empty(); err == nil {
			err = s.update(repo, contents, commit, extras)
		}
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

func (s *Slot) update(repo *git.Repo, contents *git.Contents, commit git.ID, extras Extras) error {
	top := s.Files()
	if disk.Resolve(top) != top {
		return errors.New("a link has taken the place of the checkout")
	}
	if err := errors.Join(os.MkdirAll(top, 0o700), s.forgetConversions(contents.Conversions)); err != nil {
		return err
	}
	// A run may have written to "..".
	if err := s.ClearBeside(); err != nil {
		return err
	}
	left := contents.Extras(top)
	if slices.ContainsFunc(left, countsSeconds) {
		s.awaitNextSecond()
	}
	for _, name := range left {
		if err := tidy(top, name, contents, extras); err != nil {
			return err
		}
	}
	if err := repo.Checkout(top, contents.Tree, commit, s.Index()); err != nil {
		return err
	}
	for _, l := range extras.loans {
		if err := l.copyTo(top, repo.WorkTree); err != nil {
			return err
		}
	}
	return s.writePythonHook(repo.WorkTree)
}

// ClearBeside removes all else from the folder that holds the checkout.
func (s *Slot) ClearBeside() error {
	return removeOthers(filepath.Dir(s.Files()), func(name string) bool { return name == s.name })
}

// forgetConversions makes git write every file again where line ends or filters have changed, which its index does not notice.
func (s *Slot) forgetConversions(now string) error {
	file := s.path("conversions")
	if before, _ := os.ReadFile(file); string(before) == now {
		return nil
	}
	if err := removeOthers(s.path(""), func(name string) bool { return !strings.HasPrefix(name, "index") }); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(now), 0o600)
}

// tidy removes what an earlier run left at a path, except for caches, and for copies that are about to be brought up to date.
func tidy(top, name string, contents *git.Contents, extras Extras) error {
	full := filepath.Join(top, name)
	switch {
	case contents.Has(name), !isRealFolder(full) && !extras.lends(name) && !isKept(name, contents):
		return removeAll(full)
	case extras.lends(name), isKept(name, contents):
		return nil
	case !mayHoldKept(name, contents) && !slices.ContainsFunc(extras.loans, func(l loan) bool { return disk.Holds(name, l.name) }):
		return removeAll(full)
	}
	entries, err := os.ReadDir(full)
	for _, e := range entries {
		err = errors.Join(err, tidy(top, name+"/"+e.Name(), contents, extras))
	}
	_ = os.Remove(full) // stays if it holds anything
	return err
}

func isRealFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

func removeOthers(dir string, keep func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if !keep(e.Name()) {
			err = errors.Join(err, removeAll(filepath.Join(dir, e.Name())))
		}
	}
	return err
}
