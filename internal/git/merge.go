package git

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"rein/internal/git/object"
)

// A Merged is the outcome of a merge. Its tree can be read until the Repo is closed.
type Merged = object.Merged

// A ThreeWay names the trees of a merge.
type ThreeWay = object.ThreeWay

// A Join names the commits that a merge commit brings together.
type Join = object.Join

// MergeTrees runs three-way merges that no attribute or setting can influence.
func (r *Repo) MergeTrees(merges ...ThreeWay) ([]Merged, error) {
	pairs := make([][2]ID, len(merges))
	for i, m := range merges {
		base, err := r.throwawayCommit(m.Base)
		if err != nil {
			return nil, err
		}
		for side, tree := range []ID{m.Ours, m.Theirs} {
			if pairs[i][side], err = r.throwawayCommit(tree, base); err != nil {
				return nil, err
			}
		}
	}
	return r.MergePairs(pairs)
}

// MergeCommits merges two or more commits, in order, as MergeTrees does.
func (r *Repo) MergeCommits(commits ...ID) (Merged, error) {
	total := Merged{Clean: true}
	ours := commits[0]
	for i, theirs := range commits[1:] {
		step, err := r.MergePairs([][2]ID{{ours, theirs}})
		if err != nil {
			return total, err
		}
		total = Merged{Tree: step[0].Tree, Clean: total.Clean && step[0].Clean, Conflicts: append(total.Conflicts, step[0].Conflicts...)}
		if i+2 < len(commits) {
			if ours, err = r.throwawayCommit(total.Tree, ours, theirs); err != nil {
				return total, err
			}
		}
	}
	return total, nil
}

// MergePairs merges each pair of commits, all in one process.
func (r *Repo) MergePairs(pairs [][2]ID) ([]Merged, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	if err := r.openScratch(); err != nil {
		return nil, err
	}
	var input bytes.Buffer
	for _, p := range pairs {
		fmt.Fprintf(&input, "%s %s\n", p[0], p[1])
	}
	args := []string{"merge-tree", "--stdin", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories"}
	out, err := r.scratch.command(args...).Input(input.Bytes()).Output()
	if err != nil && r.isPartial() {
		// Only the real repository can fetch the blobs that a partial clone lacks.
		_ = r.reader(append([]string{"-c", "merge.renames=true"}, args...)...).Input(input.Bytes()).Run()
		out, err = r.scratch.command(args...).Input(input.Bytes()).Output()
	}
	if err != nil {
		return nil, err
	}
	results := make([]Merged, len(pairs))
	f := splitNUL(out)
	for i := range results {
		end := slices.Index(f, "")
		if end < 2 {
			return nil, errors.New("git merge-tree: its output ends early")
		}
		results[i], f = Merged{Tree: ID(f[1]), Clean: f[0] == "1", Conflicts: slices.Clip(f[2:end])}, f[end+1:]
	}
	return results, nil
}

// throwawayCommit is the same for the same arguments on every machine, because
// its id shows up in conflict markers.
func (r *Repo) throwawayCommit(tree ID, parents ...ID) (id ID, err error) {
	if err := r.openScratch(); err != nil {
		return "", err
	}
	text := "tree " + string(tree) + "\n"
	for _, p := range parents {
		text += "parent " + string(p) + "\n"
	}
	text += "author rein <rein@localhost> 1 +0000\ncommitter rein <rein@localhost> 1 +0000\n\n"
	s := &r.scratch
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := os.WriteFile(filepath.Join(s.dir, "commit"), []byte(text), 0o600); err != nil {
		return "", err
	}
	start := func() *Command {
		return s.command("hash-object", "-w", "-t", "commit", "--no-filters", "--stdin-paths")
	}
	err = s.hasher.ask(start, []byte("commit\n"), func(out *bufio.Reader) error {
		line, err := out.ReadString('\n')
		id = ID(strings.TrimSpace(line))
		return err
	})
	return id, err
}

// scratch is an empty bare repository that borrows the real one's objects.
// A merge run there sees no attributes, drivers or settings, and its results do
// not litter the real repository, which may be read-only.
type scratch struct {
	mu     sync.Mutex
	dir    string
	env    []string
	hasher pipe
}

func (s *scratch) command(args ...string) *Command { return NewCommand(s.dir, s.env, args...) }

func (s *scratch) remove() {
	s.hasher.stop()
	if s.dir != "" {
		_ = os.RemoveAll(s.dir)
	}
}

func (r *Repo) openScratch() error {
	created, err := r.createScratch()
	if created {
		// The open readers cannot see the new objects.
		r.objects.stop()
		r.diffs.stop()
	}
	return err
}

func (r *Repo) createScratch() (bool, error) {
	s := &r.scratch
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		return false, nil
	}
	dir, err := os.MkdirTemp("", "rein-merge-")
	if err != nil {
		return false, err
	}
	config := "[core]\nrepositoryformatversion = 1\nbare = true\nattributesFile = /dev/null\nfsync = none\n" +
		"[extensions]\nobjectformat = " + r.format + "\n"
	if err := errors.Join(
		os.Mkdir(filepath.Join(dir, "objects"), 0o700),
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	); err != nil {
		return false, errors.Join(err, os.RemoveAll(dir))
	}
	s.dir = dir
	s.env = slices.DeleteFunc(slices.Clone(r.env), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	s.env = append(s.env, "GIT_DIR="+dir, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_SHALLOW_FILE="+filepath.Join(r.CommonDir, "shallow"), r.borrowing(r.objectDir))
	return true, nil
}

func (r *Repo) borrowing(objectDir string) string {
	const name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	return strings.TrimSuffix(name+"="+quote(objectDir)+":"+r.Getenv(name), ":")
}

// reader prepares a command that also sees the trees made by merges.
func (r *Repo) reader(args ...string) *Command {
	c := r.Command(args...)
	r.scratch.mu.Lock()
	defer r.scratch.mu.Unlock()
	if r.scratch.dir != "" {
		c.With(r.borrowing(filepath.Join(r.scratch.dir, "objects")))
	}
	return c
}
