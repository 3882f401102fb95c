package clean

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"rein/internal/disk"
)

// Files above these sizes are shared through a hard link where the file system allows it, and not copied.
const (
	largeDependency = 1 << 20
	largeDeclared   = 64 << 20
)

// A loan is a file or a folder of which the checkout gets a copy. A link would not do: tools follow it, and
// then find the work tree's files around them, or write to the user's.
type loan struct {
	name     string // in the checkout
	from     string
	declared bool
}

// A mirror brings the copy of one loan up to date.
type mirror struct {
	moves         []move // the loan's own first
	large         int64
	isDeclared    bool
	isEnvironment bool
	folders       errgroup.Group
}

// A move says where the copy of a folder is.
type move struct{ from, to string }

func (l loan) copyTo(top, workTree string) error {
	from, to := disk.Resolve(l.from), filepath.Join(top, l.name)
	m := &mirror{moves: []move{{from, to}, {workTree, top}}, large: largeDependency, isEnvironment: isEnvironment(from)}
	if l.declared {
		m.large, m.isDeclared = largeDeclared, true
	}
	if l.declared && disk.IsFolder(from) && !disk.Holds(workTree, from) {
		// A link to a folder elsewhere, which may be of any size, stays a link.
		from, m.moves = l.from, m.moves[1:]
	}
	m.folders.SetLimit(runtime.NumCPU())
	err := os.MkdirAll(filepath.Dir(to), 0o700)
	if err == nil {
		err = m.copy(from, to)
	}
	if err := errors.Join(err, m.folders.Wait()); err != nil {
		return fmt.Errorf("cannot borrow %s: %w", l.name, err)
	}
	return nil
}

func (m *mirror) copy(from, to string) error {
	var original, copied unix.Stat_t
	if unix.Lstat(from, &original) != nil {
		return removeAll(to)
	}
	exists := unix.Lstat(to, &copied) == nil
	switch kind := original.Mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		if !exists || copied.Mode&unix.S_IFMT != unix.S_IFDIR {
			if err := errors.Join(removeAll(to), os.Mkdir(to, 0o700)); err != nil {
				return err
			}
		}
		if m.folders.TryGo(func() error { return m.copyFolder(from, to) }) {
			return nil
		}
		return m.copyFolder(from, to)
	case kind == unix.S_IFLNK:
		return m.copyLink(from, to)
	case kind != unix.S_IFREG:
		return removeAll(to)
	case original.Size <= m.large && m.holdsPaths(from), isPackageMap(from):
		return m.copyWithPaths(from, to, &original)
	case exists && isCurrent(&original, &copied):
		return nil
	}
	if exists {
		if err := removeAll(to); err != nil {
			return err
		}
	}
	if original.Size > m.large && os.Link(from, to) == nil {
		return nil
	}
	return copyFile(from, to, &original)
}

// isCurrent does not go by size and time alone, since some package managers give every file the same time.
func isCurrent(original, copied *unix.Stat_t) bool {
	if original.Dev == copied.Dev && original.Ino == copied.Ino {
		return true
	}
	looksSame := original.Size == copied.Size && original.Mtim == copied.Mtim && original.Mode&^0o7000 == copied.Mode
	return looksSame && copied.Ctim.Nano() > original.Ctim.Nano()
}

func (m *mirror) copyFolder(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	wanted := make(map[string]bool, len(entries))
	holdsCaches := filepath.Base(from) == "node_modules"
	for _, e := range entries {
		name := e.Name()
		if holdsCaches && (name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite")) {
			continue
		}
		wanted[name] = true
		if err := m.copy(from+"/"+name, to+"/"+name); err != nil {
			return err
		}
	}
	return removeOthers(to, func(name string) bool { return wanted[name] })
}

// copyLink makes a link that led into the work tree lead into the checkout.
func (m *mirror) copyLink(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(from), target)
	}
	if !disk.Holds(m.moves[0].from, target) {
		// The work tree may be named by way of another link.
		target = filepath.Join(disk.Resolve(filepath.Dir(target)), filepath.Base(target))
	}
	for _, move := range m.moves {
		if disk.Holds(move.from, target) {
			target, _ = filepath.Rel(filepath.Dir(to), move.to+target[len(move.from):])
			break
		}
	}
	if now, _ := os.Readlink(to); now == target {
		return nil
	}
	return errors.Join(removeAll(to), os.Symlink(target, to))
}

func copyFile(from, to string, original *unix.Stat_t) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) {
		return nil // a check could not have read it either
	}
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Chmod(fs.FileMode(original.Mode).Perm()), copied.Close()); err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, time.Unix(original.Mtim.Unix()))
}
