package modeltest

import (
	"fmt"
	"slices"
)

// The ways to land a topic.
const (
	byFastForward     = "fast-forward"
	byMerge           = "merge commit"
	byRebase          = "rebase"
	bySquash          = "squash"
	byReviewersSquash = "reviewer's squash"
	byMergeIntoTopic  = "merge into the topic"
	// byOverwriting commits the topic's tree as it is, which undoes the branch's newer work.
	byOverwriting = "overwriting"
)

// landed returns the commit that landing a topic in one way would push, or nil at a conflict.
func (g *game) landed(t *topic, way string) *commit {
	old := t.branch.tip
	presser := pick(g, t.author, g.anyone())
	c, isClean := joined(old, t.tip)
	switch {
	case way == byFastForward:
		return t.tip
	case way == byRebase:
		return g.rebased(t, presser)
	case !isClean:
		return nil
	case way == byMerge:
		return g.newCommit(presser, presser, c, old, t.tip)
	case way == byMergeIntoTopic:
		return g.mergeInto(t, c)
	case way == byOverwriting:
		return g.newCommit(t.author, presser, t.tip.content, old)
	case way == byReviewersSquash:
		reviewer := g.lastReviewer(t)
		return g.newCommit(reviewer, reviewer, c, old)
	}
	return g.newCommit(t.author, presser, c, old)
}

func (g *game) lastReviewer(t *topic) person {
	for _, r := range slices.Backward(g.reviews) {
		if r.kind == byHand && t.commits().edits().overlaps(r.change) {
			return r.by
		}
	}
	return g.anyone()
}

func (g *game) pickWay(t *topic) string {
	isAhead := t.tip.holds(t.branch.tip)
	switch {
	case isAhead && g.chance(45):
		return byFastForward
	case t.promotes:
		return pick(g, byMerge, byMerge, bySquash)
	case isAhead:
		return pick(g, byMerge, byRebase, bySquash, byReviewersSquash)
	case g.chance(10):
		return byOverwriting
	}
	return pick(g, byMerge, byRebase, byRebase, bySquash, byReviewersSquash, byMergeIntoTopic, byMergeIntoTopic)
}

// land tries to push a topic. One that is refused may be forced, or reviewed and tried later.
func (g *game) land(whole *topic) {
	t := *whole
	if commits := t.commits(); len(commits) > 1 && !commits.hasMerge() && !t.promotes && g.chance(6) {
		t.tip = pick(g, commits[:len(commits)-1]...)
		g.note("landing of a part", t.tip.String)
	}
	way := g.pickWay(&t)
	b, tip := t.branch, g.landed(&t, way)
	if tip == nil || len(added(b.tip, tip).steps()) == 0 {
		g.drop(whole)
		return
	}
	if way != byFastForward && g.chance(4) {
		clean := tip.content
		tip.content = g.edited(clean)
		if tip.own = difference(clean, tip.content); len(tip.parents) == 1 {
			tip.own = difference(tip.parents[0].content, tip.content)
		}
		g.note("edit slipped in", tip.String)
	}
	l := &landing{branch: b, index: len(b.landings), time: g.tick(), old: b.tip, tip: tip, commits: added(b.tip, tip), promotes: t.promotes}
	want := g.oracle.mayLand(l)
	g.note("landing by "+way, func() string { return "on " + b.name + " " + l.commits.spelt() })
	l.passed = g.backend.mayLand(l)
	g.checkVerdict("landing", want, l.passed)
	g.countLanding(l, want)
	g.tally[fmt.Sprintf("landing by %s, passed=%t", way, l.passed)]++
	if slices.ContainsFunc(l.change(), func(e edit) bool { return l.old.content.isSensitive(e.slot) }) {
		g.tally[fmt.Sprintf("sensitive landing, passed=%t", l.passed)]++
	}

	switch {
	case l.passed:
	case g.chance(20):
		g.note("forced landing", tip.String)
	case g.chance(60):
		g.reviewWell(whole)
		return
	default:
		g.drop(whole)
		return
	}
	b.tip, b.landings = tip, append(b.landings, l)
	g.move(b)
	if t.tip == whole.tip {
		g.drop(whole)
	}
}

func (g *game) drop(t *topic) {
	g.topics = slices.DeleteFunc(g.topics, func(other *topic) bool { return other == t })
}

// start tries a tag or a new protected branch, at any commit of a branch or of a topic on main's tip.
func (g *game) start() {
	b := g.anyBranch()
	at := pick(g, ancestry(b.tip)...)
	want := yes
	ahead := slices.DeleteFunc(slices.Clone(g.topics), func(t *topic) bool { return t.branch != g.main() || !t.tip.holds(t.branch.tip) })
	if len(ahead) > 0 && g.chance(20) {
		b, at = g.main(), pick(g, ahead...).tip
		want = g.oracle.mayLand(&landing{branch: b, index: len(b.landings), time: g.tick(), old: b.tip, tip: at, commits: added(b.tip, at)})
	} else if g.main().tip.holds(at) {
		b = g.main()
	}
	want = min(want, g.oracle.mayStart(b, at))

	what, ref := "tag", "refs/tags/v1"
	if g.chance(40) {
		what, ref = "new branch", "refs/heads/stable"
	}
	g.note(what, at.String)
	passed := g.backend.mayStart(ref, at)
	g.checkVerdict(what, want, passed)
	if i := slices.IndexFunc(b.landings, func(l *landing) bool { return l.tip == at }); passed && i >= 0 && len(g.branches) == 1 {
		g.cutRelease(at, i+1)
	}
}

func (g *game) cutRelease(at *commit, landings int) {
	release := &branch{name: "release", tip: at, landings: slices.Clone(g.main().landings[:landings])}
	g.branches = append(g.branches, release)
	g.move(release)
	g.note("release branch", at.String)
}
