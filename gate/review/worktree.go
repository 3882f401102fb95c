package review

import (
	"cmp"
	"errors"

	"rein/gate/history"
	"rein/gate/problem"
	"rein/internal/git"
)

// Uncommitted returns the staged change or, if nothing is staged, what
// `git commit -a` would take. With all it is the whole work tree, untracked
// files included.
func (d *Desk) Uncommitted(status git.Status, all bool) (Change, error) {
	if len(status.Unmerged) > 0 {
		return Change{}, git.ErrUnmerged
	}
	var untracked []string
	var tree ID
	var err error
	if all && len(status.Untracked) > 0 {
		if untracked, err = d.repo.Untracked(nil, status.Untracked...); err != nil {
			return Change{}, err
		}
		status.Untracked = nil
	}
	source := Staged
	if len(status.Unstaged)+len(untracked) > 0 && (all || len(status.Staged) == 0) {
		source = Unstaged
		tree, err = d.repo.WorkTreeOf(status, untracked)
	} else {
		tree, err = d.repo.StagedTreeOf(status)
	}
	if err != nil {
		return Change{}, err
	}
	c, err := d.Pending(tree)
	c.Source, c.LeftOut = source, status.Untracked
	return c, err
}

// Branch returns what HEAD adds to the protected branch.
func (d *Desk) Branch() (Change, error) {
	head, err := d.repo.Resolve("HEAD")
	if err != nil || head == "" {
		return Change{Source: FromRange}, err
	}
	name, target, err := d.history.Upstream()
	if err == nil && name == "" {
		err = history.ErrNoPolicy
	}
	if err != nil {
		return Change{}, err
	}
	if target == "" {
		// With nowhere to push, what is on the protected branch has landed.
		if names, err := d.repo.Remotes(); err != nil || len(names) == 0 {
			return Change{Source: FromRange, Tip: head, target: head}, err
		}
	}
	return d.Since(name, target, head)
}

// Since returns what head adds to a protected branch that is at target. With no
// target, that is all of head's history under the policy.
func (d *Desk) Since(name string, target, head git.ID) (Change, error) {
	if rules, err := d.history.Rules(target); rules == nil && err == nil {
		// The policy has not landed yet, and what came before it is exempt.
		adoption, err := d.history.Adoption(head, target)
		if err != nil {
			return Change{}, err
		}
		if len(adoption.Before) == 1 {
			target = adoption.Before[0]
		}
	}
	return d.between(name, target, head)
}

// Default returns the change that a review command takes with no argument: the
// uncommitted one, or else the branch.
func (d *Desk) Default(all bool) (Change, error) {
	asked := d.repo.StartStatus()
	d.Warm()
	status, err := asked()
	if err != nil {
		return Change{}, err
	}
	c, err := d.Uncommitted(status, all)
	if err != nil || !c.Empty() {
		return c, err
	}
	if c, err = d.Branch(); errors.Is(err, history.ErrNoPolicy) {
		c, err = d.branchWithoutHome()
	}
	c.LeftOut = status.Untracked
	return c, err
}

// branchWithoutHome is Branch where no protected branch at hand has a policy: HEAD
// may be about to bring it one, or the clone may have fetched a single branch.
func (d *Desk) branchWithoutHome() (Change, error) {
	head, err := d.repo.Resolve("HEAD")
	if err != nil {
		return Change{}, err
	}
	rules, err := d.history.Rules(head)
	if rules == nil || err != nil {
		return Change{}, cmp.Or(err, history.ErrNoPolicy)
	}
	target, err := d.history.UnprotectedStart()
	if err != nil {
		return Change{}, err
	}
	if target != "" {
		return d.Between(target, head)
	}
	return Change{}, &problem.Problem{Code: problem.CommitUnknown, Summary: "this clone has no protected branch to compare with",
		Fixes: []problem.Fix{{Label: "fetch every branch", Command: "git remote set-branches origin '*' && git fetch origin"}}}
}

// Start returns the tree from which a merge will measure the work that builds on
// a commit: where it leaves the protected branch. Where that is unknown, or the
// commit is on that branch, it is the commit's own tree.
func (d *Desk) Start(commit ID) (ID, error) {
	_, target, err := d.history.Upstream()
	if err != nil || commit == "" {
		return d.repo.EmptyTree, err
	}
	if target == "" {
		if target, err = d.history.UnprotectedStart(); err != nil {
			return "", err
		}
	}
	if target != "" {
		if c, err := d.Between(target, commit); err != nil || len(c.commits) > 0 {
			return c.Base, err
		}
	}
	return d.repo.TreeOf(commit)
}

// Warm loads what any question about a commit will need, for a caller who is
// waiting for git anyway. Errors show when the question is asked.
func (d *Desk) Warm() {
	_, _ = d.history.Rules("HEAD")
	_, _ = d.history.Reviews().HasObjections()
}
