package modeltest

import (
	"slices"
)

// hasRules reports whether the team started with owner rules. Only such a team makes the moves in this file.
func (g *game) hasRules() bool { return g.root.content.editionNumber() != plainEdition }

// askOwners has most of the owners that some commits need approve them, and now and then somebody else.
func (g *game) askOwners(policy content, commits run, approve func(person)) {
	for _, d := range policy.demands() {
		isOwned := func(c *commit) bool {
			return slices.ContainsFunc(c.own, func(e edit) bool { return d.paths.match(c.content.pathOf(e.slot)) })
		}
		if !slices.ContainsFunc(commits, isOwned) {
			continue
		}
		asked := slices.DeleteFunc(slices.Clone(d.owners), func(p person) bool { return p == commits[0].author && g.chance(85) })
		g.random.Shuffle(len(asked), func(i, j int) { asked[i], asked[j] = asked[j], asked[i] })
		for _, p := range asked[:min(len(asked), d.count)] {
			if g.chance(15) {
				p = g.anyone()
			}
			// A second approval by one person must not count twice, and a few are enough to show that.
			isTheirs := func(r *review) bool { return r.kind == byHand && r.by == p && slices.Equal(r.commits, commits) }
			if !slices.ContainsFunc(g.reviews, isTheirs) || g.chance(15) {
				approve(p)
			}
		}
	}
}

func (g *game) withEdition(c content, number int) content {
	c[settingsFile] = g.newValue()*value(len(editions)) + value(number)
	return c
}

func (g *game) changeRules() {
	t := g.newTopic(g.main(), g.main().tip)
	g.commitTo(t, "change of the rules", t.author, g.withEdition(t.tip.content, g.random.IntN(usableEditions)))
	if g.chance(25) {
		g.addCommit(t)
	}
	if g.chance(25) {
		g.signOverride(t)
		g.offer(t, 0)
		return
	}
	g.offer(t, 90)
}

// askTooMuch proposes a rule that can never be met.
func (g *game) askTooMuch() {
	old := g.main().tip
	tip := g.newCommit(ann, ann, g.withEdition(old.content, usableEditions+g.random.IntN(len(editions)-usableEditions)), old)
	g.note("rule that can never be met", run{tip}.spelt)
	if !g.refusesSettings(old, tip) {
		panic(fault("a rule that can never be met is no settings error"))
	}
}

// botsEdit is mostly inside the bot's paths.
func (g *game) botsEdit(c content) content {
	switch roll := g.random.IntN(100); {
	case roll < 8:
		return g.withEdition(c, g.random.IntN(usableEditions))
	case roll < 20:
		return g.edited(c)
	}
	var granted []slot
	for s := range catsLine {
		if c.edition().botPaths.match(c.pathOf(s)) {
			granted = append(granted, s)
		}
	}
	if granted == nil {
		return g.edited(c)
	}
	c[pick(g, granted...)] = g.newValue()
	return c
}

func (g *game) runBot() {
	b := g.anyBranch()
	t := &topic{branch: b, author: bot, base: b.tip, tip: b.tip}
	for range pick(g, 1, 1, 2) {
		g.commitTo(t, "commit by the bot", bot, g.botsEdit(t.tip.content))
	}
	if before := t.tip.content; g.chance(15) {
		g.commitTo(t, "bot's commit of passing content", bot, g.edited(before))
		g.commitTo(t, "commit by the bot", bot, before)
	}
	if g.chance(70) {
		g.signAsBot(t)
	}
	g.hurry(t)
}

// signAsBot now and then uses a person's automatic key, which is no bot.
func (g *game) signAsBot(t *topic) {
	if g.chance(10) {
		g.signPart(byModel, g.anyone(), t)
	} else {
		g.signPart(byBot, bot, t)
	}
}

// signOverride is mostly by someone who may, and as it should be.
func (g *game) signOverride(t *topic) {
	kind := override
	if g.chance(12) {
		kind = pick(g, automaticOverride, silentOverride)
	}
	g.signPart(kind, g.overrider(t.branch), t)
}

func (g *game) overrider(b *branch) person {
	if named := b.tip.content.edition().overriders; named != nil && g.chance(80) {
		return pick(g, named...)
	}
	return g.anyone()
}

func (g *game) overrideTopic(t *topic) {
	g.signOverride(t)
	if g.chance(70) {
		g.land(t)
	}
}

func (g *game) emergency() {
	b := g.anyBranch()
	t := g.newTopic(b, b.tip)
	g.commitTo(t, "urgent commit", t.author, g.edited(t.tip.content))
	if g.chance(40) {
		g.addCommit(t)
	}
	g.signOverride(t)
	g.hurry(t)
}

// hurry offers a topic that is to land with no reviewer. Some are rejected, and some are undone and tried again.
func (g *game) hurry(t *topic) {
	if len(t.commits()) == 0 {
		return
	}
	g.topics = append(g.topics, t)
	if g.chance(12) {
		g.signPart(rejection, g.anyone(), t)
	}
	if g.chance(65) {
		g.land(t)
		if g.chance(35) {
			pick(g, g.revert, g.revert, g.backport, g.approveLate)()
		}
	}
}

func (g *game) overrideLate() {
	b := g.anyBranch()
	if l := g.pickLanding(b, func(l *landing) bool { return !l.passed && !l.promotes }); l != nil {
		g.note("override after the landing", l.tip.String)
		g.signFor(override, g.overrider(b), nil, l.old, l.tip)
	}
}
