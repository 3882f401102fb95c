package modeltest

import (
	"fmt"
	"maps"
	"slices"
)

func (g *game) checkVerdict(what string, want answer, passed bool) {
	g.tally[what+" "+want.String()]++
	g.journal = append(g.journal, func() string { return fmt.Sprintf("    %s, passed=%t", want, passed) })
	if want == sure(!passed) {
		panic(fault(fmt.Sprintf("the %s %s, and passed=%t", what, want, passed)))
	}
}

// A sighting is a commit as one of a landing's. A promoted commit has two.
type sighting struct {
	landing *landing
	commit  *commit
}

type lastSeen struct {
	state state
	time  int
}

// checkHistory holds the state of every landed commit against the oracle, against
// what it was before, and against what other ways of asking give.
func (g *game) checkHistory() {
	for _, b := range g.branches {
		if len(b.landings) == 0 {
			continue
		}
		found := g.history(b)
		states := map[*commit]state{}
		for c, f := range found {
			states[c] = f.state
		}
		landings := b.landings
		g.note("history", func() string { return b.name + " " + spellStates(landings, states) })
		for _, l := range b.landings {
			if wrong := g.faultIn(l, states); wrong != "" {
				panic(fault(fmt.Sprintf("in %s's history, about the landing of %s: %s", b.name, l.tip, wrong)))
			}
			for _, c := range l.commits {
				g.tally["state "+string(states[c])]++
				g.checkUnchanged(l, c, states[c])
				g.checkReviewers(l, c, found[c])
			}
		}
		g.checkParts(b, states)
	}
}

func spellStates(landings []*landing, states map[*commit]state) (text string) {
	for _, l := range landings {
		for _, c := range l.commits {
			text += fmt.Sprintf("%s=%s ", c, states[c])
		}
		text += "| "
	}
	return text
}

// checkUnchanged allows a state to change only for a reason: a later record about the
// same edits, or a later landing that may have been part of the same push.
func (g *game) checkUnchanged(l *landing, c *commit, now state) {
	before, wasSeen := g.sightings[sighting{l, c}]
	g.sightings[sighting{l, c}] = lastSeen{now, g.tick()}
	if wasSeen && before.state != now && len(g.reviewsSince(l, before.time)) == 0 && !g.mayShareAPush(l) {
		panic(fault(fmt.Sprintf("%s was %s, and is now %s", c, before.state, now)))
	}
}

func (g *game) checkReviewers(l *landing, c *commit, f finding) {
	if f.state == rejected || len(c.own) == 0 {
		return
	}
	for _, email := range f.reviewers {
		if !g.mayBeReviewer(email, l, c) {
			panic(fault(fmt.Sprintf("%s is listed as a reviewer of %s", email, c)))
		}
	}
}

func (g *game) checkParts(b *branch, whole map[*commit]state) {
	parts := g.parts(b)
	for _, question := range slices.Sorted(maps.Keys(parts)) {
		g.tally["part of history"]++
		for _, c := range ancestry(b.tip) {
			if f, isAsked := parts[question][c]; isAsked && f.state != whole[c] && !g.isPromoted(c) {
				panic(fault(fmt.Sprintf("%s is %s in all of %s, and %s in %s", c, whole[c], b.name, f.state, question)))
			}
		}
	}
}
