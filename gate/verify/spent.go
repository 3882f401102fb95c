package verify

import (
	"maps"
	"slices"

	"rein/gate/policy"
	"rein/notes"
)

const year = 366 * 24 * 60 * 60

// isLate reports whether the reviewer knew that a commit had landed.
func (v *Verifier) isLate(e *notes.Entry, n *node) (bool, error) {
	isElsewhere := v.Kind == Proposed && e.Branch != v.Branch
	if v.Stage != policy.AtMerge || v.Kind == Created || e.Tip == "" || isElsewhere {
		return false, nil
	}
	if v.byID[e.Tip] != nil {
		return v.holds(e.Tip, n), nil
	}
	if v.Kind == Proposed || e.Tip == v.Target {
		return e.Late, nil
	}
	if tree, err := v.treeOf(e.Tip); err != nil || tree == "" {
		return e.Late, err
	}
	unknown, err := v.history.Commits(n.ID, e.Tip, 0)
	return len(unknown) == 0, err
}

// isTooLate lets a late approval count, where any does, only if all of its span had landed.
// A span that was landed in part is not one landing.
func (v *Verifier) isTooLate(edge Edge) (bool, error) {
	if edge.Kind == notes.Override && edge.Late {
		return true, nil // not even a tag may start on it
	}
	late, err := v.isLate(edge.Entry, edge.Span.first())
	if err != nil || !late || !v.lateCounts {
		return late, err
	}
	wholly, err := v.isLate(edge.Entry, edge.Span.last())
	return !wholly, err
}

// isUsedUp reports whether the branch has taken the change since the reviewer looked,
// and lost it again. It goes by content, so it does not matter which approval let
// the change land, whether any did, or how much else landed with it.
func (v *Verifier) isUsedUp(edge Edge) (bool, error) {
	if v.Stage == policy.AtCommit && v.tip().ID != "" {
		return false, nil // commits may be shared, so that a colleague can approve them again
	}
	if edge.Late && v.Kind != Created {
		// It was given for a landing that had happened, and serves no later one.
		if landed, err := v.holdsCommit(v.Target, edge.Tip); err != nil || landed {
			return landed, err
		}
	}
	nothingHasLanded := edge.Tip != "" && (edge.Tip == v.Target || edge.Tip == v.Tip)
	if v.Target == "" || nothingHasLanded {
		return false, nil
	}
	tree, err := v.treeOf(edge.Tip)
	if err != nil {
		return false, err
	}
	if edge.Tip == "" || tree == "" {
		return v.isUsedUpByDate(edge)
	}
	since, err := v.landedSince(edge.Tip)
	if err != nil {
		return false, err
	}
	landed, err := v.compare(since, edge)
	made := landed.done(forwards)
	if err != nil || len(made) == 0 || landed.isMost(made) || landed.bringsBack(made) {
		return err == nil && len(made) > 0, err
	}
	// The revert may be among the commits that are landing.
	var before []Commit
	for _, n := range v.nodes[:edge.Span.first().order] {
		if target := v.byID[v.Target]; target == nil || n.order > target.order {
			before = append(before, n.Commit)
		}
	}
	landing, err := v.compare(before, edge)
	return landing.bringsBack(made), err
}

// isRevertedThere reports whether the other branch, for which an approval was given, has
// reverted its change, in commits that do not land along with it.
func (v *Verifier) isRevertedThere(edge Edge) (bool, error) {
	_, tip, err := v.history.Branch(edge.Branch)
	if err != nil || tip == "" {
		return false, err
	}
	known := edge.Tip
	if v.byID[known] != nil || v.byID[tip] != nil {
		known = v.tip().ID
	}
	if tree, err := v.treeOf(known); err != nil || tree == "" {
		return false, err
	}
	since, err := v.history.Commits(tip, known, 0)
	if err != nil {
		return false, err
	}
	since = slices.DeleteFunc(slices.Clone(since), func(c Commit) bool { return v.byID[c.ID] != nil })
	edge.Applied = nil // only what is left in the span's result matters
	there, err := v.compare(since, edge)
	return there.isRevert(), err
}

// landedSince lists what the target holds and a tip does not.
func (v *Verifier) landedSince(tip ID) ([]Commit, error) {
	target, known := v.byID[v.Target], v.byID[tip]
	switch {
	case target != nil && known != nil:
		var commits []Commit
		for _, n := range v.branch(target, []ID{tip}).members {
			commits = append(commits, n.Commit)
		}
		return commits, nil
	case known != nil && len(v.nodes[0].Parents) > 0:
		// The tip is among the commits that are landing. One listing, from where
		// they start, then serves all their approvals.
		tip = v.nodes[0].Parents[0]
	}
	return v.history.Commits(v.Target, tip, 0)
}

// isUsedUpByDate serves for a record that names no tip that is here, as none of format 1
// does. A commit can be older than its approval, so the sign is that the change was
// undone after the approval, and made at some time.
func (v *Verifier) isUsedUpByDate(edge Edge) (bool, error) {
	later, err := v.landedAfter(edge.Time.Unix())
	if err != nil {
		return false, err
	}
	var unknown []Commit
	for _, c := range later {
		if known, err := v.wasReviewedBefore(c, edge.Entry); err != nil {
			return false, err
		} else if !known {
			unknown = append(unknown, c)
		}
	}
	after, err := v.compare(unknown, edge)
	undone := after.done(backwards)
	if err != nil || (!after.isMost(undone) && !after.bringsBack(undone)) {
		return false, err
	}
	all, err := v.landedAfter(edge.Time.Unix() - year)
	if err != nil {
		return false, err
	}
	ever, err := v.compare(all, edge)
	made := ever.done(forwards)
	return (after.isMost(undone) && ever.isMost(made)) || after.bringsBack(made), err
}

func (v *Verifier) landedAfter(since int64) ([]Commit, error) {
	if v.Kind != Past {
		return v.history.Commits(v.Target, "", since)
	}
	first := len(v.earlier)
	for first > 0 && v.earlier[first-1].Committed >= since {
		first--
	}
	var commits []Commit
	for _, c := range (Span{steps: v.earlier[first:]}).Commits() {
		commits = append(commits, *c)
	}
	return commits, nil
}

// wasReviewedBefore orders a commit and a record of the same second, by the finer
// time of the commit's own approval.
func (v *Verifier) wasReviewedBefore(c Commit, e *notes.Entry) (bool, error) {
	if c.Committed != e.Time.Unix() || len(c.Parents) == 0 {
		return false, nil
	}
	base, err := v.treeOf(c.Parents[0])
	if err != nil {
		return false, err
	}
	entries, err := v.history.Note(c.Tree)
	return slices.ContainsFunc(entries, func(own *notes.Entry) bool {
		return own.Base == base && own.Time.Before(e.Time) && v.HasSay(own) && IsGood(own)
	}), err
}

func (v *Verifier) compare(commits []Commit, edge Edge) (comparison, error) {
	if len(commits) == 0 {
		return comparison{}, nil
	}
	applied := edge.Applied
	if applied == nil {
		var err error
		if applied, err = v.history.Diff(edge.Span.From, edge.Span.To); err != nil {
			return comparison{}, err
		}
	}
	changes, err := v.changesTo(commits, edge.Files, applied)
	if err != nil || len(changes) == 0 {
		return comparison{}, err
	}
	held, err := v.heldBeside(&edge, applied)
	if err != nil {
		return comparison{}, err
	}
	lands, err := v.landingEffect(edge, applied)
	if err != nil {
		return comparison{}, err
	}
	maps.DeleteFunc(lands, func(i item, way direction) bool { return held[i] == way })
	c := comparison{lands: lands}
	for _, files := range changes {
		made, _, err := v.effectOf(files, edge.Span)
		if err != nil {
			return comparison{}, err
		}
		c.commits = append(c.commits, made)
	}
	return c, nil
}

// heldBeside returns what the span's targets have done to the edge's files since it left
// them, which will not land again. It notes in the span which of the files they have moved.
func (v *Verifier) heldBeside(edge *Edge, applied []File) (effect, error) {
	var changed []File
	for _, other := range edge.Span.beside {
		files, err := v.history.Diff(other.Base, other.Tree)
		if err != nil {
			return nil, err
		}
		ours := onPaths(files, edge.Files, applied)
		changed = append(changed, ours...)
		if gone := pathsWhere(ours, isDeleted); len(gone) > 0 {
			added := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !isAdded(f) })
			edge.Span.moves = append(slices.Clip(edge.Span.moves), move{from: gone, to: Paths(added)})
			changed = append(changed, added...)
		}
	}
	held, _, err := v.effectOf(changed, edge.Span)
	return held, err
}

// landingEffect is the part of what lands that is the edge's own doing.
func (v *Verifier) landingEffect(edge Edge, applied []File) (effect, error) {
	lands, atHand, err := v.effectOf(applied, edge.Span)
	if err != nil {
		return nil, err
	}
	if edge.Applied != nil && !atHand {
		// A squash leaves its inner versions behind. What lands of these files is here.
		landed, err := v.history.Diff(edge.Span.From, edge.Span.To)
		if err != nil {
			return nil, err
		}
		lands, _, err = v.effectOf(onPaths(landed, applied), edge.Span)
		return lands, err
	}
	approved, atHand, err := v.effectOf(edge.Files, edge.Span)
	if atHand && edge.Applied == nil {
		maps.DeleteFunc(lands, func(i item, way direction) bool { return approved[i] != way })
	}
	return lands, err
}

// changesTo returns, for each commit that changes any path of the lists, its own
// changes to those paths.
func (v *Verifier) changesTo(commits []Commit, lists ...[]File) ([][]File, error) {
	var touching []Commit
	for _, c := range commits {
		if differs, err := v.differsFromEachParent(c, lists); err != nil {
			return nil, err
		} else if differs {
			touching = append(touching, c)
		}
	}
	if err := v.history.JoinAll(touching); err != nil {
		return nil, err
	}
	var changes [][]File
	for _, c := range touching {
		own, err := v.Own(&c)
		if err != nil {
			return nil, err
		}
		files, err := v.history.Diff(own.From, own.To)
		if err != nil {
			return nil, err
		}
		if files = onPaths(files, lists...); len(files) > 0 {
			changes = append(changes, files)
		}
	}
	return changes, nil
}

// differsFromEachParent is false for a merge that takes these files from one parent, and so need not be made again.
func (v *Verifier) differsFromEachParent(c Commit, lists [][]File) (bool, error) {
	for _, parent := range c.Parents {
		before, err := v.treeOf(parent)
		if err != nil {
			return false, err
		}
		if files, err := v.history.Diff(before, c.Tree); err != nil || len(onPaths(files, lists...)) == 0 {
			return false, err
		}
	}
	return true, nil
}
