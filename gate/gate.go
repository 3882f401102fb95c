// Package gate decides whether a change may be committed, pushed or merged.
//
// An approval is an edge between two trees, and a change is covered when edges
// that count lead from its first tree to its last. A Gate gathers the facts from a
// repository, asks package verify, and has package explain word the answer. A method
// returns a Verdict when it can tell, and an error when it cannot: never treat an
// error as a pass.
package gate

import (
	"rein/gate/history"
	"rein/gate/review"
	"rein/internal/git"
	"rein/notes"
)

// A Gate judges changes in one repository. It is not safe for concurrent use.
type Gate struct {
	// IsLocal reports whether a key is the user's own, whose records count at the
	// commit stage even if it is not listed. It may be nil.
	IsLocal func(notes.Key) bool

	// The desk selects changes, and drafts the records about them.
	*review.Desk

	history  *history.Repo
	repo     *git.Repo
	reviews  *notes.Store
	evidence *notes.Store
	comments *notes.Store
	owned    bool
	walking  *listing
	observe  observer // may be nil
}

// Open opens the repository that holds dir. Close the gate when done.
func Open(dir string) (*Gate, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return nil, err
	}
	g := New(repo)
	g.owned = true
	return g, nil
}

// New makes a gate for a repository that the caller keeps open.
func New(repo *git.Repo) *Gate {
	g := &Gate{repo: repo, reviews: notes.New(repo, notes.Reviews), evidence: notes.New(repo, notes.Evidence)}
	g.comments = notes.New(repo, notes.Comments)
	g.history = history.New(repo, g.reviews)
	g.history.Owns = g.isLocal
	g.Desk = review.NewDesk(g.history)
	return g
}

// Close releases what Open started.
func (g *Gate) Close() {
	if g.owned {
		g.repo.Close()
	}
}

// Reviews is the store that the gate reads approvals from.
func (g *Gate) Reviews() *notes.Store { return g.reviews }

// Runs is the store that the gate reads evidence from.
func (g *Gate) Runs() *notes.Store { return g.evidence }

// Comments is the store of line comments, which no verdict depends on.
func (g *Gate) Comments() *notes.Store { return g.comments }

func (g *Gate) isLocal(key notes.Key) bool {
	return g.IsLocal != nil && g.IsLocal(key)
}

// RulesAt returns the rules in a commit or tree, or nil if it has no policy.
// With a *ConfigError it returns the defaults in place of what is broken.
func (g *Gate) RulesAt(id ID) (*Rules, error) { return g.history.Rules(id) }

// Current returns the rules for the next commit: HEAD's, or else the protected
// branch's. It returns nil where there are none.
func (g *Gate) Current() (*Rules, error) {
	head, err := g.repo.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	source, err := g.history.PolicySource(head)
	if err != nil {
		return nil, err
	}
	return g.RulesAt(source)
}

// HasRemovedPolicy reports whether a branch has given up its policy since another left it.
func (g *Gate) HasRemovedPolicy(tip, other ID) (bool, error) {
	return g.history.HasRemovedPolicy(tip, other)
}

// Commit resolves a revision. An id that is not here is "cannot tell", since it
// may exist elsewhere; any other unknown name is a *RevisionError.
func (g *Gate) Commit(name string) (ID, error) { return g.history.Commit(name) }

// Tree resolves a tree, or a commit and its tree.
func (g *Gate) Tree(name string) (tree, commit ID, err error) { return g.history.Tree(name) }

// Ends resolves A..B or A...B. A missing end is HEAD, and A is empty where it
// is git's all-zero id or the empty tree.
func (g *Gate) Ends(name string) (target, tip ID, err error) { return g.history.Ends(name) }

// Upstream returns the protected branch that HEAD's work will land on: its name
// and its tip. The tip is empty on a protected branch that no remote has yet.
func (g *Gate) Upstream() (name string, tip ID, err error) { return g.history.Upstream() }

// OtherTarget returns the protected branch that a local branch was started from, unless that is the default one.
func (g *Gate) OtherTarget(branch string) (string, error) {
	home, err := g.history.LocalHome()
	if err != nil || home.Tip == "" {
		return "", err
	}
	tip, err := g.repo.Resolve(history.Heads + branch)
	if err != nil {
		return "", err
	}
	start, err := g.history.StartedFrom(home, tip, branch)
	if start.Name == home.Name {
		return "", err
	}
	return start.Name, err
}

// PolicyChanges lists, oldest first, the commits on a first-parent line that change the policy or its list of people.
func (g *Gate) PolicyChanges(tip ID) ([]git.Commit, error) { return g.history.PolicyChanges(tip, "") }

// A Home is the default branch, whose rules say which branches are protected.
type Home = history.Home

// HomeOn returns a remote's default branch, as it was last fetched. Without a policy there, it returns ErrNoPolicy.
func (g *Gate) HomeOn(remote string) (Home, error) {
	prefix := history.Remotes + remote + "/"
	refs, err := g.repo.Refs(prefix)
	if err != nil {
		return Home{}, err
	}
	home, err := g.history.HomeAmong(refs, prefix)
	if err = history.UnlessBroken(err); err == nil && home.Rules == nil {
		err = ErrNoPolicy
	}
	return home, err
}
