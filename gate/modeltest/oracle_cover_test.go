package modeltest

import "slices"

// A standard says whether a review counts, given the edits that would land on its word.
type standard func(r *review, applied change) answer

// covers asks whether reviews that meet the standard lead across all the steps.
func (t trial) covers(counts standard) answer {
	counts = t.orExcused(counts)
	reached := t.reach(func(change) bool { return false }, counts)
	if reached != no || !t.commits.hasMerge() {
		return reached
	}
	// Behind a merge, the steps may have edits that the branch holds already, and
	// their order is not fixed. What lands may still be what was approved.
	for _, e := range t.steps.inner(t.old.content, t.tip.content) {
		wasShown := func(r *review) bool { return r.commits.edits().writes(e) && counts(r, nil) != no }
		if !slices.ContainsFunc(t.reviews, wasShown) {
			return no
		}
	}
	return min(maybe, t.chainOnAnyBase(t.old.content, t.tip.content, counts))
}

// isCovered reports whether reviews that meet the standard are sure to lead across the steps that matter.
func (t trial) isCovered(matters func(edit) bool, counts standard) bool {
	return yes == t.reach(func(c change) bool { return !slices.ContainsFunc(c, matters) }, t.orExcused(counts))
}

// reach splits the steps into runs, each of which is accounted for or is one step that is free.
func (t trial) reach(isFree func(change) bool, counts standard) answer {
	best := make([]answer, len(t.steps)+1)
	best[0] = yes
	for to := 1; to < len(best); to++ {
		if isFree(t.steps[to-1].own) {
			best[to] = best[to-1]
		}
		for from := range to {
			if best[from] > best[to] {
				best[to] = max(best[to], min(best[from], t.accountsFor(from, to, counts)))
			}
		}
	}
	return best[len(t.steps)]
}

// accountsFor asks whether some steps were approved as one change, or are a squash of approved changes.
func (t trial) accountsFor(from, to int, counts standard) answer {
	steps := t.steps[from:to]
	before, after := steps.ends()
	net, inner := difference(before, after), steps.inner(before, after)
	applied := net
	if t.commits.hasMerge() {
		applied = net.where(func(e edit) bool { return t.old.content[e.slot] != e.to || t.steps[:from].edits().editsSlot(e.slot) })
	}
	// One push that makes an edit twice may or may not be one landing of it.
	limit := perhaps(t.steps[:from].edits().overlaps(net)).not()

	best := no
	for _, r := range t.reviews {
		if !r.commits.edits().overlaps(steps.edits()) {
			continue
		}
		if fits := max(t.isReplay(r, before, after), t.isTopOfStack(r, before, after)); fits > best {
			weight := min(t.isLink(r), counts(r, applied), t.mayExcuse(r, steps.edits()))
			best = max(best, min(fits, weight, r.showed(inner), r.sawDetours(steps)))
		}
	}
	if best != yes && len(net) > 0 {
		wasShown := func(e edit) bool {
			return slices.ContainsFunc(t.reviews, func(r *review) bool { return r.commits.edits().writes(e) && counts(r, nil) != no })
		}
		isSquash := max(sure(len(steps) == 1), perhaps(len(inner.where(wasShown)) == len(inner)))
		if isSquash > best {
			best = max(best, min(isSquash, t.chainOnAnyBase(before, after, counts)))
		}
	}
	return min(best, limit)
}

// isReplay asks whether the reviewed change leads from one content to the other.
func (t trial) isReplay(r *review, before, after content) answer {
	if result, isClean := before.with(r.change); !isClean || result != after {
		// The rest of the change may have landed by itself, and been reverted or left behind.
		net := difference(before, after)
		rest := after.lacks(r.change)
		return perhaps(len(net) > 0 && r.change.includes(net) && len(rest.where(t.hasEverLanded)) == len(rest))
	}
	if before == after && r.before != r.after {
		return maybe // all that the review was for is there already
	}
	return t.canReplay(r, before)
}

func (o *oracle) hasEverLanded(e edit) bool {
	return slices.ContainsFunc(o.branches, func(b *branch) bool { return ancestry(b.tip).edits().writes(e) })
}

// isTopOfStack asks whether the reviewed range's lower part has landed, and the rest gives its
// final content. The review's diff must have shown each edit, so the rest may not just undo the lower part.
func (t trial) isTopOfStack(r *review, before, after content) answer {
	startsInside := slices.ContainsFunc(r.commits, func(c *commit) bool { return c.content == before })
	if r.after != after || before == after || !startsInside {
		return no
	}
	rest := difference(before, after)
	return min(maybe, sure(len(rest.where(r.change.writes)) == len(rest)))
}

// showed asks whether the reviewer saw the content that exists only inside a run.
func (r *review) showed(inner change) answer {
	seen := r.commits.edits()
	result := yes
	for _, e := range inner {
		result = min(result, max(sure(seen.writes(e)), perhaps(!e.isNewText())))
	}
	return result
}

// sawDetours allows for a refusal of steps that go back and forth in another way than the reviewed ones did.
func (r *review) sawDetours(steps run) answer {
	before, after := steps.ends()
	edits := steps.edits()
	isDirect := len(edits) == len(difference(before, after))
	return max(maybe, sure(isDirect || len(edits) == len(r.commits.edits())))
}

// chainOnAnyBase allows for a chain whose passing edits would conflict where its result lands.
func (t trial) chainOnAnyBase(before, after content, counts standard) answer {
	best := t.chain(before, after, counts)
	net := difference(before, after)
	tried := []content{before}
	for _, r := range t.linksAround(net) {
		if best != no || !r.before.takes(net) || slices.Contains(tried, r.before) {
			continue
		}
		end, _ := r.before.with(net)
		best, tried = min(maybe, t.chain(r.before, end, counts)), append(tried, r.before)
	}
	return best
}

// chain asks whether approved changes, one after another, lead from one content to another.
// That is sure only if each was approved on top of the one before it.
func (t trial) chain(before, after content, counts standard) answer {
	net := difference(before, after)
	links := t.linksAround(net)
	isUnreviewed := func(e edit) bool {
		return !slices.ContainsFunc(links, func(r *review) bool { return r.change.writes(e) })
	}
	if slices.ContainsFunc(net, isUnreviewed) {
		return no
	}
	type place struct {
		content content
		last    *review
	}
	reached := map[place]answer{}
	best := no
	var walk func(at place, so answer)
	walk = func(at place, so answer) {
		if so <= best || so <= reached[at] {
			return
		}
		reached[at] = so
		if at.content == after {
			best = so
			return
		}
		for _, r := range links {
			next, isClean := at.content.with(r.change)
			if !isClean || next == at.content {
				continue
			}
			follows := t.canReplay(r, before)
			if at.last != nil {
				follows = max(maybe, min(sure(at.last.after == r.before), t.canReplay(r, at.content)))
			}
			if at.last != nil && !at.last.isAlike(r) {
				follows = maybe
			}
			applied := difference(at.content, next)
			weight := counts(r, applied)
			if lasting := applied.where(func(e edit) bool { return after[e.slot] == e.to }); counts(r, lasting) != weight {
				weight = maybe
			}
			onward := place{next, r}
			if min(so, follows, weight) == maybe {
				onward.last = links[0] // it no longer matters
			}
			walk(onward, min(so, follows, weight, t.isLink(r)))
		}
	}
	walk(place{content: before}, yes)
	return best
}

// linksAround returns the reviews that edit the change's slots, or those of such a review.
func (t trial) linksAround(c change) (links []*review) {
	near := slices.Clone(c)
	for count := -1; count != len(links); {
		count = len(links)
		for _, r := range t.reviews {
			isNear := slices.ContainsFunc(r.change, func(e edit) bool { return near.editsSlot(e.slot) })
			if isNear && !slices.Contains(links, r) {
				links, near = append(links, r), append(near, r.change...)
			}
		}
	}
	return links
}

// canReplay asks whether a review can be tied to its change on another base. Unless the
// reviewed files are the same there, that takes the base that was reviewed.
func (t trial) canReplay(r *review, onto content) answer {
	if r.before == onto || (len(r.change) > 0 && r.before.agreesOn(r.change, onto)) {
		return yes
	}
	return max(maybe, sure(len(r.change) > 0 && t.serverHas(r.before, longestRow)))
}

// longestRow ends the search for a base, as reverts make circles.
const longestRow = 4

// serverHas reports whether a content is a commit's that the server has, or follows from one
// by at most so many changes that land now and were approved.
func (t trial) serverHas(c content, changes int) bool {
	holds := func(held *commit) bool { return held.content == c }
	if slices.ContainsFunc(ancestry(t.tip), holds) {
		return true
	}
	for _, b := range t.branches {
		if slices.ContainsFunc(ancestry(b.tip), holds) {
			return true
		}
	}
	return slices.ContainsFunc(t.reviews, func(r *review) bool {
		leadsThere := changes > 0 && r.after == c && r.before != c && !r.isBroken && t.isColleagues(r) == yes && r.branch == t.branch
		return leadsThere && t.steps.edits().includes(r.change) && t.serverHas(r.before, changes-1)
	})
}
