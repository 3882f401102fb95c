package history

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A Landing is a verify.Landing whose rules are yet to be read.
type Landing struct {
	Stage   policy.Stage
	Kind    verify.Kind
	Source  ID // the commit or tree that holds the rules
	Onto    Destination
	Target  ID
	Commits []git.Commit
	Effort  verify.Effort
	// UserCounts lets the user's own key count at a merge, as it does at a commit.
	UserCounts bool
}

// IsOwn reports whether a key is the user's.
func (r *Repo) IsOwn(key notes.Key) bool { return r.Owns != nil && r.Owns(key) }

// RulesOf returns the rules that judge a landing. A broken policy must not land, and
// one that did passes nothing but its own repair.
func (r *Repo) RulesOf(l Landing) (*policy.Rules, error) {
	rules, fault := r.Rules(l.Source)
	if rules == nil && fault == nil {
		return nil, ErrNoPolicy
	}
	if rules == nil || len(l.Commits) == 0 {
		return rules, fault
	}
	if l.Kind == verify.Past {
		return rules, nil
	}
	tree := l.Commits[len(l.Commits)-1].Tree
	if _, err := r.Rules(tree); err != nil || fault == nil {
		return rules, err
	}
	_, base, err := r.Start(verify.Bases(l.Commits)...)
	if err != nil {
		return nil, err
	}
	files, err := r.Diff(base, tree)
	if err == nil && (len(files) == 0 || slices.ContainsFunc(files, func(f git.Change) bool { return !rules.IsOwnFile(f.Path) })) {
		err = fault
	}
	return rules, err
}

// Verifier prepares to judge a landing that has commits.
func (r *Repo) Verifier(l Landing) (*verify.Verifier, error) {
	r.memo = newMemo(l)
	r.remember(l.Commits)
	rules, err := r.RulesOf(l)
	if err == nil && len(l.Commits) > 1 {
		err = r.preload(l.Commits)
	}
	if err != nil {
		return nil, err
	}
	question := verify.Landing{Stage: l.Stage, Kind: l.Kind, Commits: l.Commits, Branch: l.Onto.Name, Tip: l.Onto.Tip,
		Target: l.Target, Rules: rules, Attributes: l.Source, Effort: l.Effort}
	if l.Stage == policy.AtCommit || l.UserCounts {
		question.IsOwn = r.IsOwn
	} else {
		question.Tip = l.Target
	}
	return verify.New(r, question)
}

// manyCommits is where one exchange for all the diffs beats asking for each.
const manyCommits = 32

// preload reads, in batches and side by side, what the verifier is sure to ask about each commit.
func (r *Repo) preload(commits []git.Commit) error {
	// A first merge restarts git's readers, so the merges come before the rest.
	if err := r.JoinAll(commits); err != nil {
		return err
	}
	trees := make([]ID, len(commits))
	for i, c := range commits {
		trees[i] = c.Tree
	}
	var work errgroup.Group
	work.Go(func() error { _, err := r.reviews.Peek(trees...); return err })
	if len(commits) >= manyCommits {
		work.Go(r.diffListed)
	}
	return work.Wait()
}
