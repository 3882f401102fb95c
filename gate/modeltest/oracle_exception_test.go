package modeltest

import (
	"math"
	"slices"
	"strings"
)

// isException reports whether a review is of a kind that may land a change with no reviewer.
func (r *review) isException() bool { return r.by == bot || r.kind == override }

// isAlike reports whether two reviews are both the bot's, both overrides or both neither.
// The rules do not say whether one commit may land partly on one kind, and partly on another.
func (r *review) isAlike(other *review) bool {
	return (r.by == bot) == (other.by == bot) && r.isOverride() == other.isOverride()
}

// orExcused widens a standard by the bot's signatures and the overrides.
func (t trial) orExcused(counts standard) standard {
	return func(r *review, applied change) answer {
		if r.isException() {
			return t.excuses(r, applied)
		}
		return counts(r, applied)
	}
}

// excuses asks whether the bot's signature, or an override, lands the applied edits.
func (t trial) excuses(r *review, applied change) answer {
	isForIt := t.isForThisLanding(r, applied)
	switch {
	case r.branch != t.branch:
		return no
	case r.by == bot:
		// The rules do not say what its signature is worth after the landing.
		return min(isForIt, perhaps(r.time > t.time).not(), t.mayExcuse(r, applied))
	case r.time > t.time:
		return no
	}
	isNamed := t.byPolicy(func(policy content) answer { return sure(slices.Contains(policy.edition().overriders, r.by)) })
	return min(isForIt, isNamed, t.hasSay(r), t.mayExcuse(r, applied))
}

// mayExcuse asks whether some edits stay within the paths that a review can land. It is not
// sure if the review took in other paths, which do not land on its word.
func (t trial) mayExcuse(r *review, edits change) answer {
	if !r.isException() {
		return yes
	}
	return t.byPolicy(func(policy content) answer {
		isOutside := func(path string) bool {
			return strings.HasPrefix(path, policyFolder) || (r.by == bot && !policy.edition().botPaths.match(path))
		}
		wasOutside := slices.ContainsFunc(r.commits.edits(), func(e edit) bool {
			return isOutside(r.before.pathOf(e.slot)) || t.touches(e, isOutside) != no
		})
		return min(t.anyTouches(edits, isOutside).not(), perhaps(wasOutside).not())
	})
}

func (t trial) mayBeExcused(e edit) bool {
	return slices.ContainsFunc(t.reviews, func(r *review) bool {
		return r.isException() && t.mayVouchFor(r, e) && min(t.excuses(r, nil), t.mayExcuse(r, change{e})) != no
	})
}

// without returns the trial as if some reviews had never been signed.
func (t trial) without(isLeftOut func(*review) bool) trial {
	t.reviews = slices.DeleteFunc(slices.Clone(t.reviews), isLeftOut)
	return t
}

func (r *review) isOverride() bool { return r.kind == override }

// mayBeOverridden reports whether anyone has signed an override of a landing's edits.
func (o *oracle) mayBeOverridden(l *landing) bool {
	return slices.ContainsFunc(o.reviewsSince(l, 0), (*review).isOverride)
}

// hadItsReview asks whether a landing needs no override, by what was signed up to a time.
func (o *oracle) hadItsReview(l *landing, until int) answer {
	result := o.pastTrial(l, until).without((*review).isOverride).verdict()
	if o.mayShareAPush(l) {
		return max(result, maybe)
	}
	return result
}

// faultInDebt returns what is wrong with the states of a landing that may have been overridden, or "".
func (o *oracle) faultInDebt(l *landing, states map[*commit]state) string {
	isOwed := slices.ContainsFunc(l.commits, func(c *commit) bool { return states[c] == overridden })
	fails := slices.ContainsFunc(l.commits, func(c *commit) bool { return states[c].fails() })
	switch settled := o.hadItsReview(l, math.MaxInt); {
	case o.isDisputed(l):
		return ""
	case settled == yes && isOwed:
		return "it has had its review, and history says that it is overridden"
	case settled == no && !isOwed && !fails:
		return "its review is owed, and history does not say so"
	}
	for _, c := range l.commits {
		if states[c] != overridden || l.commits.hasMerge() {
			continue
		}
		alone := *l
		alone.commits, alone.old, alone.tip = run{c}, c.parents[0], c
		if alone.old.content.hasPolicyOf(l.old.content) && o.hadItsReview(&alone, l.time) == yes {
			return c.String() + " had its own review in time, and history says that it is overridden"
		}
	}
	return ""
}
