package git

import (
	"bytes"
	"compress/zlib"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pjbgf/sha1cd"
)

// scratch is an empty bare repository that borrows the real one's objects.
// A merge run there sees no attributes, drivers or settings, and its results do
// not litter the real repository, which may be read-only.
type scratch struct {
	mu     sync.Mutex
	dir    string
	env    []string
	stored map[ID]bool
	packer *zlib.Writer
}

func (s *scratch) command(args ...string) *Command { return NewCommand(s.dir, s.env, args...) }

func (s *scratch) remove() {
	if s.dir != "" {
		_ = os.RemoveAll(s.dir)
	}
}

func (r *Repo) openScratch() error {
	s := &r.scratch
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		return nil
	}
	dir, err := os.MkdirTemp("", "rein-merge-")
	if err != nil {
		return err
	}
	if err := r.initBare(dir, "attributesFile = /dev/null\nfsync = none\nlooseCompression = 0\n"); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	s.dir, s.stored = dir, map[ID]bool{}
	s.packer, _ = zlib.NewWriterLevel(nil, zlib.NoCompression) // only a bad level fails
	s.env = append(r.isolatedEnv(dir), "GIT_SHALLOW_FILE="+filepath.Join(r.CommonDir, "shallow"), r.borrowing(r.objectDir))
	// The open readers cannot see the new objects.
	r.objects.outdated.Store(true)
	r.diffs.outdated.Store(true)
	return nil
}

func (r *Repo) borrowing(objectDir string) string {
	const name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	return strings.TrimSuffix(name+"="+quote(objectDir)+":"+r.Getenv(name), ":")
}

// reader prepares a command that also sees the scratch objects.
func (r *Repo) reader(args ...string) *Command {
	c := r.Command(args...)
	r.scratch.mu.Lock()
	defer r.scratch.mu.Unlock()
	if r.scratch.dir != "" {
		c.With(r.borrowing(filepath.Join(r.scratch.dir, "objects")))
	}
	return c
}

// ScratchBlob stores a file's content where it can be read until the Repo is closed.
func (r *Repo) ScratchBlob(data []byte) (ID, error) { return r.store("blob", data) }

// BlobID returns the id that a file's content has.
func (r *Repo) BlobID(data []byte) ID {
	return r.idOf(append(fmt.Appendf(nil, "blob %d\x00", len(data)), data...))
}

func (r *Repo) idOf(object []byte) ID {
	hash := sha1cd.New()
	if r.format == "sha256" {
		hash = sha256.New()
	}
	hash.Write(object)
	return ID(hex.EncodeToString(hash.Sum(nil)))
}

// store writes a loose object to the scratch repository, without a process.
func (r *Repo) store(kind string, data []byte) (ID, error) {
	if err := r.openScratch(); err != nil {
		return "", err
	}
	object := append(fmt.Appendf(nil, "%s %d\x00", kind, len(data)), data...)
	id := r.idOf(object)

	s := &r.scratch
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stored[id] {
		return id, nil
	}
	var packed bytes.Buffer
	s.packer.Reset(&packed)
	_, _ = s.packer.Write(object) // a Buffer takes every write
	_ = s.packer.Close()
	// A git that is running must never see half of an object.
	draft, folder := filepath.Join(s.dir, "draft"), filepath.Join(s.dir, "objects", string(id[:2]))
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(draft, packed.Bytes(), 0o600)); err != nil {
		return "", err
	}
	if err := os.Rename(draft, filepath.Join(folder, string(id[2:]))); err != nil {
		return "", err
	}
	s.stored[id] = true
	return id, nil
}

// scratchFolder makes a new folder that lasts until the Repo is closed.
func (r *Repo) scratchFolder() (string, error) {
	if err := r.openScratch(); err != nil {
		return "", err
	}
	return os.MkdirTemp(r.scratch.dir, "")
}

// scratchFile writes a new file that lasts until the Repo is closed, and returns its path.
func (r *Repo) scratchFile(content string) (string, error) {
	dir, err := r.scratchFolder()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "file")
	return path, os.WriteFile(path, []byte(content), 0o600)
}
