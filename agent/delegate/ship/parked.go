package ship

import (
	"os"
	"path/filepath"
	"time"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/project"
)

// Writing and deleting a large tree take most of a short run's time. So each repository keeps the files of one
// task's worktree for its next run. The branch's worktree, in which the work is judged, is always written afresh.

// parkedFor is how long such files stay unused.
const parkedFor = 14 * 24 * time.Hour

// lockParked returns the repository's folder for parked files. It fails while another run is moving any.
func (y *yard) lockParked() (folder string, unlock func(), err error) {
	folder, err = y.owner.ParkedDir()
	if err != nil {
		return "", nil, err
	}
	unlock, err = state.TryLock(filepath.Join(filepath.Dir(filepath.Dir(folder)), ".parked.lock"), 0o600)
	return folder, unlock, err
}

// park keeps the files of a vacated worktree, unless others are kept already. A failure costs only time.
func (y *yard) park(dir string) {
	folder, unlock, err := y.lockParked()
	if err != nil {
		return
	}
	defer unlock()
	removeUnused(folder)
	if disk.Exists(folder) {
		return
	}
	p, err := open(dir)
	if err != nil {
		return
	}
	err = p.Repo.ResetForParking()
	p.Close()
	if err == nil {
		_ = git.Park(dir, p.GitDir, folder)
	}
}

// removeUnused removes the parked files, of any repository, that no run has taken for a long time.
func removeUnused(ownFolder string) {
	root := filepath.Dir(filepath.Dir(ownFolder))
	repositories, _ := os.ReadDir(root)
	for _, repository := range repositories {
		folder := filepath.Join(root, repository.Name(), filepath.Base(ownFolder))
		if info, err := os.Lstat(folder); err == nil && time.Since(info.ModTime()) > parkedFor {
			_ = os.RemoveAll(folder)
		}
	}
}

// unpark gives the parked files, if there are any, to a new worktree. If they prove unfit, it makes the worktree again.
func (s *Shipper) unpark(y *yard, dir, at string) error {
	folder, unlock, err := y.lockParked()
	if err != nil {
		return nil //nolint:nilerr // git then writes every file
	}
	defer unlock()
	if !disk.Exists(folder) {
		return nil
	}
	touched, err := takeParked(folder, dir)
	if err != nil {
		_ = os.RemoveAll(folder)
		return y.register(dir, at)
	}
	return s.setAside(y, dir, spareLabel, touched)
}

// takeParked returns the files that have been added or changed since they were parked.
func takeParked(folder, dir string) (touched []string, err error) {
	place, found := project.Find(dir)
	if !found || place.Top != dir {
		return nil, Error(dir + " is not a git work tree")
	}
	if err := git.Unpark(dir, place.GitDir, folder); err != nil {
		return nil, err
	}
	p, err := place.Open()
	if err != nil {
		return nil, err
	}
	defer p.Close()
	return p.Repo.UnlikeIndex()
}
