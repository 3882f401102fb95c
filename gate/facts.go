package gate

import (
	"bytes"
	"slices"

	"golang.org/x/sync/errgroup"

	"rein/internal/git"
	"rein/notes"
)

// facts answers questions about one set of commits, and remembers the answers.
//
// The first failure is kept in err and later answers are empty, which lets the
// rules read as rules. Whoever returns a verdict must return err instead.
type facts struct {
	*graph
	repo  *git.Repo
	store *notes.Store
	err   error

	diffs    map[[2]ID][]git.Change
	merges   map[ID]git.Merged
	replays  map[git.ThreeWay]git.Merged
	treeIDs  map[ID]ID
	absent   map[ID]int
	lines    map[string]map[notes.Digest]bool
	diffedUp bool
}

func newFacts(repo *git.Repo, store *notes.Store, commits []git.Commit) *facts {
	return &facts{
		graph: newGraph(commits), repo: repo, store: store,
		diffs: map[[2]ID][]git.Change{}, merges: map[ID]git.Merged{}, replays: map[git.ThreeWay]git.Merged{},
		treeIDs: map[ID]ID{}, absent: map[ID]int{}, lines: map[string]map[notes.Digest]bool{},
	}
}

func ask[T any](f *facts, question func() (T, error)) (answer T) {
	if f.err == nil {
		answer, f.err = question()
	}
	return answer
}

// manyCommits is where one more process for all the diffs beats asking for each.
const manyCommits = 32

// preload reads every commit's note and, if they are sure to be needed, every
// commit's diff at the same time.
func (f *facts) preload(withDiffs bool) {
	trees := make([]ID, len(f.nodes))
	for i, n := range f.nodes {
		trees[i] = n.Tree
	}
	var work errgroup.Group
	work.Go(func() error { return f.store.Load(trees...) })
	if withDiffs {
		f.diffAll()
	}
	if err := work.Wait(); f.err == nil {
		f.err = err
	}
}

func (f *facts) diffAll() {
	if f.diffedUp || len(f.nodes) < manyCommits || f.err != nil {
		return
	}
	f.diffedUp = true
	var ids []ID
	var pairs [][2]ID
	for _, n := range f.nodes {
		if len(n.Parents) == 1 && f.byID[n.Parents[0]] != nil && n.ID != "" {
			ids, pairs = append(ids, n.ID), append(pairs, [2]ID{f.treeOf(n.Parents[0]), n.Tree})
		}
	}
	f.err = f.repo.DiffCommits(ids, func(i int, changes []git.Change) { f.diffs[pairs[i]] = changes })
}

func (f *facts) diff(from, to ID) []git.Change {
	if len(f.diffs) == manyCommits {
		f.diffAll()
	}
	changes, ok := f.diffs[[2]ID{from, to}]
	if !ok {
		changes = ask(f, func() ([]git.Change, error) { return f.repo.Diff(from, to) })
		f.diffs[[2]ID{from, to}] = changes
	}
	return changes
}

func (f *facts) treeOf(commit ID) ID {
	if n := f.byID[commit]; n != nil && commit != "" {
		return n.Tree
	}
	tree, ok := f.treeIDs[commit]
	if !ok {
		tree = ask(f, func() (ID, error) { return f.repo.TreeOf(commit) })
		f.treeIDs[commit] = tree
	}
	return tree
}

func (f *facts) hasTree(id ID) bool {
	// A merge may rebuild a tree that was missing, so "no" lasts until the next.
	if replays, ok := f.absent[id]; ok && replays == len(f.replays) {
		return false
	}
	has := ask(f, func() (git.Object, error) { return f.repo.Stat(string(id)) }).Type == "tree"
	if !has {
		f.absent[id] = len(f.replays)
	}
	return has
}

func (f *facts) versionAt(tree ID, path string) git.Version {
	return ask(f, func() (git.Version, error) { return f.repo.VersionAt(tree, path) })
}

func (f *facts) note(tree ID) []*notes.Entry {
	entries := ask(f, func() ([]*notes.Entry, error) { return f.store.Read(tree) })
	foreign := func(e *notes.Entry) bool { return e.State == notes.Valid && !e.Kind.IsEdge() }
	if slices.ContainsFunc(entries, foreign) {
		return slices.DeleteFunc(slices.Clone(entries), foreign)
	}
	return entries
}

func (f *facts) leads(path string) []notes.Lead {
	return ask(f, func() ([]notes.Lead, error) { return f.store.Leads(path) })
}

// follow returns the valid records that a lead for the path stands for.
func (f *facts) follow(path string, lead notes.Lead) []*notes.Entry {
	var found []*notes.Entry
	for _, e := range f.note(lead.Tree) {
		if file, ok := find(e.Files, path); ok && e.State == notes.Valid && notes.DigestOf(file.New) == lead.New && notes.DigestOf(file.Old) == lead.Old {
			found = append(found, e)
		}
	}
	return found
}

// hints returns the trees that a commit's Rein-Tree trailers name. A squash may
// have indented them or moved them into the body.
func (f *facts) hints(n *node) []ID {
	if n.hints != nil {
		return n.hints
	}
	names := []string{string(n.ID)}
	if n.ID == "" {
		names = []string{"REBASE_HEAD", "CHERRY_PICK_HEAD"}
	}
	n.hints = []ID{}
	for _, name := range names {
		commit := ask(f, func() (git.Object, error) { return f.repo.Read(name) })
		for line := range bytes.Lines(commit.Data) {
			value, ok := bytes.CutPrefix(bytes.TrimSpace(line), []byte(TreeTrailer+":"))
			if !ok && n.ID == "" {
				value, ok = bytes.CutPrefix(line, []byte("tree "))
			}
			if tree, _ := git.ParseID(string(bytes.TrimSpace(value))); ok && tree != "" {
				n.hints = append(n.hints, tree)
			}
		}
	}
	return n.hints
}

// TreeTrailer names the tree that a commit had when it was made. It helps to
// find the commit's records after a rebase, and proves nothing.
const TreeTrailer = "Rein-Tree"

// automerge returns what git alone makes of a merge commit's parents. The first
// question merges every commit in the graph, in one process.
func (f *facts) automerge(n *node) git.Merged {
	if merged, ok := f.merges[n.ID]; ok {
		return merged
	}
	if len(n.Parents) > 2 {
		f.merges[n.ID] = ask(f, func() (git.Merged, error) { return f.repo.MergeCommits(n.Parents...) })
		return f.merges[n.ID]
	}
	var ids []ID
	var pairs [][2]ID
	for _, m := range f.nodes {
		if len(m.Parents) == 2 {
			ids, pairs = append(ids, m.ID), append(pairs, [2]ID(m.Parents))
		}
	}
	for i, merged := range ask(f, func() ([]git.Merged, error) { return f.repo.MergePairs(pairs) }) {
		f.merges[ids[i]] = merged
	}
	return f.merges[n.ID]
}

// before returns the tree that a commit's own work starts from.
func (f *facts) before(n *node) ID {
	switch len(n.Parents) {
	case 0:
		return f.repo.EmptyTree
	case 1:
		return f.treeOf(n.Parents[0])
	default:
		return f.automerge(n).Tree
	}
}

// isCleanMerge reports whether the commit adds nothing of its own to its parents.
func (f *facts) isCleanMerge(n *node) bool {
	return len(n.Parents) > 1 && f.automerge(n).Clean && f.automerge(n).Tree == n.Tree
}

func (f *facts) replay(merges ...git.ThreeWay) []git.Merged {
	missing := slices.DeleteFunc(slices.Clone(merges), func(m git.ThreeWay) bool { return f.replays[m].Tree != "" })
	for i, merged := range ask(f, func() ([]git.Merged, error) { return f.repo.MergeTrees(missing...) }) {
		f.replays[missing[i]] = merged
	}
	results := make([]git.Merged, len(merges))
	for i, m := range merges {
		results[i] = f.replays[m]
	}
	return results
}

// settle drops a branch's redundant bases, and returns the tree it starts from.
func (f *facts) settle(b *branch) ID {
	if len(b.bases) > 1 {
		b.bases = ask(f, func() ([]ID, error) { return f.repo.Independent(b.bases) })
		slices.Sort(b.bases)
	}
	switch len(b.bases) {
	case 0:
		return f.repo.EmptyTree
	case 1:
		return f.treeOf(b.bases[0])
	default:
		return ask(f, func() (git.Merged, error) { return f.repo.MergeCommits(b.bases...) }).Tree
	}
}
