package gate

import (
	"slices"

	"rein/gate/history"
	"rein/internal/git"
)

// Range judges what tip adds to target. With no target it judges all of tip's history.
// What has landed on a protected branch is judged as it landed, and the rest by
// target's rules.
func (g *Gate) Range(stage Stage, target, tip ID) (Verdict, error) {
	return g.RangeOnto(stage, string(target), target, tip)
}

// RangeOnto is Range, given the revision that names the target. That may name the
// protected branch which the commits are for.
func (g *Gate) RangeOnto(stage Stage, revision string, target, tip ID) (Verdict, error) {
	onto, err := g.destination(revision, target, tip)
	if err != nil {
		return Verdict{}, err
	}
	return g.rangeFor(stage, onto, target, tip)
}

func (g *Gate) rangeFor(stage Stage, onto history.Destination, target, tip ID) (Verdict, error) {
	l := history.Landing{Stage: stage, Source: target, Onto: onto, Target: target}
	if stage != AtMerge || target == onto.Tip {
		return g.propose(l, tip, target)
	}
	landed, err := g.landedPart(onto, target, tip)
	if err != nil {
		return Verdict{}, err
	}
	if landed == nil {
		return g.propose(l, tip, target)
	}
	v, err := g.verdictOnPast(*landed)
	if err != nil || landed.isAll {
		return v, err
	}
	l.Source, l.Target = onto.Tip, onto.Tip
	rest, err := g.propose(l, tip, onto.Tip)
	return v.Checked().Then(rest), err
}

// destination returns the branch that a revision names, or else the one that has
// the tip, or else the default one.
func (g *Gate) destination(revision string, target, tip ID) (history.Destination, error) {
	onto, err := g.history.DestinationOf(revision, target)
	if onto.Name == "" && err == nil {
		onto, err = g.history.Default(tip)
	}
	if err = history.UnlessBroken(err); err != nil || onto.IsNamed {
		return onto, err
	}
	holder, err := g.history.Holder(tip)
	if holder.Name != "" {
		onto = holder
	}
	return onto, err
}

// A selection is the commits of a range that a protected branch has taken.
type selection struct {
	onto        history.Destination
	target, tip ID
	wanted      func(ID) bool
	isAll       bool // the range has no other commits
	isUnshared  bool // the commits bring their policy, which the target has never had
	isOnBranch  bool // the branch is known to hold the target
}

// landedPart returns nil where the range is no part of the branch's history under a policy.
func (g *Gate) landedPart(onto history.Destination, target, tip ID) (*selection, error) {
	if governed, err := g.isGoverned(onto, tip); err != nil || !governed {
		return nil, err
	}
	s := &selection{onto: onto, target: target, tip: tip, wanted: func(ID) bool { return true }}
	if target == "" && tip == onto.Tip {
		s.isAll = true
		return s, nil
	}
	commits, err := g.added(tip, []ID{target})
	if err != nil {
		return nil, err
	}
	var unlanded []git.Commit
	if tip != onto.Tip {
		if unlanded, err = g.history.Added([]ID{tip}, []ID{onto.Tip}); err != nil {
			return nil, err
		}
	}
	if len(unlanded) == len(commits) {
		return nil, nil
	}
	s.wanted, s.isAll, s.isOnBranch = isAmong(commits), len(unlanded) == 0, true
	if target == "" || (s.isAll && slices.Contains(commits[0].Parents, target)) {
		return s, nil
	}
	if held, err := g.history.Holds(onto.Tip, target); err != nil || !held {
		return nil, err
	}
	return s, nil
}

// isGoverned reports whether a branch has a policy, is lent one, or had one when it took the commit.
func (g *Gate) isGoverned(onto history.Destination, commit ID) (bool, error) {
	if has, err := g.history.HasPolicy(onto.Tip); has || err != nil {
		return has, err
	}
	if lender, err := g.Lender(onto.Branch); lender != "" || err != nil {
		return err == nil, err
	}
	if has, err := g.history.HasPolicy(commit); !has || err != nil {
		return false, err
	}
	return g.history.Holds(onto.Tip, commit)
}

func isAmong(commits []git.Commit) func(ID) bool {
	ids := make(map[ID]bool, len(commits))
	for _, c := range commits {
		ids[c.ID] = true
	}
	return func(id ID) bool { return ids[id] }
}
