package modeltest

import (
	"fmt"
	"slices"

	"rein/notes"
)

// signFor reviews what tip adds to base. The branch is nil unless the reviewer names it as the base.
func (g *game) signFor(kind reviewKind, by person, named *branch, base, tip *commit) {
	if by == bot && kind.namespace() == notes.Hand {
		return // it has no key for that
	}
	bases := mergeBases(base, tip)
	r := &review{kind: kind, by: by, branch: named, isNamed: named != nil, base: base, commits: added(base, tip), after: tip.content}
	if len(bases) != 1 || len(r.commits.steps()) == 0 {
		return
	}
	r.before = bases[0].content
	r.change = difference(r.before, r.after)
	if kind == rejection && len(r.change) == 0 {
		return
	}
	isCommitted := kind != uncommitted && kind != commitRecord
	switch {
	case !isCommitted:
		r.branch = g.main()
	case named == nil:
		r.branch = g.branchMeant(base, tip)
	}
	hasEdits := len(r.change) > 0 && len(r.branch.tip.content.lacks(r.change)) == 0
	r.isLate = isCommitted && (r.branch.tip.holds(tip) || (hasEdits && r.branch.tip.holds(bases[0])))
	// A broken record on the first tree would count against the policy's adoption, which is no part of the game.
	r.isBroken = g.breaksSignatures && kind == byHand && r.after != g.root.content && g.chance(6)
	r.knew, r.time = len(r.branch.landings), g.tick()
	if !g.sign(r) {
		return
	}
	g.reviews = append(g.reviews, r)
	knownTip := r.branch.tip
	g.note(string(kind), func() string {
		return fmt.Sprintf("by %s of %s..%s %s for %s at %s, late=%t broken=%t", by, base, tip, r.change, r.branch.name, knownTip, r.isLate, r.isBroken)
	})
	g.count(r)
}

func (g *game) count(r *review) {
	if r.kind != byHand {
		return
	}
	for what, is := range map[string]bool{
		"approval of a range":             len(r.commits) > 1,
		"approval of one commit":          len(r.commits) == 1,
		"approval by the outsider":        r.by == eve,
		"approval by someone removed":     r.by == cat && !r.branch.tip.content.lists(cat),
		"approval by an author":           r.by == r.commits[0].author,
		"approval after the landing":      r.isLate,
		"approval with a wrong signature": r.isBroken,
	} {
		if is {
			g.tally[what]++
		}
	}
}

// branchMeant returns the branch that a review is for where ids name its commits: the
// one whose tip is the base, or that has the commits already, and otherwise main.
func (g *game) branchMeant(base, tip *commit) *branch {
	main, other := g.main(), g.branches[len(g.branches)-1]
	switch {
	case base == main.tip:
		return main
	case base == other.tip && !main.tip.holds(base):
		return other
	case other.tip.holds(tip) && !main.tip.holds(tip):
		return other
	}
	return main
}

// reviewWell has a colleague approve a topic as a whole, or in parts.
func (g *game) reviewWell(t *topic) {
	commits := t.commits()
	if len(commits) == 0 {
		return
	}
	inParts := t.branch == g.main() && !commits.hasMerge() && g.chance(40)
	if !inParts {
		g.signFor(byHand, g.colleague(commits), t.branch, t.branch.tip, t.tip)
		if g.chance(20) {
			g.signFor(byHand, g.anyone(), t.branch, t.branch.tip, t.tip)
		}
		g.askOwners(t.branch.tip.content, commits, func(p person) { g.signFor(byHand, p, t.branch, t.branch.tip, t.tip) })
		return
	}
	for commits = slices.DeleteFunc(commits, t.base.holds); len(commits) > 0; {
		part := commits[:min(len(commits), pick(g, 1, 1, 1, 2))]
		g.signFor(byHand, g.colleague(part), nil, part[0].parents[0], part.last())
		g.askOwners(t.branch.tip.content, part, func(p person) { g.signFor(byHand, p, nil, part[0].parents[0], part.last()) })
		commits = commits[len(part):]
	}
}

// signPart reviews a whole topic, or one of its commits.
func (g *game) signPart(kind reviewKind, by person, t *topic) {
	if len(t.commits()) == 0 {
		return
	}
	if c := pick(g, t.commits()...); len(c.parents) == 1 && !t.promotes && g.chance(35) {
		g.signFor(kind, by, nil, c.parents[0], c)
	} else {
		g.signFor(kind, by, t.branch, t.branch.tip, t.tip)
	}
}

func (g *game) reviewAnyhow(t *topic) {
	g.signPart(pick(g, byHand, byHand, byHand, byModel), pick(g, t.author, g.anyone()), t)
}

func (g *game) reject(t *topic) {
	g.signPart(rejection, g.anyone(), t)
	if g.chance(40) {
		g.addCommit(t)
		g.reviewWell(t)
	}
	if g.chance(30) {
		g.lift(t)
	}
	if g.chance(40) {
		g.land(t)
	}
}

// lift has someone who rejected a topic's work approve the same commits, or the topic as it is now.
func (g *game) lift(t *topic) {
	for _, r := range slices.Backward(g.reviews) {
		if r.kind != rejection || !t.commits().edits().overlaps(r.change) {
			continue
		}
		g.note("lifting of a rejection", r.by.String)
		if r.isNamed || g.chance(30) {
			g.signFor(byHand, r.by, t.branch, t.branch.tip, t.tip)
		} else {
			g.signFor(byHand, r.by, nil, r.base, r.commits.last())
		}
		return
	}
}

func (g *game) approveLate() {
	b := g.anyBranch()
	l := g.pickLanding(b, func(l *landing) bool { return (!l.passed || g.mayBeOverridden(l)) && !l.promotes })
	if l == nil {
		return
	}
	g.signFor(byHand, g.colleague(l.commits), nil, l.old, l.tip)
	g.askOwners(l.old.content, l.commits, func(p person) { g.signFor(byHand, p, nil, l.old, l.tip) })
	if g.chance(30) {
		g.signFor(byHand, g.anyone(), nil, l.old, l.tip)
	}
}
