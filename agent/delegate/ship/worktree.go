package ship

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"rein/gate/checks"
	"rein/internal/disk"
	"rein/project"
)

// addAssembly makes the branch's worktree. Nothing needs its files until a task is verified, so git writes them meanwhile.
func (s *Shipper) addAssembly(y *yard) (err error) {
	if err := s.change(func() { y.CheckedOut = false }); err != nil {
		return err
	}
	y.assembly, err = s.addWorkTree(y, y.Dir, y.Branch)
	if err != nil {
		return err
	}
	y.awaitFiles = sync.OnceValue(func() error {
		if err := y.furnish(y.assembly); err != nil {
			return err
		}
		return s.change(func() { y.CheckedOut = true })
	})
	go func() { _ = y.awaitFiles() }()
	return nil
}

// addWorkTree makes a new worktree, in the place of any that is there. It has yet to be furnished.
func (s *Shipper) addWorkTree(y *yard, dir, at string) (*project.Project, error) {
	if err := s.vacate(y, dir, spareLabel); err != nil {
		return nil, err
	}
	if err := y.register(dir, at); err != nil {
		return nil, err
	}
	if err := s.unpark(y, dir, at); err != nil {
		return nil, err
	}
	return open(dir)
}

// furnish gives a new worktree the files of its HEAD, and what it borrows.
func (y *yard) furnish(p *project.Project) error {
	tree, err := p.Repo.Resolve("HEAD^{tree}")
	if err != nil {
		return err
	}
	// Parked files are as their index has them, and are often this very tree.
	if !p.Repo.IndexHolds(tree) {
		if err := p.Repo.Fill(tree); err != nil {
			return err
		}
	}
	files, err := y.owner.Repo.TreeFiles(tree)
	if err != nil {
		return err
	}
	return errors.Join(checks.LendModules(files, y.Top, p.Top), y.lend(p.Top))
}

// register makes a worktree with no files in it.
func (y *yard) register(dir, at string) error {
	y.worktrees.Lock()
	defer y.worktrees.Unlock()
	return y.owner.Repo.AddWorkTree(dir, at)
}

// huskyHooks is the folder that husky makes when packages are installed.
const huskyHooks = ".husky/_"

// lend gives a worktree what git does not copy, and its hooks and commands expect.
func (y *yard) lend(dir string) (err error) {
	for _, name := range []string{".venv", "venv", huskyHooks} {
		from, to := filepath.Join(y.Top, name), filepath.Join(dir, name)
		entries, absent := os.ReadDir(from)
		switch {
		case absent != nil || disk.IsFolder(to):
		case name == huskyHooks:
			err = errors.Join(err, os.CopyFS(to, os.DirFS(from)))
		default:
			// A link in place of the folder would be a new file to git.
			err = errors.Join(err, os.Mkdir(to, 0o777))
			for _, e := range entries {
				err = errors.Join(err, os.Symlink(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())))
			}
		}
	}
	return err
}
