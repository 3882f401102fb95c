// Package state writes and locks the files that several processes share.
//
// Unless it says otherwise, a function that takes a path makes the folder first: for the
// owner alone if the file is, and otherwise as the umask allows.
package state

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// Write replaces a file all at once, and waits for the disk. A file that exists keeps its permissions.
func Write(file string, data []byte, perm fs.FileMode) error {
	if err := makeFolder(file, perm); err != nil {
		return err
	}
	return renameio.WriteFile(file, data, perm, renameio.WithTempDir(folderOf(file)))
}

// WriteJSON is Write for a value as JSON.
func WriteJSON[T any](file string, value T, perm fs.FileMode) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Write(file, data, perm)
}

// WriteIn is Write for a file that no link may lead out of root. Its folder must exist.
func WriteIn(root *os.Root, file string, data []byte, perm fs.FileMode) error {
	// The temporary file, which a kill leaves behind, goes in the root that renameio is given.
	folder, err := root.OpenRoot(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	return renameio.WriteFile(filepath.Base(file), data, perm, renameio.WithRoot(folder))
}

// Overwrite replaces a file all at once, and gives it the mode and, where that is allowed, the owner that it had.
func Overwrite(file string, data []byte, was fs.FileInfo) error {
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(folderOf(file)))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if _, err := pending.Write(data); err != nil {
		return err
	}
	if stat, ok := was.Sys().(*syscall.Stat_t); ok {
		// Only root may give a file away, and only a member may give it to a group.
		_ = pending.Chown(-1, int(stat.Gid))
		_ = pending.Chown(int(stat.Uid), -1)
	}
	if err := pending.Chmod(was.Mode()); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

// Symlink makes a link, or replaces one all at once.
func Symlink(target, link string) error {
	if err := makeFolder(link, 0o777); err != nil {
		return err
	}
	return renameio.Symlink(target, link)
}

func makeFolder(file string, perm fs.FileMode) error {
	if perm&0o077 == 0 {
		return os.MkdirAll(folderOf(file), 0o700)
	}
	return os.MkdirAll(folderOf(file), 0o777)
}

// folderOf does not clean the path, since ".." after a link leads elsewhere than it reads.
func folderOf(file string) string {
	if dir, _ := filepath.Split(file); dir != "" {
		return dir
	}
	return "."
}
