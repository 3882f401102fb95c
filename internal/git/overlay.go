package git

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fewChanges is as many paths as are cheaper to apply to HEAD's tree than to
// an index of the whole repository, which has to be read and written twice.
const fewChanges = 200

// StagedTreeOf is StagedTree for a caller that has the status at hand.
func (r *Repo) StagedTreeOf(s Status) (ID, error) {
	if len(s.Staged) > fewChanges {
		return r.StagedTree()
	}
	return r.overlayOnHead(s, s.Staged)
}

// WorkTreeOf returns the tree that `git commit -a` would record after adding the
// untracked files.
func (r *Repo) WorkTreeOf(s Status, untracked []string) (ID, error) {
	for _, path := range untracked {
		// Git lists a folder only where that is a repository.
		if strings.HasSuffix(path, "/") && NewCommand(filepath.Join(r.WorkTree, path), CleanEnv(r.env), "rev-parse", "--quiet", "--verify", "HEAD").Run() != nil {
			return "", fmt.Errorf("%s is %w; ignore it, move it away, or commit in it", path, ErrEmptyNested)
		}
	}
	becameRepository := func(c Change) bool { return c.Old.IsBlob() && c.New != "" && !c.New.IsBlob() }
	if len(s.Staged)+len(s.Unstaged)+len(untracked) > fewChanges || slices.ContainsFunc(s.Unstaged, becameRepository) {
		steps := []step{{args: []string{"add", "--update"}}}
		if len(untracked) > 0 {
			steps = append(steps, step{[]string{"update-index", "--add", "--replace", "-z", "--stdin"}, joinNUL(untracked)})
		}
		return r.snapshot(steps...)
	}
	edits, err := r.hashFiles(s.Unstaged, untracked)
	if err != nil {
		return "", err
	}
	return r.overlayOnHead(s, slices.Concat(s.Staged, edits))
}

func joinNUL(paths []string) []byte {
	var b []byte
	for _, path := range paths {
		b = append(append(b, strings.TrimSuffix(path, "/")...), 0)
	}
	return b
}

// hashFiles stores files as `git add` would, through an index that holds them
// alone. Their old entries go in first, since line endings and modes depend on them.
func (r *Repo) hashFiles(tracked []Change, untracked []string) ([]Change, error) {
	if len(tracked)+len(untracked) == 0 {
		return nil, nil
	}
	dir, err := os.MkdirTemp("", "rein-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	args, paths := []string{"update-index", "--add", "--remove", "--replace"}, slices.Clone(untracked)
	var changes []Change
	for _, c := range tracked {
		// Status has said which are gone; a folder may stand in their place.
		if changes = append(changes, Change{Path: c.Path}); c.New == "" {
			continue
		}
		if paths = append(paths, c.Path); c.Old != "" {
			args = append(args, "--cacheinfo", strings.Replace(string(c.Old), " ", ",", 1)+","+c.Path)
		}
	}
	index := filepath.Join(dir, "index")
	if err := r.onIndex(index, append(args, "-z", "--stdin")...).Input(joinNUL(paths)).Run(); err != nil {
		return nil, err
	}
	out, err := r.onIndex(index, "ls-files", "--stage", "-z").Output()
	for _, line := range splitNUL(out) {
		meta, path, _ := strings.Cut(line, "\t")
		changes = append(changes, Change{Path: path, New: Version(strings.TrimSuffix(meta, " 0"))})
	}
	return changes, err
}

func (r *Repo) overlayOnHead(s Status, changes []Change) (ID, error) {
	tree, err := r.TreeOf(s.Head)
	if err != nil || len(changes) == 0 {
		return tree, err
	}
	files := map[string]Version{}
	for _, c := range changes {
		files[c.Path] = c.New
	}
	var maker pipe
	defer maker.stop()
	return r.overlay(&maker, tree, files)
}

// overlay returns the tree with those files replaced, added or removed.
func (r *Repo) overlay(maker *pipe, tree ID, files map[string]Version) (id ID, err error) {
	listed, err := r.listTree(tree)
	if err != nil {
		return "", err
	}
	entries := maps.Clone(listed)
	below := map[string]map[string]Version{}
	for path, v := range files {
		name, rest, nested := strings.Cut(path, "/")
		if nested {
			if below[name] == nil {
				below[name] = map[string]Version{}
			}
			below[name][rest] = v
		} else if mode, _, _ := strings.Cut(string(v), " "); v != "" {
			entries[name] = TreeEntry{mode, name, v.ID()}
		} else if !entries[name].IsTree() {
			delete(entries, name)
		}
	}
	for name, inside := range below {
		folder := r.EmptyTree
		if listed[name].IsTree() {
			folder = listed[name].ID
		}
		if folder, err = r.overlay(maker, folder, inside); err != nil {
			return "", err
		}
		if folder != r.EmptyTree {
			entries[name] = TreeEntry{"40000", name, folder}
		} else if entries[name].IsTree() {
			delete(entries, name)
		}
	}
	if len(entries) == 0 {
		return r.EmptyTree, nil
	}
	// The tree is usually there from an earlier call, and then needs no process.
	// In a partial clone, asking for one that is not would start a fetch.
	if id = r.guessID(entries); !r.mayFetchLazily() {
		if has, err := r.Has(id); has || err != nil {
			return id, err
		}
	}
	var request bytes.Buffer
	for _, e := range entries {
		request.WriteString(e.Mode + " " + e.objectType() + " " + string(e.ID) + "\t" + e.Name + "\x00")
	}
	start := func() *Command { return r.Command("mktree", "--batch", "--missing", "-z") }
	err = maker.ask(start, append(request.Bytes(), 0), func(out *bufio.Reader) error {
		line, err := out.ReadString('\n')
		id = ID(strings.TrimSpace(line))
		return err
	})
	return id, err
}

// guessID hashes a tree as git does. It is trusted only once git knows the id.
func (r *Repo) guessID(entries map[string]TreeEntry) ID {
	key := func(e TreeEntry) string {
		if e.IsTree() {
			return e.Name + "/"
		}
		return e.Name
	}
	var body []byte
	for _, e := range slices.SortedFunc(maps.Values(entries), func(a, b TreeEntry) int { return strings.Compare(key(a), key(b)) }) {
		body, _ = hex.AppendDecode(append(body, e.Mode+" "+e.Name+"\x00"...), []byte(e.ID))
	}
	sum := sha1.New()
	if r.format == "sha256" {
		sum = sha256.New()
	}
	_, _ = fmt.Fprintf(sum, "tree %d\x00%s", len(body), body)
	return ID(hex.EncodeToString(sum.Sum(nil)))
}

func (e TreeEntry) objectType() string {
	switch e.Mode {
	case "40000":
		return "tree"
	case "160000":
		return "commit"
	default:
		return "blob"
	}
}

// mayFetchLazily reports whether the repository holds packs from a partial clone.
func (r *Repo) mayFetchLazily() bool {
	packs, _ := os.ReadDir(filepath.Join(r.objectDir, "pack"))
	return slices.ContainsFunc(packs, func(e os.DirEntry) bool { return strings.HasSuffix(e.Name(), ".promisor") })
}
