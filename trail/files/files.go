// Package files is the trail's folder in a work tree. Git ignores all of it, and
// no link in it, or on the way to it, leads out of the work tree.
package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"rein/internal/state"
	"rein/internal/text"
)

// State is the subfolder for what is not meant to be read.
const State = ".state"

// MaxSize is the largest file that Read returns.
const MaxSize = 64 << 20

// A Dir is the trail's folder. It is made when something is first written.
type Dir struct {
	Top  string // the work tree
	Name string // the folder's path in it
}

// Path returns a file's path from the top of the work tree.
func (d Dir) Path(name string) string { return path.Join(d.Name, name) }

// Read returns a file's content.
func (d Dir) Read(name string) ([]byte, error) {
	f, err := os.OpenInRoot(d.Top, d.Path(name))
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > MaxSize {
		return nil, &fs.PathError{Op: "read", Path: d.Path(name), Err: errors.New("the file is larger than the limit of 64 MiB")}
	}
	return io.ReadAll(f)
}

// ReadText returns a file's text, decoded as its byte order mark says, with every
// line ending in LF. A missing file is empty.
func (d Dir) ReadText(name string) (string, error) {
	data, err := d.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text.Decode(data), err
}

// Stat describes a file, or the link that it is.
func (d Dir) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(d.Top)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.Lstat(d.Path(name))
}

// List returns the sorted names of a subfolder's files that have the suffix,
// without it. A missing folder is empty.
func (d Dir) List(folder, suffix string) ([]string, error) {
	f, err := os.OpenInRoot(d.Top, d.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	all, err := f.Readdirnames(-1)
	var names []string
	for _, name := range all {
		if stem, ok := strings.CutSuffix(name, suffix); ok && name[0] != '.' {
			names = append(names, stem)
		}
	}
	slices.Sort(names)
	return names, err
}

// Write replaces a file, all at once.
func (d Dir) Write(name string, data []byte) error {
	return d.change(name, func(root *os.Root, file string) error {
		return state.WriteIn(root, file, data, 0o666)
	})
}

// Create writes a file that must not exist yet, all at once. It takes the lock.
func (d Dir) Create(name string, data []byte) error {
	unlock, err := d.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := d.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(err, fs.ErrExist)
	}
	return d.Write(name, data)
}

// Cache writes a file that can be made again, so a crash may leave it damaged.
func (d Dir) Cache(name string, data []byte) error {
	return d.change(name, func(root *os.Root, file string) error { return root.WriteFile(file, data, 0o666) })
}

// Move renames a file.
func (d Dir) Move(from, to string) error {
	return d.change(to, func(root *os.Root, file string) error { return root.Rename(d.Path(from), file) })
}

// Lock waits until no other process holds the folder. The lock ends with unlock,
// or with the process.
func (d Dir) Lock() (unlock func(), err error) {
	var f *os.File
	err = d.change(State+"/lock", func(root *os.Root, file string) (err error) {
		if f, err = root.OpenFile(file, os.O_RDWR|os.O_CREATE, 0o666); err != nil {
			return err
		}
		return state.LockOpen(f)
	})
	return func() { _ = f.Close() }, err
}

// Remove deletes a file.
func (d Dir) Remove(name string) error { return d.change(name, (*os.Root).Remove) }

// CheckOwn fails if the folder is someone else's: it holds files, and rein has not
// made git ignore it. The trail would hide and rewrite them.
func (d Dir) CheckOwn() error {
	if strings.HasPrefix(d.Name, ".rein/") {
		return nil
	}
	if ignore, _ := d.ReadText(".gitignore"); strings.TrimSpace(ignore) == "*" {
		return nil
	}
	names, err := d.List(".", "")
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "dod" }); len(names) > 0 {
		return fmt.Errorf("trail.dir: %s holds %s, which the trail would hide from git; name a new folder", d.Name, names[0])
	}
	return err
}

func (d Dir) change(name string, do func(root *os.Root, file string) error) error {
	if err := d.CheckOwn(); err != nil {
		return err
	}
	root, err := os.OpenRoot(d.Top)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	// A kill or a full disk can leave it empty.
	if info, err := root.Stat(d.Path(".gitignore")); err != nil || info.Size() == 0 {
		if err := errors.Join(root.MkdirAll(d.Name, 0o777), root.WriteFile(d.Path(".gitignore"), []byte("*\n"), 0o666)); err != nil {
			return err
		}
	}
	if err := root.MkdirAll(path.Dir(d.Path(name)), 0o777); err != nil {
		return err
	}
	return do(root, d.Path(name))
}
