package modeltest

import "slices"

// An answer is the oracle's. It says maybe only where the rules leave room, so that
// "and" is min, and "or" is max.
type answer int

const (
	no answer = iota
	maybe
	yes
)

func (a answer) not() answer    { return yes - a }
func (a answer) String() string { return [...]string{"must be refused", "either", "must pass"}[a] }

func sure(is bool) answer {
	if is {
		return yes
	}
	return no
}

func perhaps(is bool) answer { return min(maybe, sure(is)) }

// The oracle keeps the truth of a game: who wrote, saw and approved which edits, and
// what landed when. It is written from the rules, and shares nothing with the verifier.
type oracle struct {
	branches []*branch // main is first
	reviews  []*review
}

// A trial asks whether the reviews account for a landing.
type trial struct {
	*oracle
	*landing
	steps   run
	reviews []*review // those that may be heard
	// isPast is set for history, which cannot tell where one push ended and the next began.
	isPast bool
}

func (o *oracle) trial(l *landing, until int) trial {
	heard := slices.DeleteFunc(slices.Clone(o.reviews), func(r *review) bool { return r.time > until })
	return trial{oracle: o, landing: l, steps: l.commits.steps(), reviews: heard}
}

// mayLand is the gate's verdict.
func (o *oracle) mayLand(l *landing) answer { return o.trial(l, l.time).verdict() }

func (t trial) verdict() answer {
	return min(t.isReviewed(), t.hasSecondSignature(), t.hasOwners(), t.isRejected().not(), t.isUndamaged())
}

// isReviewed asks for a colleague's approval for this branch or, in a backport, for a
// colleague's approval for any branch and, after that, anybody's for this one.
func (t trial) isReviewed() answer {
	direct := t.covers(func(r *review, applied change) answer {
		return min(t.isColleagues(r), t.isForThisLanding(r, applied))
	})
	if direct == yes || len(t.branches) == 1 {
		return direct
	}
	content := t.covers(func(r *review, applied change) answer {
		return min(t.isColleagues(r), max(t.isForThisLanding(r, applied), t.isForAnotherBranch(r, applied)))
	})
	consent := t.covers(func(r *review, applied change) answer {
		isByHand := max(sure(r.kind == byHand), perhaps(r.kind == uncommitted))
		return min(max(t.isColleagues(r), min(isByHand, t.followsReview(r))), t.hasSay(r), t.isForThisLanding(r, applied))
	})
	return max(direct, min(content, consent))
}

// followsReview asks whether a consent was given after the content's review for another branch.
func (t trial) followsReview(consent *review) answer {
	var earlier, later bool
	for _, r := range t.reviews {
		if r.branch != t.branch && r.concerns(t.commits) && t.isColleagues(r) != no {
			earlier, later = earlier || r.time < consent.time, later || r.time > consent.time
		}
	}
	return min(sure(earlier), perhaps(later).not())
}

// hasSay asks whether a review's signer is listed for the commits that it is about.
func (t trial) hasSay(r *review) answer {
	isListed := t.old.content.lists(r.by)
	changesList := func(c *commit) bool { return c.content.lists(r.by) != isListed }
	switch {
	case !slices.ContainsFunc(t.commits, changesList):
		return sure(isListed)
	case t.isPast:
		return maybe
	case !isListed:
		return no
	}
	// Someone whom a push removes has no say on its later commits, unless they sign for the removal too.
	seen := r.commits.edits()
	followsRemoval := func(c *commit) bool { return c.own.overlaps(seen) && !c.parents[0].content.lists(r.by) }
	return perhaps(slices.ContainsFunc(t.commits, followsRemoval) && (r.kind == rejection || !seen.editsSlot(catsLine))).not()
}

// isColleagues asks whether a review is a listed person's hand approval of others' committed work.
func (t trial) isColleagues(r *review) answer {
	if r.kind != byHand {
		return no
	}
	var authors, committers group
	for _, c := range r.commits.steps() {
		authors[c.author], committers[c.committer] = true, true
	}
	if !authors[r.by] && !committers[r.by] {
		return t.hasSay(r)
	}
	// Two who worked on a branch may vouch for each other's commits, and one who
	// only rebased may approve what its author has signed.
	for _, other := range t.reviews {
		othersWork := slices.ContainsFunc(r.commits, func(c *commit) bool { return c.author != r.by })
		vouches := other.kind == byHand || !authors[r.by]
		if othersWork && vouches && other.by != r.by && other.commits.edits().overlaps(r.commits.edits()) {
			return min(maybe, t.hasSay(r))
		}
	}
	return no
}

// isForThisLanding asks whether a review is for this branch, and not used up by the
// time at which it would land the applied edits.
func (t trial) isForThisLanding(r *review, applied change) answer {
	switch {
	case r.time > t.time:
		isAboutIt := r.isLate && r.branch == t.branch && slices.Contains(t.commits, r.commits.last())
		return max(maybe, sure(isAboutIt))
	case r.branch != t.branch:
		return no
	case r.isLate:
		return perhaps(len(applied) == 0)
	}
	return isUsedUp(applied, t.landedSince(r.knew)).not()
}

func (t trial) isForAnotherBranch(r *review, applied change) answer {
	if r.branch == t.branch {
		return no
	}
	isPlain := !r.isLate && r.time < t.time && !t.landedSince(0).overlaps(applied)
	return min(max(maybe, sure(isPlain)), t.isRevertedThere(r, applied).not())
}

// isRevertedThere asks whether a review's own branch has undone the applied edits. That is
// sure where one commit did just that.
func (t trial) isRevertedThere(r *review, applied change) answer {
	result := no
	for _, l := range r.branch.landings[min(r.knew, len(r.branch.landings)):] {
		for _, c := range l.commits {
			if l.time < t.time && c.own.overlaps(applied.reversed()) {
				isPlain := !t.isPast && !t.promotes && len(t.steps) == 1 && c.own.equals(applied.reversed()) && applied.equals(r.change)
				result = max(result, maybe, sure(isPlain && r.branch.tip.content.takes(applied)))
			}
		}
	}
	return result
}

func (t trial) landedSince(index int) (edits change) {
	for _, l := range t.branch.landings[min(index, t.index):t.index] {
		edits = append(edits, l.commits.edits()...)
	}
	return edits
}

// isUsedUp asks whether more than half of the applied edits have landed before. With fewer,
// it depends on what else the commit that undid them took out.
func isUsedUp(applied, landed change) answer {
	repeated := applied.where(func(e edit) bool { return landed.writes(e) && landed.reversed().writes(edit{e.slot, e.to, e.from}) })
	// The rules do not say what a name or a whole file weighs against a line.
	areLines := !slices.ContainsFunc(applied, func(e edit) bool { return !e.slot.isLine() })
	switch {
	case len(repeated) == 0:
		return perhaps(slices.ContainsFunc(applied, landed.writes))
	case len(repeated) == len(applied):
		return yes
	case areLines && len(repeated)*2 > len(applied):
		return yes
	}
	return maybe
}

// isUndamaged allows for a broken record, which may have been a rejection. It stands
// against the content that it ends on, until a listed person approves that afresh.
func (t trial) isUndamaged() answer {
	for _, broken := range t.reviews {
		if !broken.isBroken || !broken.concerns(t.commits) {
			continue
		}
		isNeeded := slices.ContainsFunc(t.commits, func(c *commit) bool { return c.content == broken.after })
		isRenewed := false
		for _, r := range t.reviews {
			if r.after == broken.after && !r.isBroken {
				isNeeded = true
				isRenewed = isRenewed || (r.kind == byHand && r.time > broken.time && t.hasSay(r) == yes)
			}
		}
		if isNeeded && !isRenewed {
			return maybe
		}
	}
	return yes
}
