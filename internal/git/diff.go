package git

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strings"

	"rein/internal/git/object"
)

// A Version is a file's mode and object id.
type Version = object.Version

// A Change is what happened to one path.
type Change = object.Change

// diffTree is given no index, which it would otherwise load for nothing.
func (r *Repo) diffTree() *Command {
	return r.reader("diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "--always", "--no-renames",
		"--no-abbrev", "--ignore-submodules=none").With("GIT_INDEX_FILE=" + filepath.Join(r.StateDir(), "no-index"))
}

// endOfDiff is not an object id, so diff-tree echoes it and flushes.
const endOfDiff = "end\n"

// Diff lists the paths that differ between two trees, in git's order.
func (r *Repo) Diff(from, to ID) ([]Change, error) {
	diffs, err := r.Diffs([][2]ID{{from, to}})
	if err != nil {
		return nil, err
	}
	return diffs[0], nil
}

// Diffs is Diff for many pairs of trees, in one exchange with git.
func (r *Repo) Diffs(pairs [][2]ID) ([][]Change, error) {
	diffs := make([][]Change, len(pairs))
	lines := make([]string, len(pairs)) // git echoes each before its answer
	for i, p := range pairs {
		if p[0] == p[1] {
			continue
		}
		if !r.isID(p[0]) || !r.isID(p[1]) {
			return nil, fmt.Errorf("%q and %q are not both ids of trees", p[0], p[1])
		}
		lines[i] = string(p[0]) + " " + string(p[1]) + "\n"
	}
	request := strings.Join(lines, "")
	if request == "" {
		return diffs, nil
	}
	return diffs, r.diffs.ask(r.diffTree, []byte(request+endOfDiff), func(out *bufio.Reader) (err error) {
		for i, line := range lines {
			if line == "" {
				continue
			}
			if err := expect(out, line); err != nil {
				return err
			}
			if diffs[i], err = readChanges(out); err != nil {
				return err
			}
		}
		return expect(out, endOfDiff)
	})
}

func expect(out *bufio.Reader, want string) error {
	if next, _ := out.Peek(len(endOfDiff)); want != endOfDiff && string(next) == endOfDiff {
		return fmt.Errorf("git diff-tree: cannot read %s", strings.TrimRight(want, "\n\x00"))
	}
	got, err := out.ReadString(want[len(want)-1])
	if err == nil && got != want {
		err = fmt.Errorf("git diff-tree: got %q in place of %q", got, want)
	}
	return err
}

func readChanges(out *bufio.Reader) ([]Change, error) {
	var changes []Change
	for {
		next, err := out.Peek(1)
		if err != nil || next[0] != ':' {
			return changes, err
		}
		meta, err := out.ReadString(0)
		if err != nil {
			return nil, err
		}
		path, err := out.ReadString(0)
		if err != nil {
			return nil, err
		}
		f := strings.Fields(meta[1:])
		changes = append(changes, Change{Path: path[:len(path)-1], Old: version(f[0], f[2]), New: version(f[1], f[3])})
	}
}

func version(mode, id string) Version {
	if mode == "000000" {
		return ""
	}
	return Version(mode + " " + id)
}

// Growth is the number of bytes that the changes add, less those they remove.
// A clean replay keeps it, which makes it a cheap first test for one.
func (r *Repo) Growth(changes []Change) (total int64, err error) {
	var ids []ID
	var signs []int64
	for _, c := range changes {
		if c.Old.IsBlob() {
			ids, signs = append(ids, c.Old.ID()), append(signs, -1)
		}
		if c.New.IsBlob() {
			ids, signs = append(ids, c.New.ID()), append(signs, 1)
		}
	}
	sizes, err := r.Sizes(ids)
	for i, size := range sizes {
		total += signs[i] * size
	}
	return total, err
}
