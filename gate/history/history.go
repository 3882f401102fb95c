// Package history gathers the facts that a verdict rests on, from git and from the
// records. A Repo is the verifier's History for a real repository. It also knows the
// protected branches, and makes the guesses that the verifier then proves.
package history

import (
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// An ID is a git object id.
type ID = git.ID

// A Repo answers questions about one repository, and remembers those answers that
// cannot change. It is not safe for concurrent use.
type Repo struct {
	// Owns reports whether a key is the user's own. It may be nil.
	Owns func(notes.Key) bool

	git     *git.Repo
	reviews *notes.Store

	rules    map[[3]ID]loaded // by the ids of their files
	owners   map[ownersKey]loaded
	rulesAt  map[ID]loaded // by the id of a commit or tree that holds them
	trees    map[ID]ID     // by commit
	ancestry map[[2]ID]bool
	hadTrees map[[2]ID]bool // by commit and tree
	listings map[[2]ID][]git.Commit
	diffs    map[[2]ID][]git.Change
	merges   map[git.ThreeWay]git.Merged
	joins    map[joinKey]git.Merged

	undiffed   []git.Commit // listed commits, whose diffs are likely to be asked for
	singleAsks int          // diffs asked for one at a time since they were listed

	memo
}

// New reads a repository that the caller keeps open, and its review records.
func New(repo *git.Repo, reviews *notes.Store) *Repo {
	return &Repo{
		git: repo, reviews: reviews,
		rules: map[[3]ID]loaded{}, owners: map[ownersKey]loaded{}, rulesAt: map[ID]loaded{}, trees: map[ID]ID{},
		ancestry: map[[2]ID]bool{}, hadTrees: map[[2]ID]bool{}, listings: map[[2]ID][]git.Commit{},
		diffs: map[[2]ID][]git.Change{}, merges: map[git.ThreeWay]git.Merged{}, joins: map[joinKey]git.Merged{},
	}
}

// Git returns the repository itself.
func (r *Repo) Git() *git.Repo { return r.git }

// Reviews is the store that approvals are read from.
func (r *Repo) Reviews() *notes.Store { return r.reviews }

func (r *Repo) remember(commits []git.Commit) {
	for _, c := range commits {
		if c.ID != "" {
			r.trees[c.ID] = c.Tree
		}
	}
	r.undiffed, r.singleAsks = commits, 0
}

// Commits lists what tip holds, less what not holds and what is older than since.
func (r *Repo) Commits(tip, not ID, since int64) ([]git.Commit, error) {
	commits, ok := r.listings[[2]ID{tip, not}]
	if !ok {
		if commits, ok = r.narrowed(tip, not); !ok {
			var err error
			if commits, err = r.git.Commits([]ID{tip}, []ID{not}); err != nil {
				return nil, err
			}
		}
		r.listings[[2]ID{tip, not}] = commits
		r.remember(commits)
	}
	if since != 0 {
		commits = slices.DeleteFunc(slices.Clone(commits), func(c git.Commit) bool { return c.Committed < since })
		r.undiffed = commits
	}
	return commits, nil
}

// narrowed answers from a longer listing of the same tip. The approvals of one
// branch name many tips of its target, and git need be asked only about the oldest.
func (r *Repo) narrowed(tip, not ID) ([]git.Commit, bool) {
	for key, commits := range r.listings {
		if key[0] != tip || !slices.ContainsFunc(commits, func(c git.Commit) bool { return c.ID == not }) {
			continue
		}
		held := map[ID]bool{not: true}
		for _, c := range slices.Backward(commits) {
			for _, parent := range c.Parents {
				held[parent] = held[parent] || held[c.ID]
			}
		}
		// The longer listing leaves out what key[1] holds, which is right only if not holds it too.
		if key[1] == "" || held[key[1]] {
			return slices.DeleteFunc(slices.Clone(commits), func(c git.Commit) bool { return held[c.ID] }), true
		}
	}
	return nil, false
}

// HasHad reports whether a commit, or one of its ancestors, has the tree. That is nearly always a recent one, so those come first.
func (r *Repo) HasHad(commit, tree ID) (bool, error) {
	if had, known := r.hadTrees[[2]ID{commit, tree}]; known {
		return had, nil
	}
	for count := 256; ; count *= 32 {
		trees, err := r.git.NewestTrees(commit, count)
		if err != nil {
			return false, err
		}
		if had := slices.Contains(trees, tree); had || len(trees) < count {
			r.hadTrees[[2]ID{commit, tree}] = had
			return had, nil
		}
	}
}

// Start drops the commits that others among them hold, and returns the tree that
// the rest make together.
func (r *Repo) Start(commits ...ID) (bases []ID, tree ID, err error) {
	if bases = commits; len(commits) > 1 {
		if bases, err = r.git.Independent(commits); err != nil {
			return nil, "", err
		}
		slices.Sort(bases)
	}
	switch {
	case len(bases) > 1:
		merged, err := r.Join(git.Join{Parents: bases})
		return bases, merged.Tree, err
	case len(bases) == 0 || bases[0] == "":
		return nil, r.git.EmptyTree, nil
	}
	tree, known := r.trees[bases[0]]
	if !known {
		if tree, err = r.git.Resolve(string(bases[0]) + "^{commit}^{tree}"); tree != "" {
			r.trees[bases[0]] = tree
		}
	}
	return bases, tree, err
}

// Diff lists the files that differ between two trees.
func (r *Repo) Diff(from, to ID) ([]git.Change, error) {
	if changes, ok := r.diffs[[2]ID{from, to}]; ok || from == to {
		return changes, nil
	}
	if r.singleAsks++; r.singleAsks == manyCommits {
		if err := r.diffListed(); err != nil {
			return nil, err
		}
	}
	changes, err := r.git.Diff(from, to)
	if err == nil {
		r.diffs[[2]ID{from, to}] = changes
	}
	return changes, err
}

func (r *Repo) diffListed() error {
	var pairs [][2]ID
	for _, c := range r.undiffed {
		for _, parent := range c.Parents[:min(1, len(c.Parents))] {
			pair := [2]ID{r.trees[parent], c.Tree}
			if _, known := r.diffs[pair]; !known && pair[0] != "" {
				pairs = append(pairs, pair)
			}
		}
	}
	r.undiffed = nil
	diffs, err := r.git.Diffs(pairs)
	for i, changes := range diffs {
		r.diffs[pairs[i]] = changes
	}
	return err
}

// Version returns a file's version in a tree.
func (r *Repo) Version(tree ID, path string) (git.Version, error) { return r.git.VersionAt(tree, path) }

// HasTree reports whether a tree is at hand.
func (r *Repo) HasTree(id ID) (bool, error) {
	o, err := r.git.Stat(string(id))
	return o.Type == "tree", err
}
