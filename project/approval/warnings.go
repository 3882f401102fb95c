package approval

import (
	"cmp"
	"slices"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/comments"
)

const undoneWarning = "this brings back a change that has landed before and was undone"

// Warnings returns what a reviewer is told before they approve: what the diff would not show them.
func Warnings(p *project.Project, c gate.Change, key notes.Key) (warnings []string, err error) {
	if warnings, err = unresolved(p, c, key); err != nil || len(c.Committed()) == 0 {
		return warnings, err
	}
	g := p.Gate
	undone, err := g.WasUndone(c)
	if err != nil {
		return nil, err
	}
	if undone {
		warnings = append(warnings, undoneWarning)
	}
	unplaced, err := unknownAuthors(p, c, key)
	if err != nil {
		return nil, err
	}
	if len(unplaced) > 0 {
		warnings = append(warnings,
			"written by "+text.Some(unplaced, 5)+", whom the policy does not list; if that is you, a colleague must approve it")
	}
	own, err := g.SeemsOwn(c, key)
	if err != nil {
		return nil, err
	}
	if own {
		warnings = append(warnings,
			"you approved this before it was committed under another name; if you wrote it, a colleague must approve it")
	}
	files, err := filesOnlyInHistory(g, c)
	if len(files) > 0 {
		warnings = append(warnings, "the commits hold content that is gone from the result, and stays in history: "+
			text.Some(files, 5)+" (rein review diff shows it)")
	}
	return warnings, err
}

// unresolved names the open comments, and others' rejections of the change or of an earlier version.
func unresolved(p *project.Project, c gate.Change, key notes.Key) (lines []string, err error) {
	const mostThreads = 10
	rejections, err := p.Gate.Rejections(c)
	if err != nil {
		return nil, err
	}
	for _, r := range rejections {
		if r.Earlier && r.Key != key {
			lines = append(lines, r.String())
		}
	}
	warnOfRejections(p.Gate, c, key, func(line string) { lines = append(lines, line) })
	threads, err := comments.On(p, c)
	open := comments.Open(threads)
	for _, t := range open[:min(len(open), mostThreads)] {
		lines = append(lines, "unresolved: "+t.Summary())
	}
	if len(open) > mostThreads {
		lines = append(lines, "unresolved: "+text.Count(len(open)-mostThreads, "more comment")+"; see: rein review comments "+c.Name)
	}
	return lines, err
}

func filesOnlyInHistory(g *gate.Gate, c gate.Change) (files []string, err error) {
	transients, err := g.OnlyInHistory(c)
	for _, t := range transients {
		if !slices.Contains(files, t.Path) {
			files = append(files, t.Path)
		}
	}
	return files, err
}

// warnOfRejections names other people's rejections of a committed change, which no approval of the user's lifts.
func warnOfRejections(g *gate.Gate, c gate.Change, key notes.Key, warn func(line string)) {
	if c.Tip == "" {
		return
	}
	rejections, err := g.RejectedByOthers(c, key)
	for _, r := range rejections {
		warn(r.By.String() + " has rejected this change, which stands until they approve it: " + cmp.Or(r.Reason, "no reason given"))
	}
	if err != nil {
		warn(err.Error())
	}
}
