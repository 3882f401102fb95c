package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Ref is a full ref name and the object that it points to.
type Ref struct {
	Name string
	ID   ID
	// Target is the ref that a symbolic ref leads to.
	Target string
}

// Refs lists the refs under the given prefixes.
func (r *Repo) Refs(prefixes ...string) ([]Ref, error) { return r.forEachRef(nil, prefixes) }

// RefsHolding lists the refs under the given prefixes that hold the commit.
func (r *Repo) RefsHolding(commit ID, prefixes ...string) ([]Ref, error) {
	return r.forEachRef([]string{"--contains", string(commit)}, prefixes)
}

func (r *Repo) forEachRef(options, prefixes []string) ([]Ref, error) {
	args := append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, options...)
	out, err := r.Command(append(append(args, "--"), prefixes...)...).Output()
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		f := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{f[1], ID(f[0]), f[2]})
	}
	return refs, err
}

// SymbolicRef returns the ref that name points to, or "" if it is not symbolic.
func (r *Repo) SymbolicRef(name string) (string, error) {
	// Unless the repository uses reftable, a symbolic ref is always a file.
	if _, err := os.Stat(filepath.Join(r.CommonDir, "reftable")); errors.Is(err, fs.ErrNotExist) {
		return r.symbolicRefFile(name), nil
	}
	ref, err := r.Command("symbolic-ref", "--quiet", "--end-of-options", name).Line()
	if saidNo(err) {
		return "", nil
	}
	return ref, err
}

func (r *Repo) symbolicRefFile(name string) string {
	file := filepath.Join(r.CommonDir, name)
	if isPerWorktree(name) {
		file = filepath.Join(r.GitDir, name)
	}
	// core.preferSymlinkRefs makes this form.
	if ref, _ := os.Readlink(file); strings.HasPrefix(ref, "refs/") {
		return ref
	}
	data, _ := os.ReadFile(file)
	if ref, ok := strings.CutPrefix(string(data), "ref:"); ok {
		return strings.TrimSpace(ref)
	}
	return ""
}

func isPerWorktree(ref string) bool {
	under := func(prefix string) bool { return strings.HasPrefix(ref, prefix) }
	return !strings.Contains(ref, "/") || under("refs/worktree/") || under("refs/bisect/") || under("refs/rewritten/")
}

// RealRef returns the ref that an update of name really moves: the end of its
// chain of symbolic refs, which need not exist.
func (r *Repo) RealRef(name string) (string, error) {
	const longestChain = 5 // as in git
	ref := name
	for range longestChain {
		if !isPlainPath(ref) {
			return "", fmt.Errorf("%q is not the name of a ref", ref)
		}
		target, err := r.SymbolicRef(ref)
		if err != nil || target == "" {
			return ref, err
		}
		ref = target
	}
	return "", fmt.Errorf("%q is a symbolic ref that leads to no real one", name)
}

// MergeHeads lists the commits that an unfinished merge brings in.
func (r *Repo) MergeHeads() ([]ID, error) {
	data, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return splitIDs(string(data)), err
}

// JustFetched reports whether the last fetch brought the commit as a tip.
func (r *Repo) JustFetched(commit ID) bool {
	data, _ := os.ReadFile(filepath.Join(r.GitDir, "FETCH_HEAD"))
	return bytes.Contains(data, []byte(commit))
}

// UpdateRef moves the ref to id if it is still at old; an empty old means that
// it must not exist.
func (r *Repo) UpdateRef(name string, id, old ID) error {
	return r.write("update-ref", name, string(id), string(old)).Run()
}

// SetRefs moves each ref to its id, wherever it was.
func (r *Repo) SetRefs(refs []Ref) error {
	if len(refs) == 0 {
		return nil
	}
	var updates bytes.Buffer
	for _, ref := range refs {
		updates.WriteString("update " + ref.Name + " " + string(ref.ID) + "\n")
	}
	return r.write("update-ref", "--stdin").Input(updates.Bytes()).Run()
}

// DeleteRef deletes the ref if it is still at old.
func (r *Repo) DeleteRef(name string, old ID) error {
	return r.write("update-ref", "--no-deref", "-d", name, string(old)).Run()
}

// BreakStaleLock removes a ref's lock file if a killed git left it behind.
func (r *Repo) BreakStaleLock(name string, age time.Duration) {
	path := filepath.Join(r.CommonDir, name+".lock")
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > age {
		_ = os.Remove(path)
	}
}

// IsLocked reports whether some git holds the lock that moving the ref needs.
func (r *Repo) IsLocked(name string) bool {
	return slices.ContainsFunc([]string{name, "reftable/tables.list"}, func(file string) bool {
		_, err := os.Stat(filepath.Join(r.CommonDir, file+".lock"))
		return err == nil
	})
}

var identity = []string{"GIT_COMMITTER_NAME=rein", "GIT_COMMITTER_EMAIL=rein@localhost"}

// IsRefName reports whether git allows a full name, such as refs/heads/main, for a ref.
func (r *Repo) IsRefName(name string) bool { return r.Command("check-ref-format", name).Run() == nil }
