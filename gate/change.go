package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/internal/git"
)

// A Source says where a Change was taken from.
type Source string

// The sources of a change. The first three are not committed yet.
const (
	Staged     Source = "staged"
	Unstaged   Source = "unstaged"
	FromTree   Source = "tree"
	FromCommit Source = "commit"
	FromRange  Source = "range"
)

// A Change is what a review is about: the step from one tree to another.
type Change struct {
	Source Source `json:"source"`
	// Name is the argument that makes a review command take this same change.
	Name string `json:"name"`
	Base ID     `json:"base"`
	Tree ID     `json:"tree"`
	Tip  ID     `json:"commit,omitempty"` // its last commit, if it is committed
	// Resolution is set where Base is a merge's automatic result, so that the
	// change is only what the merge resolves or adds.
	Resolution bool     `json:"resolution,omitempty"`
	Conflicts  []string `json:"conflicts,omitempty"`
	LeftOut    []string `json:"left_out,omitempty"` // untracked files that are no part of it

	target  ID
	commits []git.Commit
}

// Empty reports whether there is nothing to review.
func (c Change) Empty() bool {
	return len(c.commits) == 0 || c.Base == c.Tree && !c.Resolution && len(c.commits) == 1
}

// Committed lists the change's commits, parents first.
func (c Change) Committed() []git.Commit {
	return slices.DeleteFunc(slices.Clone(c.commits), func(c git.Commit) bool { return c.ID == "" })
}

// Select finds the change that an argument names: a tree (as a change to HEAD),
// a commit, or a range A..B.
func (g *Gate) Select(name string) (Change, error) {
	if strings.Contains(name, "..") {
		target, tip, err := g.Ends(name)
		if err != nil {
			return Change{}, err
		}
		return g.Between(target, tip)
	}
	o, err := g.repo.Stat(name)
	if err != nil {
		return Change{}, err
	}
	if o.Type == "tree" {
		c, err := g.Pending(o.ID)
		if err != nil || !c.Empty() || c.target == "" {
			return c, err
		}
		name = "HEAD"
	}
	id, err := g.Commit(name)
	if bad, ok := errors.AsType[*RevisionError](err); ok {
		bad.Want = "a tree, a commit or a range A..B"
	}
	if err != nil {
		return Change{}, err
	}
	parent, err := g.repo.Resolve(string(id) + "^")
	if err != nil {
		return Change{}, err
	}
	c, err := g.Between(parent, id)
	if err != nil {
		return c, err
	}
	c.Source, c.Name = FromCommit, id.Short()
	return c, g.narrowToResolution(&c)
}

// Ends resolves A..B or A...B. A missing end is HEAD, and A is empty where it
// is git's all-zero id or the empty tree.
func (g *Gate) Ends(name string) (target, tip ID, err error) {
	a, b, ok := strings.Cut(name, "..")
	if !ok {
		return "", "", &RevisionError{name, "a range A..B"}
	}
	if tip, err = g.Commit(cmp.Or(strings.TrimPrefix(b, "."), "HEAD")); err != nil {
		return "", "", err
	}
	if looksLikeID(a) && strings.Trim(a, "0") == "" || g.isEmptyTree(a) {
		return "", tip, nil
	}
	target, err = g.Commit(cmp.Or(a, "HEAD"))
	return target, tip, err
}

// Between returns what tip adds to target, starting at their merge base.
func (g *Gate) Between(target, tip ID) (Change, error) {
	c := Change{Source: FromRange, Name: cmp.Or(target, g.repo.EmptyTree).Short() + ".." + tip.Short(), Tip: tip, target: target}
	var err error
	if c.commits, err = g.commits([]ID{tip}, []ID{target}); err != nil || len(c.commits) == 0 {
		return c, err
	}
	f := newFacts(g.repo, g.reviews, c.commits)
	b := f.branch(f.tip(), nil)
	c.Base, c.Tree = f.settle(&b), f.tip().Tree
	return c, f.err
}

// Pending returns the change that committing the tree would make.
func (g *Gate) Pending(tree ID) (Change, error) {
	c := Change{Source: FromTree, Name: tree.Short(), Tree: tree}
	merging, err := g.repo.MergeHeads()
	if err != nil {
		return c, err
	}
	if c.target, err = g.repo.Resolve("HEAD"); err != nil {
		return c, err
	}
	if c.Base, err = g.repo.TreeOf(c.target); err != nil {
		return c, err
	}
	next := git.Commit{Tree: tree}
	if c.target != "" {
		next.Parents = append([]ID{c.target}, merging...)
	}
	if len(merging) > 0 {
		if c.commits, err = g.commits(merging, []ID{c.target}); err != nil {
			return c, err
		}
	}
	c.commits = append(c.commits, next)
	return c, g.narrowToResolution(&c)
}

func (g *Gate) narrowToResolution(c *Change) error {
	parents := c.commits[len(c.commits)-1].Parents
	if len(parents) < 2 {
		return nil
	}
	merged, err := g.repo.MergeCommits(parents...)
	if err == nil && (!merged.Clean || merged.Tree != c.Tree) {
		c.Base, c.Resolution, c.Conflicts = merged.Tree, true, merged.Conflicts
	}
	return err
}

// Uncommitted returns the staged change or, if nothing is staged, what
// `git commit -a` would take. With all it is the whole work tree, untracked
// files included.
func (g *Gate) Uncommitted(status git.Status, all bool) (Change, error) {
	if len(status.Unmerged) > 0 {
		return Change{}, git.ErrUnmerged
	}
	var untracked []string
	var tree ID
	var err error
	if all && len(status.Untracked) > 0 {
		if untracked, err = g.repo.Untracked(nil, status.Untracked...); err != nil {
			return Change{}, err
		}
		status.Untracked = nil
	}
	source := Staged
	if len(status.Unstaged)+len(untracked) > 0 && (all || len(status.Staged) == 0) {
		source = Unstaged
		tree, err = g.repo.WorkTreeOf(status, untracked)
	} else {
		tree, err = g.repo.StagedTreeOf(status)
	}
	if err != nil {
		return Change{}, err
	}
	c, err := g.Pending(tree)
	c.Source, c.LeftOut = source, status.Untracked
	return c, err
}

// Branch returns what HEAD adds to the protected branch.
func (g *Gate) Branch() (Change, error) {
	head, err := g.repo.Resolve("HEAD")
	if err != nil || head == "" {
		return Change{Source: FromRange}, err
	}
	name, target, err := g.Upstream()
	if err == nil && name == "" {
		err = ErrNoPolicy
	}
	if err != nil {
		return Change{}, err
	}
	if target == "" {
		// With nowhere to push, what is on the protected branch has landed.
		if names, err := g.repo.Remotes(); err != nil || len(names) == 0 {
			return Change{Source: FromRange, Tip: head, target: head}, err
		}
	}
	if rules, err := g.RulesAt(target); rules == nil && err == nil {
		// The policy has not landed yet, and what came before it is exempt.
		_, before, err := g.adoption(head, target)
		if err != nil {
			return Change{}, err
		}
		if len(before) == 1 {
			target = before[0]
		}
	}
	return g.Between(target, head)
}

// Default returns the change that a review command takes with no argument: the
// uncommitted one, or else the branch.
func (g *Gate) Default(all bool) (Change, error) {
	asked := g.repo.StartStatus()
	g.Warm()
	status, err := asked()
	if err != nil {
		return Change{}, err
	}
	c, err := g.Uncommitted(status, all)
	if err != nil || !c.Empty() {
		return c, err
	}
	if c, err = g.Branch(); errors.Is(err, ErrNoPolicy) {
		c, err = g.branchWithoutHome()
	}
	c.LeftOut = status.Untracked
	return c, err
}

// Check judges a change at a stage.
func (g *Gate) Check(stage Stage, c Change) (Verdict, error) {
	if own, _ := g.RulesAt(c.target); own == nil && c.Tip != "" && len(c.commits) > 0 {
		v, err := g.Range(stage, c.target, c.Tip)
		if !errors.Is(err, ErrNoPolicy) {
			return v, err
		}
	}
	t, err := g.trialOf(stage, c)
	if err != nil {
		return Verdict{}, err
	}
	v, err := g.decide(t)
	if err != nil || v.Reviewed() || stage != AtCommit || c.Tip != "" || len(c.commits) < 2 {
		return v, err
	}
	return g.checkUnshared(t)
}

// checkUnshared judges a merge without the commits that a remote already has.
func (g *Gate) checkUnshared(t trial) (Verdict, error) {
	refs, err := g.repo.Refs(remotes)
	if err != nil {
		return Verdict{}, err
	}
	merge := t.commits[len(t.commits)-1]
	exempt := []ID{t.target}
	for _, ref := range refs {
		exempt = append(exempt, ref.ID)
	}
	if t.commits, err = g.commits(merge.Parents[1:], exempt); err != nil {
		return Verdict{}, err
	}
	t.commits = append(t.commits, merge)
	return g.decide(t)
}

// trialOf takes the rules of what the change lands on, or the protected
// branch's, or the change's own where it is the one that adds them.
func (g *Gate) trialOf(stage Stage, c Change) (trial, error) {
	source, err := g.policySource(c.target)
	return trial{stage, cmp.Or(source, c.Tree, c.Tip), c.target, c.commits}, err
}

// By returns a pending change as it will be with that author and committer.
func (c Change) By(author, committer string) Change {
	c.commits = slices.Clone(c.commits)
	if last := len(c.commits) - 1; last >= 0 && c.commits[last].ID == "" {
		c.commits[last].Author, c.commits[last].Committer = author, committer
	}
	return c
}

// RulesFor returns the rules that judge a change.
func (g *Gate) RulesFor(c Change) (Rules, error) {
	j, err := g.judgeOf(c)
	if err != nil {
		return Rules{}, err
	}
	return j.Rules, nil
}

// judgeOf is for questions other than the verdict, in which the user has a say.
func (g *Gate) judgeOf(c Change) (*judge, error) {
	t, err := g.trialOf(AtCommit, c)
	if err != nil {
		return nil, err
	}
	return g.judgeFor(t)
}

// spanOfChange is the span that an approval of the change vouches for.
func (j *judge) spanOfChange(c Change) span {
	if c.Resolution {
		return j.spanOf(j.tip())
	}
	b := j.branch(j.tip(), nil)
	j.settle(&b)
	return span{c.Base, c.Tree, b.bases, func() []*node { return j.nodes }}
}

// Preview returns the merge stage's verdict on a pending commit's own work.
func (g *Gate) Preview(c Change) (Verdict, error) {
	t, err := g.trialOf(AtMerge, c)
	if err != nil {
		return Verdict{}, err
	}
	t.commits = t.commits[len(t.commits)-1:]
	return g.decide(t)
}

// Warm loads what any question about a commit will need, for a caller who is
// waiting for git anyway. Errors show when the question is asked.
func (g *Gate) Warm() {
	_, _ = g.RulesAt("HEAD")
	_, _ = g.reviews.HasObjections()
}
