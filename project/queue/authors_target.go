package queue

import (
	"cmp"
	"slices"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// authorsTarget returns the protected branch that an author's last approval of the branch names, if that holds its base.
// Where several hold it, as when one has just been cut from another, only the author's clone knows which is meant.
func (s *survey) authorsTarget(b *branch, g *graph, approvals map[gate.ID][]*notes.Entry) (*target, error) {
	if isProtected := g.holders[g.index[b.tip().ID]] != nil; isProtected {
		return nil, nil
	}
	var own []*notes.Entry
	for _, c := range b.commits {
		for _, e := range approvals[c.Tree] {
			if s.isByAuthor(b, e) && b.hasTree(e.Base) && verify.IsGood(e) {
				own = append(own, e)
			}
		}
	}
	if len(own) == 0 {
		return nil, nil
	}
	last := slices.MaxFunc(own, func(x, y *notes.Entry) int { return x.Time.Compare(y.Time) })
	name := cmp.Or(last.StartedFrom, last.Branch)
	i := slices.IndexFunc(g.targets, func(t *target) bool { return t.branchName() == name })
	if i < 0 || g.targets[i] == g.targetOf(b) {
		return nil, nil
	}
	if holds, err := s.history.Holds(g.targets[i].ref.ID, b.base.ID); err != nil || !holds {
		return nil, err
	}
	return g.targets[i], nil
}

func (s *survey) isByAuthor(b *branch, e *notes.Entry) bool {
	signer := s.home.Rules.Reviewer(e)
	return signer != nil && slices.ContainsFunc(b.commits, func(c git.Commit) bool { return s.home.Rules.Uses(signer, "", c.Author) })
}

func (b *branch) hasTree(tree gate.ID) bool {
	return tree == b.base.Tree || slices.ContainsFunc(b.commits, func(c git.Commit) bool { return c.Tree == tree })
}

// approvalsByTree returns the approvals on the trees of the branches' commits, their signatures unchecked.
func (s *survey) approvalsByTree(branches []*branch) (map[gate.ID][]*notes.Entry, error) {
	var trees []gate.ID
	for _, b := range branches {
		for _, c := range b.commits {
			trees = append(trees, c.Tree)
		}
	}
	trees = sortedSet(trees)
	found, err := s.Gate.Reviews().Peek(trees...)
	approvals := map[gate.ID][]*notes.Entry{}
	for i, entries := range found {
		for _, e := range entries {
			if e.Kind == notes.Approve && !e.Late {
				approvals[trees[i]] = append(approvals[trees[i]], e)
			}
		}
	}
	return approvals, err
}
