package modeltest

import (
	"fmt"
	"slices"
)

// turn makes one move. One that is impossible just now does nothing.
func (g *game) turn() {
	g.topics = slices.DeleteFunc(g.topics, func(t *topic) bool { return len(t.commits()) == 0 })
	among := func(topics []*topic, move func(*topic)) func() {
		return func() {
			if len(topics) > 0 {
				move(pick(g, topics...))
			} else {
				g.startTopic()
			}
		}
	}
	onTopic := func(move func(*topic)) func() { return among(g.topics, move) }
	behind := slices.DeleteFunc(slices.Clone(g.topics), func(t *topic) bool { return t.tip.holds(t.branch.tip) })
	type move struct {
		weight int
		make   func()
	}
	moves := []move{
		{10, g.startTopic}, {3, onTopic(g.stack)}, {3, g.rename}, {2, g.removeCat},
		{6, g.revert}, {5, g.landAgain}, {5, g.backport}, {4, g.promote},
		{3, onTopic(g.addCommit)}, {2, onTopic(g.amend)}, {4, among(behind, g.rebase)}, {4, among(behind, g.catchUp)},
		{4, onTopic(g.reviewWell)}, {4, onTopic(g.reviewAnyhow)}, {5, onTopic(g.reject)}, {1, onTopic(g.lift)},
		{14, onTopic(g.land)}, {10, among(behind, g.land)}, {3, g.approveLate}, {6, g.start}, {2, g.checkHistory},
	}
	if g.hasRules() {
		moves = append(moves, []move{
			{10, g.runBot}, {2, onTopic(g.signAsBot)}, {7, g.emergency}, {4, onTopic(g.overrideTopic)}, {2, g.overrideLate},
			{4, g.approveLate}, {4, g.changeRules}, {1, g.askTooMuch},
		}...)
	}
	total := 0
	for _, m := range moves {
		total += m.weight
	}
	roll := g.random.IntN(total)
	for _, m := range moves {
		if roll -= m.weight; roll < 0 {
			m.make()
			return
		}
	}
}

func (g *game) newCommit(author, committer person, c content, parents ...*commit) *commit {
	g.commits++
	made := &commit{number: g.commits, parents: parents, content: c, author: author, committer: committer, time: g.tick()}
	if len(parents) == 1 {
		made.own = difference(parents[0].content, c)
	}
	if author != bot && g.chance(25) {
		made.address = pick(g, privateAddress, mappedAddress, strayAddress)
	}
	return made
}

func (g *game) newValue() value {
	g.values++
	return g.values
}

// edited returns the content with one or two new edits.
func (g *game) edited(c content) content {
	for range pick(g, 1, 1, 2) {
		s := slot(g.random.IntN(int(firstName)))
		if g.chance(12) {
			s = firstShort + slot(g.random.IntN(shortFiles))
		}
		c[s] = g.newValue()
	}
	return c
}

// commitTo adds a commit to a topic, with what its author's hooks would sign.
func (g *game) commitTo(t *topic, move string, author person, c content) {
	if c == t.tip.content {
		return
	}
	made := g.newCommit(author, author, c, t.tip)
	g.note(move, func() string { return run{made}.spelt() })
	if made.address != listedAddress {
		g.tally["author under another address"]++
	}
	if author != bot && g.chance(30) {
		g.signFor(uncommitted, author, nil, t.tip, made)
	}
	if g.chance(70) {
		g.signFor(commitRecord, author, nil, t.tip, made)
	}
	t.tip = made
}

func (g *game) newTopic(b *branch, base *commit) *topic {
	return &topic{branch: b, author: g.anyone(), base: base, tip: base}
}

// offer puts a topic up for review. Some land at once, so that the others fall behind.
func (g *game) offer(t *topic, percentReviewed int) {
	if len(t.commits()) == 0 {
		return
	}
	g.topics = append(g.topics, t)
	if g.chance(percentReviewed) {
		g.reviewWell(t)
	} else if g.chance(70) {
		g.reviewAnyhow(t)
	}
	if g.chance(40) {
		g.land(t)
	}
}

func (g *game) anyBranch() *branch {
	if g.chance(80) {
		return g.main()
	}
	return pick(g, g.branches...)
}

func (g *game) startTopic() {
	b := g.anyBranch()
	g.write(g.newTopic(b, b.tip), "commit")
}

func (g *game) stack(lower *topic) {
	if !lower.promotes {
		g.write(g.newTopic(lower.branch, lower.tip), "commit on another topic")
	}
}

func (g *game) write(t *topic, move string) {
	g.commitTo(t, move, t.author, g.edited(t.tip.content))
	for range pick(g, 0, 0, 1, 1, 2) {
		g.addCommit(t)
	}
	g.offer(t, 75)
}

func (g *game) addCommit(t *topic) {
	own := added(t.base, t.tip).steps()
	switch {
	case t.promotes:
	case len(own) > 0 && g.chance(20):
		if c, isClean := t.tip.content.with(pick(g, own...).own[:1].reversed()); isClean {
			g.commitTo(t, "commit that removes a topic's own content", t.author, c)
		}
	case g.chance(6):
		g.commitTo(t, "commit by someone else", g.anyone(), g.edited(t.tip.content))
	case g.chance(10):
		// The content is gone by the end, so an approval of the range as it was has the same difference.
		before := t.tip.content
		g.commitTo(t, "commit of passing content", t.author, g.edited(before))
		g.commitTo(t, "commit that removes a topic's own content", t.author, before)
	default:
		g.commitTo(t, "further commit", t.author, g.edited(t.tip.content))
	}
}

func (g *game) amend(t *topic) {
	if last := t.tip; len(last.parents) == 1 && !t.promotes {
		t.tip = last.parents[0]
		g.commitTo(t, "amend", last.author, g.edited(last.content))
	}
}

func (g *game) rename() {
	t := g.newTopic(g.main(), g.main().tip)
	c, file := t.tip.content, firstName+slot(g.random.IntN(longFiles))
	c[file] = g.newValue()
	move := "rename"
	if c.isSensitive(file) && !t.tip.content.isSensitive(file) {
		move = "rename into the sensitive folder"
	}
	g.commitTo(t, move, t.author, c)
	g.offer(t, 90)
}

func (g *game) removeCat() {
	t := g.newTopic(g.main(), g.main().tip)
	c := t.tip.content
	c[catsLine] = 1
	g.commitTo(t, "removal from the list", t.author, c)
	g.offer(t, 90)
	if g.chance(50) {
		g.revert()
	}
}

// pickLanding prefers the latest ones. It returns nil if there is none.
func (g *game) pickLanding(b *branch, test func(*landing) bool) *landing {
	found := slices.DeleteFunc(slices.Clone(b.landings), func(l *landing) bool { return !test(l) })
	if len(found) == 0 {
		return nil
	}
	return pick(g, found[max(0, len(found)-3):]...)
}

func (l *landing) change() change { return difference(l.old.content, l.tip.content) }

// takes reports whether all of a change is new to a content, and applies to it.
func (c content) takes(edits change) bool {
	return len(edits) > 0 && !slices.ContainsFunc(edits, func(e edit) bool { return c[e.slot] != e.from })
}

func (g *game) revert() {
	b := g.anyBranch()
	l := g.pickLanding(b, func(l *landing) bool { return b.tip.content.takes(l.change().reversed()) })
	if l == nil {
		return
	}
	move := "revert"
	if l.tip.content[catsLine] > l.old.content[catsLine] {
		move = "revert of a removal from the list"
	}
	t := g.newTopic(b, b.tip)
	c, _ := b.tip.content.with(l.change().reversed())
	g.commitTo(t, move, t.author, c)
	g.offer(t, 80)
	if g.chance(50) {
		g.landAgain()
	}
}

func (g *game) landAgain() {
	b := g.anyBranch()
	if l := g.pickLanding(b, func(l *landing) bool { return b.tip.content.takes(l.change()) }); l != nil {
		g.copyTo(b, l, "reverted change again", 35)
	}
}

func (g *game) backport() {
	from, to := g.main(), g.branches[len(g.branches)-1]
	if g.chance(20) {
		from, to = to, from
	}
	if l := g.pickLanding(from, func(l *landing) bool { return from != to && to.tip.content.takes(l.change()) }); l != nil {
		g.copyTo(to, l, "backport", 20)
	}
}

// copyTo cherry-picks a landing's commits.
func (g *game) copyTo(b *branch, l *landing, move string, percentReviewed int) {
	t := g.newTopic(b, b.tip)
	t.author = l.commits[0].author
	if t.tip = g.replay(l.commits, b.tip, t.author); t.tip == nil {
		return
	}
	commits := t.commits()
	g.note(move, func() string { return "for " + b.name + " " + commits.spelt() })
	if len(commits) > 0 && g.chance(50) {
		g.signFor(byHand, t.author, b, b.tip, t.tip)
	}
	g.offer(t, percentReviewed)
}

func (g *game) promote() {
	from, to := g.branches[len(g.branches)-1], g.main()
	if g.chance(60) {
		from, to = to, from
	}
	t := &topic{branch: to, author: g.anyone(), base: to.tip, tip: from.tip, promotes: true}
	if commits := t.commits(); len(commits) > 0 && len(commits) < 7 {
		g.note("promotion", func() string { return fmt.Sprint(from.name, " to ", to.name, " ", commits) })
		if g.chance(80) {
			g.signFor(byHand, g.anyone(), to, to.tip, t.tip)
		}
		g.land(t)
	}
}

// replay rebases commits as git does, without merges and those that become empty. It returns nil at a conflict.
func (g *game) replay(commits run, onto *commit, committer person) *commit {
	for _, c := range commits.steps() {
		next, isClean := onto.content.with(c.own)
		if !isClean {
			return nil
		}
		if next != onto.content {
			onto = g.newCommit(c.author, committer, next, onto)
			onto.address = c.address
		}
	}
	return onto
}

// rebased leaves the lower part of a stack behind if it is in the way.
func (g *game) rebased(t *topic, committer person) *commit {
	if tip := g.replay(t.commits(), t.branch.tip, committer); tip != nil {
		return tip
	}
	own := slices.DeleteFunc(t.commits(), t.base.holds)
	return g.replay(own, t.branch.tip, committer)
}

func (g *game) rebase(t *topic) {
	if t.promotes || t.tip.holds(t.branch.tip) {
		return
	}
	if tip := g.rebased(t, pick(g, t.author, t.author, t.author, g.anyone())); tip != nil {
		t.base, t.tip = t.branch.tip, tip
		commits := t.commits()
		g.note("rebase of a topic", commits.spelt)
	}
}

// joined returns the clean merge of two commits' contents, if they have one merge base.
func joined(a, b *commit) (result content, isClean bool) {
	bases := mergeBases(a, b)
	if len(bases) != 1 {
		return result, false
	}
	return merge(bases[0].content, a.content, b.content)
}

// mergeInto returns the commit that merges a topic's branch into it.
func (g *game) mergeInto(t *topic, c content) *commit {
	made := g.newCommit(t.author, t.author, c, t.tip, t.branch.tip)
	made.subject = "Merge branch '" + t.branch.name + "' into topic"
	return made
}

func (g *game) catchUp(t *topic) {
	if c, isClean := joined(t.tip, t.branch.tip); isClean && !t.tip.holds(t.branch.tip) {
		made := g.mergeInto(t, c)
		t.tip = made
		g.note("merge into a topic", func() string { return run{made}.spelt() })
	}
}
