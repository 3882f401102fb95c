package ship

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"rein/gate/checks/clean"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
	"rein/project"
)

// Writing and deleting a large tree take most of a short run's time. So each repository keeps the files of one task's
// worktree, and of one closed branch's, for its next run. A worker's files never become those of a branch.

// parkedFor is how long such files stay unused.
const parkedFor = 14 * 24 * time.Hour

// lockParked returns the repository's folder for parked files of a kind. It fails while another run is moving any.
func lockParked(place project.Place, kind project.Parked) (folder string, unlock func(), err error) {
	folder, err = place.ParkedDir(kind)
	if err != nil {
		return "", nil, err
	}
	unlock, err = state.TryLock(filepath.Join(filepath.Dir(filepath.Dir(folder)), ".parked.lock"), 0o600)
	return folder, unlock, err
}

// Park keeps the committed files of a worktree that is about to be removed, and its checks' checkout, unless others
// are kept already. It deletes all else there. A failure costs only time.
func Park(dir string, kind project.Parked) {
	p, err := open(dir)
	if err != nil {
		return
	}
	closeProject := sync.OnceFunc(p.Close)
	defer closeProject()
	clean.PassOn(p.Repo)
	folder, unlock, err := lockParked(p.Place, kind)
	if err != nil {
		return
	}
	defer unlock()
	removeUnused(filepath.Dir(filepath.Dir(folder)))
	if disk.Exists(folder) || p.Repo.ResetForParking() != nil {
		return
	}
	closeProject()
	_ = git.Park(dir, p.GitDir, folder)
}

// removeUnused removes the parked files, of any repository, that no run has taken for a long time.
func removeUnused(root string) {
	repositories, _ := os.ReadDir(root)
	for _, repository := range repositories {
		for _, kind := range project.ParkedKinds() {
			folder := filepath.Join(root, repository.Name(), string(kind))
			if info, err := os.Lstat(folder); err == nil && time.Since(info.ModTime()) > parkedFor {
				_ = os.RemoveAll(folder)
			}
		}
	}
}

// unpark gives the parked files, if there are any, to a new worktree, and leaves them as its index has them.
// If they prove unfit, it makes the worktree again.
func (s *Shipper) unpark(y *yard, dir, at string) error {
	kind := project.ParkedTask
	if dir == y.Dir {
		kind = project.ParkedBranch
	}
	folder, unlock, err := lockParked(y.owner.Place, kind)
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
	if len(touched) == 0 {
		return nil
	}
	if err := s.setAside(y, dir, spareLabel, touched); err != nil {
		return err
	}
	p, err := open(dir)
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Repo.Fill("HEAD")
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
