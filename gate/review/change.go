// Package review is what a reviewer does: select a change, read what is new in it,
// and draft the record to sign.
package review

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
)

// An ID is a git object id.
type ID = git.ID

// A Desk serves the reviewers of one repository.
type Desk struct {
	history *history.Repo
	repo    *git.Repo
}

// NewDesk reads what the history does.
func NewDesk(h *history.Repo) *Desk { return &Desk{h, h.Git()} }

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
	// Whole is the range of the branch, where a branch's name took its last commit alone.
	Whole string `json:"whole_branch,omitempty"`
	Pull  *Pull  `json:"pull,omitempty"`

	target  ID
	onto    string // the revision that names the target, if one does
	commits []git.Commit
}

// Empty reports whether there is nothing to review.
func (c Change) Empty() bool {
	return len(c.commits) == 0 || (len(c.commits) == 1 && c.Base == c.Tree && !c.Resolution)
}

// Committed lists the change's commits, parents first.
func (c Change) Committed() []git.Commit {
	return slices.DeleteFunc(slices.Clone(c.commits), func(c git.Commit) bool { return c.ID == "" })
}

// Commits is Committed, and then the commit that is about to be made, if there is one.
func (c Change) Commits() []git.Commit { return c.commits }

// Target is the commit that the change is compared with.
func (c Change) Target() ID { return c.target }

// Onto is the revision that names the target, and so may name a protected branch.
func (c Change) Onto() string { return c.onto }

// Select finds the change that an argument names: a tree (as a change to HEAD),
// a commit, or a range A..B.
func (d *Desk) Select(name string) (Change, error) {
	if onto, _, isRange := strings.Cut(name, ".."); isRange {
		target, tip, err := d.history.Ends(name)
		if err != nil {
			return Change{}, err
		}
		return d.between(cmp.Or(onto, "HEAD"), target, tip)
	}
	o, err := d.repo.Stat(name)
	if err != nil {
		return Change{}, err
	}
	if o.Type == "tree" {
		c, err := d.Pending(o.ID)
		if err != nil || !c.Empty() || c.target == "" {
			return c, err
		}
		name = "HEAD"
	}
	return d.commit(name)
}

func (d *Desk) commit(name string) (Change, error) {
	id, err := d.history.Commit(name)
	if bad, ok := errors.AsType[*history.RevisionError](err); ok {
		bad.Want = "a tree, a commit or a range A..B"
	}
	if err != nil {
		return Change{}, err
	}
	parent, err := d.repo.Resolve(string(id) + "^")
	if err != nil {
		return Change{}, err
	}
	c, err := d.Between(parent, id)
	if err != nil {
		return c, err
	}
	c.Source, c.Name = FromCommit, id.Short()
	if c.Whole, err = d.wholeBranch(name, c); err != nil {
		return c, err
	}
	err = d.narrowToResolution(&c)
	return c, err
}

// wholeBranch returns the range of the branch that a name stands for, if that has
// more to land than its last commit.
func (d *Desk) wholeBranch(name string, last Change) (string, error) {
	if isBranch, err := d.history.IsBranch(name); err != nil || !isBranch || last.target == "" {
		return "", err
	}
	to, err := d.history.Default(last.Tip)
	if err != nil || to.Tip == "" {
		return "", err
	}
	if landed, err := d.repo.IsAncestor(last.target, to.Tip); landed || err != nil {
		return "", err
	}
	return text.Shell(to.Short() + ".." + name), nil
}

// Between returns what tip adds to target, starting at their merge base.
func (d *Desk) Between(target, tip ID) (Change, error) { return d.between(string(target), target, tip) }

func (d *Desk) between(onto string, target, tip ID) (Change, error) {
	c := Change{Source: FromRange, Name: cmp.Or(target, d.repo.EmptyTree).Short() + ".." + tip.Short(), Tip: tip, target: target, onto: onto}
	var err error
	if c.commits, err = d.history.Added([]ID{tip}, []ID{target}); err != nil || len(c.commits) == 0 {
		return c, err
	}
	c.Tree = c.commits[len(c.commits)-1].Tree
	if _, c.Base, err = d.history.Start(verify.Bases(c.commits)...); err != nil {
		return c, err
	}
	to, err := d.Destination(c)
	if err == nil && !to.IsDefault && to.Tip != "" && onto != string(target) {
		// An id would not say which branch is meant.
		c.Name = text.Shell(onto + ".." + tip.Short())
	}
	return c, history.UnlessBroken(err)
}

// Destination returns the protected branch that a review of the change is for: the
// one that its A names, or that HEAD is on, and otherwise the default one.
func (d *Desk) Destination(c Change) (history.Destination, error) {
	if c.target == "" {
		return d.history.Default(cmp.Or(c.Tree, c.Tip))
	}
	to, err := d.history.DestinationOf(c.onto, c.target)
	if to.Name == "" && err == nil {
		return d.history.Default(cmp.Or(c.Tree, c.Tip)) // the change brings the policy
	}
	return to, err
}

// Pending returns the change that committing the tree would make.
func (d *Desk) Pending(tree ID) (Change, error) {
	c := Change{Source: FromTree, Name: tree.Short(), Tree: tree, onto: "HEAD"}
	merging, err := d.repo.MergeHeads()
	if err != nil {
		return c, err
	}
	if c.target, err = d.repo.Resolve("HEAD"); err != nil {
		return c, err
	}
	if _, c.Base, err = d.history.Start(c.target); err != nil {
		return c, err
	}
	next := git.Commit{Tree: tree}
	if c.target != "" {
		next.Parents = append([]ID{c.target}, merging...)
	}
	if len(merging) > 0 {
		if c.commits, err = d.history.Added(merging, []ID{c.target}); err != nil {
			return c, err
		}
	}
	c.commits = append(c.commits, next)
	err = d.narrowToResolution(&c)
	return c, err
}

func (d *Desk) narrowToResolution(c *Change) error {
	parents := c.commits[len(c.commits)-1].Parents
	if len(parents) < 2 {
		return nil
	}
	merged, err := d.history.Join(git.Join{Parents: parents, Attributes: c.target})
	if err == nil && (!merged.Clean || merged.Tree != c.Tree) {
		c.Base, c.Resolution, c.Conflicts = merged.Tree, true, merged.Conflicts
	}
	return err
}

// Landing puts a change to the verifier. Its rules are those of what it lands on, or
// the default branch's, or its own where it is the one that adds them.
func (d *Desk) Landing(stage policy.Stage, c Change) (history.Landing, error) {
	source, err := d.history.PolicySource(c.target)
	if err != nil {
		return history.Landing{}, err
	}
	to, err := d.Destination(c)
	return history.Landing{Stage: stage, Source: cmp.Or(source, c.Tree, c.Tip), Onto: to, Target: c.target, Commits: c.commits}, history.UnlessBroken(err)
}

// RulesFor returns the rules that judge a change.
func (d *Desk) RulesFor(c Change) (policy.Rules, error) {
	source, err := d.history.PolicySource(c.target)
	if err != nil {
		return policy.Rules{}, err
	}
	rules, err := d.history.RulesOf(history.Landing{Source: cmp.Or(source, c.Tree, c.Tip), Commits: c.commits})
	if err != nil {
		return policy.Rules{}, err
	}
	return *rules, nil
}

// verifier is for questions other than the verdict, in which the user has a say. With it
// comes the span that a review of the change vouches for.
func (d *Desk) verifier(stage policy.Stage, c Change) (*verify.Verifier, verify.Span, error) {
	l, err := d.Landing(stage, c)
	if err != nil {
		return nil, verify.Span{}, err
	}
	l.UserCounts = true
	v, err := d.history.Verifier(l)
	if err != nil {
		return nil, verify.Span{}, err
	}
	if c.Resolution {
		s, err := v.Own(v.Whole().Last())
		return v, s, err
	}
	return v, v.Whole(), nil
}
