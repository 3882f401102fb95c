package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Worktree is a checkout that the repository knows of. Its folder may be gone.
type Worktree struct {
	Dir                string
	Head               ID
	Branch             string // "" if it is detached
	Main, Bare, Locked bool
}

// Worktrees lists the repository's checkouts, the main one first.
func (r *Repo) Worktrees() (all []Worktree, err error) {
	out, err := r.Command("worktree", "list", "--porcelain", "-z").Output()
	for _, field := range splitNUL(out) {
		switch key, value, _ := strings.Cut(field, " "); key {
		case "worktree":
			all = append(all, Worktree{Dir: value, Main: len(all) == 0})
		case "HEAD":
			all[len(all)-1].Head, _ = ParseID(value)
		case "branch":
			all[len(all)-1].Branch = strings.TrimPrefix(value, "refs/heads/")
		case "bare":
			all[len(all)-1].Bare = true
		case "locked":
			all[len(all)-1].Locked = true
		}
	}
	return all, err
}

// Checkouts lists the repository's work trees that are on disk, this one first.
func (r *Repo) Checkouts() (dirs []string, err error) {
	all, err := r.Worktrees()
	own, _ := os.Stat(r.WorkTree)
	if r.WorkTree != "" {
		dirs = append(dirs, r.WorkTree) // git lists a submodule by its git folder
	}
	for _, w := range all {
		if _, err := os.Stat(filepath.Join(w.Dir, ".git")); err == nil {
			if info, _ := os.Stat(w.Dir); !os.SameFile(info, own) {
				dirs = append(dirs, w.Dir)
			}
		}
	}
	return dirs, err
}

// AddWorkTree registers a new work tree with no files in it yet, on a branch or, for
// a commit's id, detached. It takes the place of one that a kill left half made.
// Two calls on one repository must not overlap.
func (r *Repo) AddWorkTree(dir, at string) error {
	if err := r.RemoveWorkTree(dir); err != nil {
		return err
	}
	return r.write("worktree", "add", "--quiet", "--no-checkout", "--", dir, at).Run()
}

// RemoveWorkTree removes a work tree of rein's own, whatever it holds.
func (r *Repo) RemoveWorkTree(dir string) error {
	admins, _ := filepath.Glob(filepath.Join(r.CommonDir, "worktrees", "*", "gitdir"))
	err := os.RemoveAll(dir)
	for _, file := range admins {
		if data, _ := os.ReadFile(file); strings.TrimSpace(string(data)) == filepath.Join(dir, ".git") {
			err = errors.Join(err, os.RemoveAll(filepath.Dir(file)))
		}
	}
	return err
}

// Fill makes the index and the files hold a tree, and leaves HEAD where it is.
func (r *Repo) Fill(tree ID) error { return r.write("read-tree", "-u", "--reset", string(tree)).Run() }

// Detach points HEAD at a commit, and leaves the files as they are.
func (r *Repo) Detach(commit ID) error {
	return r.write("update-ref", "--no-deref", "HEAD", string(commit)).Run()
}

// CommitTree makes a commit of rein's own, on no branch.
func (r *Repo) CommitTree(tree, parent ID, message string) (ID, error) {
	id, err := r.Command("commit-tree", "--no-gpg-sign", "-p", string(parent), "-m", message, string(tree)).Line()
	return ID(id), err
}

// Merge merges two commits as `git merge` would, and keeps the tree.
func (r *Repo) Merge(ours, theirs ID) (Merged, error) {
	out, err := r.Command("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours), string(theirs)).Output()
	fields := splitNUL(out)
	if e, ok := errors.AsType[*Error](err); err != nil && (!ok || e.Status != 1 || len(fields) == 0) {
		return Merged{}, err
	}
	return Merged{Tree: ID(fields[0]), Clean: err == nil, Conflicts: fields[1:]}, nil
}

// TreeWithVersions stores a tree in which some paths have another version, or none.
func (r *Repo) TreeWithVersions(tree ID, files map[string]Version) (ID, error) {
	var removed, added []byte
	for path, v := range files {
		if v == "" {
			removed = fmt.Appendf(removed, "0 %s\t%s\x00", strings.Repeat("0", len(tree)), path)
		} else {
			added = fmt.Appendf(added, "%s\t%s\x00", v, path)
		}
	}
	return r.snapshot(step{args: []string{"read-tree", string(tree)}},
		step{args: []string{"update-index", "-z", "--index-info"}, input: append(removed, added...)})
}

// StoreBlob stores a file's content in the repository, until git collects it.
func (r *Repo) StoreBlob(data []byte) (ID, error) {
	id, err := r.write("hash-object", "-w", "--stdin").Input(data).Line()
	return ID(id), err
}

// Message returns a commit's message.
func (r *Repo) Message(commit ID) (string, error) {
	o, err := r.Read(string(commit))
	_, message, _ := strings.Cut(string(o.Data), "\n\n")
	return message, err
}
