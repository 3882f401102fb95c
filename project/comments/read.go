package comments

import (
	"cmp"
	"slices"
	"strconv"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
	"rein/project"
	"rein/project/findings"
)

// On returns the threads about a change, placed on its lines.
func On(p *project.Project, c gate.Change) ([]Thread, error) {
	x, err := Load(p)
	if err != nil || x.Empty() {
		return nil, err
	}
	work, err := p.Gate.WorkOf(c)
	if err != nil {
		return nil, err
	}
	tree := c.Tree
	if tree == "" && c.Tip != "" { // a branch with nothing to land
		if tree, err = p.Repo.TreeOf(c.Tip); err != nil {
			return nil, err
		}
	}
	taken, err := takenAlong(p, x.adrift(work), work, tree)
	if err != nil {
		return nil, err
	}
	return PlaceIn(p, append(taken, x.On(work)...), cmp.Or(c.Base, tree), tree)
}

// adrift returns the user's open threads on work that was begun on a protected branch, and had no commit or branch of its own yet.
func (x *Index) adrift(w *gate.Work) (threads []Thread) {
	for _, e := range x.first {
		isUnborn := e.Work != nil && e.Work.Commit == "" && x.protects(e.Work.Branch) && w.IsOwn(e.Key)
		if !isUnborn || w.Continues(e) || w.SharesBranch(e) {
			continue
		}
		if t, ok := x.thread(e); ok && !t.Resolved {
			threads = append(threads, t)
		}
	}
	return threads
}

// takenAlong keeps the threads whose files the work changes.
func takenAlong(p *project.Project, threads []Thread, w *gate.Work, tree gate.ID) ([]Thread, error) {
	if len(threads) == 0 {
		return nil, nil
	}
	changes, err := p.Repo.Diff(cmp.Or(w.Start, tree), tree)
	return slices.DeleteFunc(threads, func(t Thread) bool {
		return !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == t.Path })
	}), err
}

// ForAgent returns the open threads on the current branch's work, placed on the work tree's lines.
// It leaves out the words of anyone but the user and the people whom the policy lists.
func ForAgent(p *project.Project) ([]Thread, error) {
	x, err := Load(p)
	if err != nil || x.Empty() {
		return nil, err
	}
	tree, _, err := p.Gate.Tree("HEAD")
	if err != nil {
		tree = p.Repo.EmptyTree // nothing is committed yet
	}
	c, err := p.Gate.Pending(tree)
	if err != nil {
		return nil, err
	}
	work, err := p.Gate.WorkOf(c)
	if err != nil {
		return nil, err
	}
	isStranger := func(m Message) bool { return !m.Listed && !m.Own }
	threads := slices.DeleteFunc(x.On(work), func(t Thread) bool { return t.Resolved || isStranger(t.Messages[0]) })
	adrift := x.adrift(work)
	if len(threads)+len(adrift) == 0 {
		return nil, nil
	}
	status, err := p.Repo.StartStatus()()
	if err != nil {
		return nil, err
	}
	if len(status.Unmerged) == 0 {
		if c, err = p.Gate.Uncommitted(status, true); err != nil {
			return nil, err
		}
	}
	taken, err := takenAlong(p, adrift, work, c.Tree)
	if err != nil {
		return nil, err
	}
	threads = append(taken, threads...)
	for i := range threads {
		threads[i].Messages = slices.DeleteFunc(threads[i].Messages, isStranger)
	}
	return PlaceIn(p, threads, work.Start, c.Tree)
}

// Findings returns what model reviewers found in a change and its commits, where this clone ran them.
// A finding in an earlier commit is left out once its line is gone.
func Findings(p *project.Project, c gate.Change) ([]Thread, error) {
	if !findings.Exist(p.Repo.StateDir()) || c.Empty() {
		return nil, nil
	}
	listings, err := p.Gate.Records(c)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, l := range slices.Backward(listings) {
		if l.State != notes.Valid || l.Superseded {
			continue
		}
		for _, f := range findings.ReportOf(p.Repo.StateDir(), l.Entry).Findings {
			isSame := func(t Thread) bool {
				return t.Finding.File == f.File && t.Finding.Title == f.Title && t.Finding.Line == f.Line
			}
			if !slices.ContainsFunc(threads, isSame) {
				threads = append(threads, findingThread(p, l.Entry, f, len(threads)))
			}
		}
	}
	threads, err = PlaceIn(p, threads, c.Base, c.Tree)
	return slices.DeleteFunc(threads, func(t Thread) bool { return t.Outdated && t.anchor.Blob != "" }), err
}

func findingThread(p *project.Project, e *notes.Entry, f findings.Finding, n int) Thread {
	a := notes.Anchor{Path: f.File, Line: max(f.Line, 0), EndLine: max(f.Line, 0)}
	// Without its tree, a finding stays at the line that the model named.
	if version, err := p.Repo.VersionAt(e.Tree, f.File); err == nil && version.IsBlob() {
		a.Blob = version.ID()
	}
	m := Message{By: e.By, Time: e.Time, Text: cmp.Or(f.Title, f.Observed), Agent: e.Model.Reviewer, Own: true}
	spot := Spot{Path: a.Path, Line: a.Line, EndLine: a.EndLine}
	return Thread{ID: "finding-" + strconv.Itoa(n+1), Spot: spot, Messages: []Message{m}, Finding: &f, anchor: a}
}
