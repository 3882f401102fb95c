package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Errors about the state of the work tree.
var (
	ErrUnmerged    = errors.New("the index has unresolved conflicts")
	ErrEmptyNested = errors.New("a git repository without a commit, which git cannot add")
	ErrNoWorkTree  = errors.New("this needs a work tree")
)

// TreeWith returns the tree that `git commit -- paths` would record on base.
func (r *Repo) TreeWith(base ID, paths ...string) (ID, error) {
	return r.snapshot(step{args: []string{"read-tree", string(base)}}, step{args: append([]string{"add", "--force", "--sparse", "--"}, paths...)})
}

// Stage adds the files to the index, even if ignored or outside a sparse checkout.
func (r *Repo) Stage(paths ...string) error {
	return r.write(append([]string{"add", "--force", "--sparse", "--"}, paths...)...).With("GIT_LITERAL_PATHSPECS=1").Run()
}

// Unstage takes the files out of the index.
func (r *Repo) Unstage(paths ...string) error {
	return r.write(append([]string{"update-index", "--force-remove", "--"}, paths...)...).Run()
}

// Reset gives the files in the index the content that they have in HEAD.
func (r *Repo) Reset(paths ...string) error {
	return r.write(append([]string{"reset", "--quiet", "--"}, paths...)...).With("GIT_LITERAL_PATHSPECS=1").Run()
}

// A step is a command that changes an index.
type step struct {
	args  []string
	input []byte
}

// onIndex prepares a command that works on a private index.
func (r *Repo) onIndex(index string, args ...string) *Command {
	options := []string{"-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c", "index.skipHash=true"}
	return r.Command(append(options, args...)...).With("GIT_INDEX_FILE="+index, "GIT_LITERAL_PATHSPECS=1")
}

// snapshot works on a copy of the index, so it never competes for git's lock.
func (r *Repo) snapshot(steps ...step) (ID, error) {
	dir, err := os.MkdirTemp("", "rein-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	index := filepath.Join(dir, "index")
	if err := copyIndex(r.indexFile, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var tree string
	for _, s := range append(steps, step{args: []string{"write-tree"}}) {
		command := r.onIndex(index, s.args...)
		if s.input != nil {
			command.Input(s.input)
		}
		if tree, err = command.Line(); err != nil {
			if unmerged, _ := r.Command("ls-files", "--unmerged").Output(); len(unmerged) > 0 {
				err = ErrUnmerged
			}
			return "", err
		}
	}
	return ID(tree), nil
}

// copyIndex keeps the file's time, by which git tells which entries may hide an
// edit made in the same instant.
func copyIndex(from, to string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = src.Close() }()
	info, err := src.Stat()
	if err != nil {
		return err
	}
	dst, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// NotIgnored returns those of the paths that git tracks, or would offer to.
func NotIgnored(top string, env, paths []string) ([]string, error) {
	// The prefix keeps a name that starts with a colon from being read as magic.
	var input []string
	for _, path := range paths {
		input = append(input, "./"+path)
	}
	out, err := NewCommand(top, env, "check-ignore", "-z", "--stdin").Input(joinNUL(input)).Output()
	if err != nil && !saidNo(err) {
		return nil, err
	}
	ignored := splitNUL(out)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(ignored, "./"+path) }), nil
}

// CommitAll commits the work tree as rein, without the ignored files. It is for
// a repository of rein's own.
func (r *Repo) CommitAll(message string, ignore []string) error {
	untracked, err := r.Untracked(ignore)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") })
	if err := r.write("update-index", "--add", "--replace", "-z", "--stdin").Input(joinNUL(untracked)).Run(); err != nil {
		return err
	}
	return r.write("commit", "--quiet", "--all", "--allow-empty", "--no-gpg-sign", "--message", message).
		With(identity...).With("GIT_AUTHOR_NAME=rein", "GIT_AUTHOR_EMAIL=rein@localhost").Run()
}

// IsWritable is false where git's folder is read-only, as in some sandboxes.
func (r *Repo) IsWritable() bool { return syscall.Access(r.CommonDir, 2) == nil }
