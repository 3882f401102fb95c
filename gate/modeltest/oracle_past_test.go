package modeltest

import (
	"fmt"
	"math"
	"slices"
)

// A state is a word that `rein log` prints.
type state string

const (
	approved   state = "approved"
	carried    state = "carried"
	inRange    state = "in-range"
	late       state = "late"
	botsOwn    state = "bot"
	overridden state = "overridden"
	merged     state = "merged"
	exempt     state = "exempt"
	rejected   state = "rejected"
	unreviewed state = "unreviewed"
)

func (s state) fails() bool { return s == rejected || s == unreviewed }

// lookBack asks whether history accounts for a landing by what was signed before it, and by all that is signed now.
func (o *oracle) lookBack(l *landing) (inTime, now answer) {
	// A commit that was forced on one branch may show as late on that to which it was promoted.
	inTime, now = perhaps(l.promotes && o.wasAnyForced(l.commits)).not(), yes
	if !l.passed {
		doubt := perhaps(o.mayShareAPush(l) || o.isLiftedElsewhere(l) || o.isRejectedOnlyInSum(l) || o.isRejectedAndEditedSince(l))
		inTime, now = max(doubt, o.pastTrial(l, l.time).verdict()), max(doubt, o.pastTrial(l, math.MaxInt).verdict())
		if now == no && o.isDisputed(l) {
			// A rejection of another landing of the same edits has no say on this one.
			isOfAnother := func(r *review) bool { return r.kind == rejection && r.time > l.time && !r.isLate }
			now = o.pastTrial(l, math.MaxInt).without(isOfAnother).verdict()
		}
	}
	if o.mayBeOverridden(l) && l.passed {
		inTime = min(inTime, o.hadItsReview(l, l.time))
	} else if o.mayBeOverridden(l) {
		inTime = min(inTime, max(o.hadItsReview(l, l.time), perhaps(inTime == maybe)))
	}
	if o.isDisputed(l) {
		return min(inTime, maybe), min(now, maybe)
	}
	return inTime, now
}

func (o *oracle) pastTrial(l *landing, until int) trial {
	t := o.trial(l, until)
	t.isPast = true
	return t
}

func (o *oracle) wasAnyForced(commits run) bool {
	forcesOne := func(l *landing) bool {
		return !l.passed && slices.ContainsFunc(l.commits, func(c *commit) bool { return slices.Contains(commits, c) })
	}
	return slices.ContainsFunc(o.branches, func(b *branch) bool { return slices.ContainsFunc(b.landings, forcesOne) })
}

// mayShareAPush reports whether history has reason to take a landing for a part of another one.
func (o *oracle) mayShareAPush(l *landing) bool {
	if o.followsUnseenRules(l) {
		return true
	}
	edits := l.commits.edits()
	for _, b := range o.branches {
		for _, other := range b.landings {
			if other == l {
				continue
			}
			if slices.ContainsFunc(l.commits, func(c *commit) bool { return slices.Contains(other.commits, c) }) {
				return true
			}
			spansBoth := func(r *review) bool {
				seen := r.commits.edits()
				theirs := other.commits.edits().where(func(e edit) bool { return !edits.writes(e) })
				return (r.kind == byHand || r.isException()) && seen.overlaps(edits) && seen.overlaps(theirs)
			}
			if other.branch == l.branch && slices.ContainsFunc(o.reviews, spansBoth) {
				return true
			}
		}
	}
	return false
}

// followsUnseenRules reports whether the rules changed between a landing's review and the landing,
// and no record of its commits names that change as the branch's tip.
func (o *oracle) followsUnseenRules(l *landing) bool {
	for _, earlier := range l.branch.landings[:l.index] {
		if earlier.old.content[settingsFile] == earlier.tip.content[settingsFile] {
			continue
		}
		var isOlder, isKnown bool
		for _, r := range o.reviewsSince(l, 0) {
			endsHere := slices.ContainsFunc(l.commits, func(c *commit) bool { return c.content == r.after })
			namesIt := r.branch == l.branch && r.knew == earlier.index+1 && !r.isBroken && earlier.tip.content.lists(r.by)
			isOlder, isKnown = isOlder || r.time < earlier.time, isKnown || (endsHere && namesIt)
		}
		if isOlder && !isKnown {
			return true
		}
	}
	return false
}

// isLiftedElsewhere reports whether someone who rejected a landing's edits has since approved
// them for another branch. Such a record does not show whether it came before the landing.
func (o *oracle) isLiftedElsewhere(l *landing) bool {
	return slices.ContainsFunc(o.reviewsSince(l, l.time), func(lift *review) bool {
		isTheirs := func(r *review) bool { return r.kind == rejection && r.by == lift.by }
		return lift.branch != l.branch && slices.ContainsFunc(o.reviewsSince(l, 0), isTheirs)
	})
}

// isRejectedOnlyInSum reports whether a landing's commits add up to a rejected edit that none
// of them makes. History does not show that they came in one push.
func (o *oracle) isRejectedOnlyInSum(l *landing) bool {
	sum := l.commits.last().content
	return slices.ContainsFunc(o.reviews, func(r *review) bool {
		isMadeBy := func(c *commit) bool { return c.own.overlaps(r.change) }
		isMade := !sum.lacks(r.change).equals(r.change)
		return r.kind == rejection && len(l.commits) > 1 && isMade && !slices.ContainsFunc(l.commits, isMadeBy)
	})
}

// isRejectedAndEditedSince reports whether a rejection is all that a landing lacked, and later work
// edits a rejected file. History cannot tell that this work, which may have mended it, came in another push.
func (o *oracle) isRejectedAndEditedSince(l *landing) bool {
	isEditedSince := func(r *review) bool {
		if r.kind != rejection {
			return false
		}
		since := added(l.old, l.branch.tip)
		made := slices.IndexFunc(since, func(c *commit) bool { return c.own.overlaps(r.change) })
		isOtherEdit := func(e edit) bool { return r.change.editsFile(e.slot) && !r.change.writes(e) }
		return made >= 0 && slices.ContainsFunc(since[made+1:].edits(), isOtherEdit)
	}
	return slices.ContainsFunc(o.reviewsSince(l, 0), isEditedSince) && o.pastTrial(l, l.time).without(isEditedSince).verdict() != no
}

// isDisputed reports whether a landing's edits were rejected, or got a broken record, once they had landed somewhere.
func (o *oracle) isDisputed(l *landing) bool {
	return slices.ContainsFunc(o.reviewsSince(l, 0), func(r *review) bool { return r.mayBeRejection() && (r.time > l.time || r.isLate) })
}

// reviewsSince returns what was signed about a landing's edits after a time.
func (o *oracle) reviewsSince(l *landing, time int) (found []*review) {
	for _, r := range o.reviews {
		if r.time > time && r.concerns(l.commits) {
			found = append(found, r)
		}
	}
	return found
}

// faultIn returns what is wrong with the states that history gives a landing's commits, or "".
func (o *oracle) faultIn(l *landing, states map[*commit]state) string {
	inTime, now := o.lookBack(l)
	var all []state
	for _, c := range l.commits {
		all = append(all, states[c])
	}
	fails := slices.ContainsFunc(all, state.fails)
	isInTime := !fails && !slices.Contains(all, late) && !slices.Contains(all, overridden)
	switch {
	case inTime == yes && !isInTime:
		return fmt.Sprint("it was approved before it landed, and history says ", all)
	case inTime == no && isInTime:
		return fmt.Sprint("it lacked its review, and history says ", all)
	case now == yes && fails:
		return fmt.Sprint("it has been approved since, and history says ", all)
	case now == no && !fails:
		return fmt.Sprint("it still lacks an approval, and history says ", all)
	}
	for _, c := range l.commits {
		if !o.mayHave(l, c, states[c]) {
			return fmt.Sprintf("commit %d may not be %s", c.number, states[c])
		}
	}
	if o.mayBeOverridden(l) {
		return o.faultInDebt(l, states)
	}
	return ""
}

// mayHave reports whether a commit may have a state, by what the word means.
func (o *oracle) mayHave(l *landing, c *commit, s state) bool {
	some := func(test func(*review) bool) bool { return slices.ContainsFunc(o.reviews, test) }
	isApproval := func(r *review) bool { return r.kind == byHand && r.by != eve && !r.isBroken }
	sawIt := func(r *review) bool { return isApproval(r) && r.commits.edits().overlaps(c.own) }
	if len(c.own) == 0 {
		return s == merged || s == exempt || l.commits.hasMerge()
	}
	switch s {
	case approved:
		return some(func(r *review) bool { return isApproval(r) && r.after == c.content })
	case carried:
		return some(sawIt)
	case inRange:
		return some(func(r *review) bool { return sawIt(r) && len(r.commits) > 1 }) || len(l.commits) > 1
	case botsOwn:
		return some(func(r *review) bool { return r.by == bot && r.concerns(l.commits) })
	case overridden:
		return some(func(r *review) bool {
			return r.isOverride() && r.concerns(l.commits) && (r.time < l.time || o.mayShareAPush(l))
		})
	case late:
		return some(func(r *review) bool { return r.time > l.time || r.isLate })
	case rejected:
		return some(func(r *review) bool {
			return r.mayBeRejection() && r.concerns(l.commits)
		})
	case unreviewed:
		return !l.passed || o.isDisputed(l)
	default:
		return false
	}
}

// mayStart says whether a tag or a new protected branch may start at a commit of a protected
// branch: not if it holds a change, not undone, that only a later commit's approval or none accounts for.
func (o *oracle) mayStart(b *branch, at *commit) answer {
	held := ancestry(at)
	result := yes
	for _, l := range b.landings {
		part := *l
		part.commits = slices.DeleteFunc(slices.Clone(l.commits), func(c *commit) bool { return !slices.Contains(held, c) })
		steps := part.commits.steps()
		if len(steps) == 0 {
			continue
		}
		if len(steps) < len(l.commits.steps()) {
			// Judge the first steps as if they had been pushed alone.
			before, after := steps.ends()
			for _, s := range []slot{catsLine, settingsFile} {
				if !steps.edits().editsSlot(s) {
					before[s], after[s] = l.old.content[s], l.old.content[s]
				}
			}
			part.passed, part.old, part.tip = false, &commit{content: before}, &commit{content: after}
		}
		result = min(result, o.vouchesFor(b, l, &part, at.content))
	}
	return result
}

// vouchesFor asks whether a content may hold what it does of a part of a landing.
func (o *oracle) vouchesFor(b *branch, whole, part *landing, held content) answer {
	today, covered := o.pastTrial(part, math.MaxInt), yes
	if !part.passed {
		covered = today.verdict()
	}
	if len(part.commits.steps()) < len(whole.commits.steps()) && (!whole.passed || o.mayBeOverridden(whole)) {
		covered = min(covered, maybe)
	}
	if o.isDisputed(whole) || (whole.promotes && !part.passed) {
		return maybe
	}
	if covered == yes {
		return yes
	}
	if !whole.passed && o.mayShareAPush(whole) {
		covered = maybe
	}
	before, after := today.steps.ends()
	edits := difference(before, after)
	switch {
	case whole.commits.hasMerge() && slices.ContainsFunc(edits, whole.old.content.has):
		return maybe // the branch had some of it already, by another landing
	case !whole.passed && len(today.steps.edits()) > len(edits) && len(edits) > 0:
		return maybe // what lacks an approval may be just what later steps undid
	case slices.ContainsFunc(today.steps, func(c *commit) bool { return len(c.own) == 1 && c.own[0].slot == catsLine }):
		// After a lost key, the server's admin forces a new list. That stands while the branch keeps what it adds.
		if whole.passed || len(today.steps) > 1 || slices.ContainsFunc(o.reviewsSince(whole, 0), (*review).mayBeRejection) {
			return maybe
		}
		return max(covered, sure(!after.lists(cat) || !held.lists(cat) || b.tip.content.lists(cat)))
	case len(held.lacks(edits.reversed())) == 0:
		return max(maybe, sure(len(today.steps) == 1)) // it has been undone
	case len(held.lacks(edits)) == 0:
		return covered
	}
	return maybe
}

// isPromoted reports whether a commit has landed on two branches, and so has a state on each.
func (o *oracle) isPromoted(c *commit) bool {
	return slices.ContainsFunc(o.branches, func(b *branch) bool {
		return slices.ContainsFunc(b.landings, func(l *landing) bool { return l.promotes && slices.Contains(l.commits, c) })
	})
}

// mayBeReviewer reports whether someone may be listed as a commit's reviewer. They must have
// approved someone else's work and, if they are its author, just have squashed that work.
func (o *oracle) mayBeReviewer(email string, l *landing, c *commit) bool {
	links := o.trial(l, math.MaxInt).linksAround(c.own)
	if email == bot.email() {
		return o.mayHave(l, c, botsOwn) // it is shown as a bot
	}
	return slices.ContainsFunc(o.reviews, func(r *review) bool {
		isKnownAuthor := c.author == r.by && c.address != strayAddress // only its owner can place that
		isOthersWork := func(seen *commit) bool {
			isSquashed := seen.own.overlaps(c.own) || (len(l.commits) == 1 && slices.Contains(links, r))
			return seen.author != r.by && (!isKnownAuthor || isSquashed)
		}
		return r.kind == byHand && r.by.email() == email && slices.ContainsFunc(r.commits.steps(), isOthersWork)
	})
}
