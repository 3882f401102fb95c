package modeltest

import "slices"

// touches asks whether an edit changes a path that passes the test. A file that the branch
// or the landing moves has several names, and only that under which an edit lands is sure to count.
func (t trial) touches(e edit, test func(path string) bool) answer {
	if e.slot.isName() {
		var before, after content
		before[e.slot], after[e.slot] = e.from, e.to
		return sure(test(before.pathOf(e.slot)) || test(after.pathOf(e.slot)))
	}
	isRenamed := e.slot.isLine() && t.commits.edits().editsSlot(e.slot.file())
	if test(t.old.content.pathOf(e.slot)) {
		return perhaps(isRenamed).not()
	}
	passesIn := func(c content) bool {
		return c[e.slot.file()] != t.old.content[e.slot.file()] && test(c.pathOf(e.slot))
	}
	return perhaps(slices.ContainsFunc(t.commits, func(c *commit) bool { return passesIn(c.content) || passesIn(c.parents[0].content) }))
}

func (t trial) anyTouches(edits change, test func(path string) bool) answer {
	result := no
	for _, e := range edits {
		result = max(result, t.touches(e, test))
	}
	return result
}

// byPolicy puts a question to the target's policy. Where the push changes the policy, its later
// commits may have to meet the new one too, and history, which cannot tell pushes apart, may ask that alone.
func (t trial) byPolicy(ask func(policy content) answer) answer {
	result := ask(t.old.content)
	for _, c := range t.commits {
		isFollowed := len(t.commits) > 1 && slices.ContainsFunc(c.own, func(e edit) bool { return e.slot.isPolicy() })
		if isFollowed && (result == yes || t.isPast) && ask(c.content) != result {
			return maybe
		}
	}
	return result
}

// part returns the trial as if there were only the files that matter. An exception is for all of a change or none.
func (t trial) part(isWanted func(edit) bool) trial {
	var matters [slots]bool
	wanted := t.steps.edits().where(isWanted)
	for s := range slots {
		matters[s] = wanted.editsFile(s) || isWanted(edit{s, t.old.content[s], t.old.content[s]})
	}
	keep := func(e edit) bool { return matters[e.slot] }
	narrowed := func(c content) content {
		for s := range slots {
			if !matters[s] {
				c[s] = 0
			}
		}
		return c
	}
	stepsOf := func(commits run) (kept run) {
		for _, c := range commits {
			kept = append(kept, &commit{content: narrowed(c.content), own: c.own.where(keep)})
		}
		return kept.steps()
	}
	part := t
	part.steps, part.reviews = stepsOf(t.steps), nil
	for _, whole := range t.reviews {
		r := *whole
		r.whole = whole
		r.before, r.after, r.change, r.commits = narrowed(r.before), narrowed(r.after), r.change.where(keep), stepsOf(r.commits)
		landsWhole := len(whole.change.where(t.steps.edits().writes)) == len(whole.change)
		if len(r.commits) > 0 && landsWhole && !whole.isException() && t.isLink(whole) == yes {
			part.reviews = append(part.reviews, &r)
		}
	}
	return part
}
