package modeltest

import "slices"

// isRejected asks whether a rejection stands against the landing.
func (t trial) isRejected() answer {
	result := no
	for _, r := range t.reviews {
		if r.kind == rejection {
			result = max(result, min(t.stands(r), t.landsIntact(r)))
		}
	}
	return result
}

// isLink asks whether a review may account for its change. An approval of exactly a rejected change may not.
func (t trial) isLink(r *review) answer {
	if r.isBroken || r.kind == rejection {
		return no
	}
	result := yes
	for _, against := range t.reviews {
		if against.kind != rejection || !against.change.overlaps(r.change) {
			continue
		}
		isSame := min(sure(against.change.equals(r.change)), t.canReplay(against, r.before))
		landsSame := t.old.content.lacks(against.change).equals(t.old.content.lacks(r.change))
		result = min(result, min(t.stands(against), max(isSame, perhaps(landsSame))).not())
	}
	return result
}

// stands asks whether a rejection is a listed person's who has not approved the change since.
func (t trial) stands(rejected *review) answer {
	lifted := no
	for _, r := range t.reviews {
		isOwn := r.by == rejected.by && (r.kind == byHand || r.kind == uncommitted)
		if !isOwn || r.isBroken || r.time < rejected.time || !r.commits.edits().overlaps(rejected.change) {
			continue
		}
		isSame := r.kind == byHand && r.branch == rejected.branch && r.change.equals(rejected.change)
		lifted = max(lifted, maybe, min(sure(isSame), t.canReplay(r, rejected.before)))
	}
	return min(t.hasSay(rejected), lifted.not())
}

func (r *review) mayBeRejection() bool { return r.kind == rejection || r.isBroken }

// concerns reports whether a review is about the commits' edits or, if it is a rejection
// or may have been one, whether one of them leaves its files as it does.
func (r *review) concerns(commits run) bool {
	endsAlike := func(c *commit) bool {
		editsOne := slices.ContainsFunc(c.own, func(e edit) bool { return r.change.editsFile(e.slot) })
		return (r.kind == rejection && editsOne && r.after.agreesOn(r.change, c.content)) || (r.isBroken && r.after == c.content)
	}
	return r.commits.edits().overlaps(commits.edits()) || slices.ContainsFunc(commits, endsAlike)
}

// landsIntact asks whether the landing leaves all the rejected files as the rejected change,
// or its clean replay, does.
func (t trial) landsIntact(r *review) answer {
	if !r.concerns(t.commits) || len(t.tip.content.lacks(r.change)) > 0 {
		return no
	}
	inItsFiles := func(e edit) bool { return r.change.editsFile(e.slot) }
	lands := difference(t.old.content, t.tip.content).where(inItsFiles)
	if !lands.overlaps(r.change) {
		return maybe
	}
	if r.after.agreesOn(r.change, t.tip.content) {
		return yes
	}
	if replay, isClean := t.old.content.with(r.change); isClean && replay.agreesOn(r.change, t.tip.content) {
		return t.canReplay(r, t.old.content)
	}
	for _, c := range slices.Backward(t.steps) {
		if c.own.equals(r.change) {
			return t.canReplay(r, c.parents[0].content)
		}
		if edits := c.own.where(inItsFiles); len(edits) > 0 {
			isChangedSince := len(r.after.lacks(edits)) > 0 && !edits.overlaps(r.change)
			return perhaps(!isChangedSince || t.commits.hasMerge())
		}
	}
	return maybe
}
