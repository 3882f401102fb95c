package clean

import (
	"errors"
	"os"
	"path/filepath"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
)

// A delegated task's worktree lasts for one run, and writing a large tree for its checks would take most of that.
// So it leaves its checkout as the repository's spare, for the next worktree that has none. A failure costs only time.

// PassOn makes a worktree's checkout the spare, unless it is in use or there is one already.
func PassOn(repo *git.Repo) {
	for _, root := range roots(repo) {
		own := &Slot{dir: filepath.Join(root, slotName(repo.GitDir, "1"))}
		if isPrivate(root) && disk.Exists(own.path("")) {
			_ = own.becomeSpare(repo)
		}
	}
}

func (s *Slot) becomeSpare(repo *git.Repo) error {
	unlock, err := state.TryLock(filepath.Join(s.dir, lockFile), 0o600)
	if err != nil {
		return err
	}
	defer unlock()
	spare, err := s.claimSpare(repo)
	if err != nil {
		return err
	}
	defer spare.Release()
	return os.Rename(s.path(""), spare.path(""))
}

// takeSpare gives an empty slot the spare's files of the tree. All else goes first: what another worktree
// has lent, or built from that, could pass for this one's.
func (s *Slot) takeSpare(repo *git.Repo, contents *git.Contents) error {
	if disk.Exists(s.path("")) || !disk.Exists(filepath.Join(s.spareDir(repo), dataDir)) {
		return nil
	}
	spare, err := s.claimSpare(repo)
	if err != nil {
		return err
	}
	defer spare.Release()
	top := spare.Files()
	if disk.Resolve(top) != top {
		return removeAll(spare.path(""))
	}
	for _, name := range contents.Extras(top) {
		err = errors.Join(err, removeAll(filepath.Join(top, name)))
	}
	if err != nil {
		return errors.Join(err, removeAll(spare.path("")))
	}
	return os.Rename(spare.path(""), s.path(""))
}

// spareDir depends on the worktree's name, which the checkout's folder has too.
func (s *Slot) spareDir(repo *git.Repo) string {
	return filepath.Join(filepath.Dir(s.dir), slotName(repo.CommonDir+"\x00"+folderName(repo), "spare"))
}

func (s *Slot) claimSpare(repo *git.Repo) (*Slot, error) {
	spare := &Slot{dir: s.spareDir(repo), name: folderName(repo)}
	return spare, spare.lock(repo.CommonDir)
}
