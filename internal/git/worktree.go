package git

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Errors about the state of the work tree.
var (
	ErrUnmerged   = errors.New("the index has unresolved conflicts")
	ErrNoWorkTree = errors.New("this needs a work tree")
)

// A Status is the work tree compared with the index and HEAD.
type Status struct {
	Branch           string // empty when HEAD is detached
	Staged, Unstaged []string
	Untracked        []string // a wholly untracked folder is one entry
	Unmerged         []string
}

// Status asks git what has changed.
func (r *Repo) Status() (Status, error) {
	var s Status
	if r.WorkTree == "" {
		return s, ErrNoWorkTree
	}
	out, err := r.Command("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=normal", "--ignore-submodules=dirty").Output()
	for _, line := range splitNUL(out) {
		switch line[0] {
		case '#':
			if name, ok := strings.CutPrefix(line, "# branch.head "); ok && name != "(detached)" {
				s.Branch = name
			}
		case '?':
			s.Untracked = append(s.Untracked, line[2:])
		case 'u':
			s.Unmerged = append(s.Unmerged, strings.SplitN(line, " ", 11)[10])
		case '1':
			path := strings.SplitN(line, " ", 9)[8]
			if line[2] != '.' {
				s.Staged = append(s.Staged, path)
			}
			if line[3] != '.' {
				s.Unstaged = append(s.Unstaged, path)
			}
		}
	}
	return s, err
}

// StagedTree returns the tree that `git commit` would record.
func (r *Repo) StagedTree() (ID, error) { return r.snapshot() }

// TrackedTree returns the tree that `git commit -a` would record.
func (r *Repo) TrackedTree() (ID, error) { return r.snapshot([]string{"add", "--update"}) }

// FullTree is TrackedTree with the untracked files that are not ignored.
func (r *Repo) FullTree() (ID, error) { return r.snapshot([]string{"add", "--all"}) }

// TreeWith returns the tree that `git commit -- paths` would record on base.
func (r *Repo) TreeWith(base ID, paths ...string) (ID, error) {
	return r.snapshot([]string{"read-tree", string(base)}, append([]string{"add", "--force", "--sparse", "--"}, paths...))
}

// Stage adds the files to the index, even if ignored or outside a sparse checkout.
func (r *Repo) Stage(paths ...string) error {
	return r.Command(append([]string{"add", "--force", "--sparse", "--"}, paths...)...).With("GIT_LITERAL_PATHSPECS=1").Run()
}

// Unstage takes the files out of the index.
func (r *Repo) Unstage(paths ...string) error {
	return r.Command(append([]string{"update-index", "--force-remove", "--"}, paths...)...).Run()
}

// snapshot works on a copy of the index, so it never competes for git's lock.
func (r *Repo) snapshot(steps ...[]string) (ID, error) {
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
	for _, step := range append(steps, []string{"write-tree"}) {
		args := append([]string{"-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c", "index.skipHash=true"}, step...)
		if tree, err = r.Command(args...).With("GIT_INDEX_FILE="+index, "GIT_LITERAL_PATHSPECS=1").Line(); err != nil {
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
