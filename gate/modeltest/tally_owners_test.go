package modeltest

import (
	"fmt"
	"slices"
)

// countLanding tallies what rules, the bot and overrides had to do with a verdict of which the oracle is sure.
func (g *game) countLanding(l *landing, want answer) {
	if !g.hasRules() || want == maybe {
		return
	}
	whole := g.trial(l, l.time)
	byPeople := whole.without((*review).isException)
	withoutRules := min(byPeople.isReviewed(), byPeople.hasSecondSignature(), byPeople.isRejected().not())
	if withoutRules == yes {
		g.countRules(byPeople, want)
	}
	if withoutRules == no {
		g.countExceptions(whole, "bot", func(r *review) bool { return r.by == bot })
		g.countExceptions(whole, "override", (*review).isOverride)
	}
}

func (g *game) countIf(is bool, what string, l *landing) {
	if is {
		g.tally[fmt.Sprintf("%s, passed=%t", what, l.passed)]++
	}
}

// countRules is for a landing that lacks nothing else.
func (g *game) countRules(t trial, want answer) {
	for _, d := range t.old.content.demands() {
		if t.anyTouches(t.commits.edits(), d.paths.match) != yes || t.meets(d) != want {
			continue
		}
		g.countIf(true, fmt.Sprint("rule of ", d.count), t.landing)
		g.countIf(d.hasTooFewOwners() && d.isOwner(t.commits[0].author), "rule with an author among too few owners", t.landing)
		g.countIf(t.anyTouches(t.change(), d.paths.match) == no, "rule on passing content", t.landing)
		g.countIf(t.old.content[settingsFile] != g.root.content[settingsFile], "rule that has changed", t.landing)
	}
}

// countExceptions is for a landing that lacks its review. It counts what is true of every exception that saw all of it.
func (g *game) countExceptions(t trial, kind string, isOfKind func(*review) bool) {
	edits := t.commits.edits()
	signed := t.without(func(r *review) bool { return !isOfKind(r) || !r.commits.edits().includes(edits) }).reviews
	isOtherKind := func(r *review) bool { return r.isException() && !isOfKind(r) && r.concerns(t.commits) }
	if len(signed) == 0 || slices.ContainsFunc(t.reviews, isOtherKind) {
		return
	}
	each := func(test func(*review) bool) bool {
		return !slices.ContainsFunc(signed, func(r *review) bool { return !test(r) })
	}
	isUsed := func(r *review) bool {
		return r.branch == t.branch && isUsedUp(t.change(), t.landedSince(r.knew)) == yes
	}
	isOutside := func(r *review) bool { return r.by == bot && t.mayExcuse(r, edits) == no }
	isUnnamed := func(r *review) bool { return r.by != bot && !slices.Contains(t.old.content.edition().overriders, r.by) }
	for what, is := range map[string]bool{
		"":                      true,
		" on a moved base":      each(func(r *review) bool { return r.before != t.old.content }),
		" on the policy":        slices.ContainsFunc(edits, func(e edit) bool { return e.slot.isPolicy() }),
		" against a rejection":  t.isRejected() == yes,
		" for another branch":   each(func(r *review) bool { return r.branch != t.branch }),
		" used again":           each(isUsed),
		" outside its paths":    each(isOutside),
		" by someone not named": each(isUnnamed),
	} {
		g.countIf(is, kind+what, t.landing)
	}
}
