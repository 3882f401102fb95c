package git

import (
	"errors"
	"os"
	"path/filepath"
)

// Parked files are those of a work tree that git no longer lists. Their index lies among them, in the
// place of the .git file, so another work tree can take both, and write only the files that differ.
// No Repo may be open on a work tree while it moves, since its processes would lose their folder.

// ResetForParking leaves HEAD's files alone in the work tree, so the caller must have saved all else.
// It refuses submodules, and files that git does not watch, since Fill would not reset those.
func (r *Repo) ResetForParking() error {
	if err := errors.Join(r.Fill("HEAD"), r.Clean(nil)); err != nil {
		return err
	}
	links, errLinks := r.Gitlinks()
	unwatched, errUnwatched := r.Unwatched()
	if len(links)+len(unwatched) > 0 {
		return errors.New("the index does not account for every file")
	}
	return errors.Join(errLinks, errUnwatched)
}

// Park moves a work tree's files to a folder that does not exist yet.
func Park(workTree, gitDir, folder string) error {
	if err := os.Rename(workTree, folder); err != nil {
		return err
	}
	return os.Rename(filepath.Join(gitDir, "index"), filepath.Join(folder, ".git"))
}

// Unpark gives parked files to a work tree that AddWorkTree has just made.
func Unpark(workTree, gitDir, folder string) error {
	if err := os.Rename(filepath.Join(folder, ".git"), filepath.Join(gitDir, "index")); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(workTree, ".git"), filepath.Join(folder, ".git")); err != nil {
		return err
	}
	return errors.Join(os.Remove(workTree), os.Rename(folder, workTree))
}

// UnlikeIndex lists the files that differ from the index or are not in it, even if git ignores them.
func (r *Repo) UnlikeIndex() ([]string, error) {
	out, err := r.Command("-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--modified").Output()
	return splitNUL(out), err
}
