package undo

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sys/unix"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/state"
)

// A store is one tree's folder of kept versions, steps and latest snapshot.
//
// Nothing in it is flushed to disk, as that would cost every tool call more than all the
// rest. Instead each copy is checked against its hash before it is used.
type store struct{ dir string }

// The names in a store.
const (
	lockFile     = "lock"
	activityFile = "activity.json"
	snapshotFile = "snapshot.json"
	stepsDir     = "steps"
	objectsDir   = "objects"
	scratchDir   = "scratch"
)

func (s store) path(name string) string { return filepath.Join(s.dir, name) }
func (s store) object(id git.ID) string { return s.dir + "/" + objectsDir + "/" + string(id) }

// lock makes the store if need be, and waits for whoever is using it.
func (s store) lock(patience time.Duration) (unlock func(), err error) {
	for _, dir := range []string{objectsDir, stepsDir, scratchDir} {
		if err := os.MkdirAll(s.path(dir), 0o700); err != nil {
			return nil, err
		}
	}
	return state.LockWithin(s.path(lockFile), 0o600, patience)
}

// checkWritable tells of a store in which no hook could even note that it had failed.
func (s store) checkWritable() error {
	dir := s.dir
	for !disk.Exists(dir) {
		dir = filepath.Dir(dir)
	}
	if !disk.IsFolder(dir) {
		return fmt.Errorf("%s is not a folder", dir)
	}
	// A read-only file system is most likely an agent's sandbox, and the hooks run outside that.
	if err := unix.Access(dir, unix.W_OK); errors.Is(err, unix.EACCES) {
		return &fs.PathError{Op: "write", Path: dir, Err: err}
	}
	return nil
}

// create has write fill a new file, and moves it to the name that write returns.
func (s store) create(write func(io.Writer) (name string, err error)) error {
	f, err := os.CreateTemp(s.path(scratchDir), "")
	if err != nil {
		return err
	}
	name, err := write(f)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), name)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

func save[T any](s store, name string, value T) error {
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return s.create(func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return s.path(name), err
	})
}

// load returns the zero value with any error.
func load[T any](s store, name string) (T, error) {
	var value, none T
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		return none, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return none, fmt.Errorf("%s is damaged: %w", s.path(name), err)
	}
	return value, nil
}

// errChanging is a file that shrank while it was read.
var errChanging = errors.New("it changed while it was read")

// hash copies size bytes to w, and returns the id that git gives them.
func hash(w io.Writer, content io.Reader, size int64) (git.ID, error) {
	sum := sha1.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", size)
	_, err := io.CopyN(io.MultiWriter(w, sum), content, size)
	if errors.Is(err, io.EOF) {
		err = errChanging
	}
	return git.ID(hex.EncodeToString(sum.Sum(nil))), err
}

// hashFile is hash for a file, or for a link's target.
func hashFile(w io.Writer, file string, s stamp) (git.ID, error) {
	if s.isLink() {
		target, err := os.Readlink(file)
		if err != nil {
			return "", err
		}
		return hash(w, strings.NewReader(target), int64(len(target)))
	}
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	return hash(w, f, s.Size)
}

// has goes by the size, which tells a copy that a power cut has left short.
func (s store) has(id git.ID, size int64) bool {
	object := stampOf(s.object(id))
	return object.isFile() && object.Size == size
}

// keep stores the content that write gives it, and returns its id.
func (s store) keep(write func(io.Writer) (git.ID, error)) (id git.ID, err error) {
	err = s.create(func(w io.Writer) (string, error) {
		id, err = write(w)
		return s.object(id), err
	})
	return id, err
}

// copier gives keep a file.
func copier(file string, s stamp) func(io.Writer) (git.ID, error) {
	return func(w io.Writer) (git.ID, error) { return hashFile(w, file, s) }
}

// The reasons why a kept version cannot be had.
var (
	errExpired = errors.New("its copy is no longer in the store")
	errDamaged = errors.New("its copy in the store is damaged")
)

// verified returns the file that holds a kept version, once its hash is found right.
func (s store) verified(id git.ID) (string, error) {
	file := s.object(id)
	found, err := hashFile(io.Discard, file, stampOf(file))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errExpired
	case err == nil && found != id:
		return "", errDamaged
	}
	return file, err
}
