package gate

import (
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// An Assignment is what is left of a change for a model to review. With no
// obstacle and no step, the change is approved already.
type Assignment struct {
	// Obstacles stand against the change. No model's run can lift them.
	Obstacles []*notes.Entry
	Steps     []Step
}

// A Step is one edge for a model to approve or reject.
type Step struct {
	Patch // all of it
	// Approved holds trees to which approvals lead from Patch.From, so that
	// reading the difference from any of them completes the review.
	Approved []ID
	// Rejected is a model's latest rejection of an earlier draft, or nil.
	Rejected *notes.Entry
	// Record is a draft that lacks its kind.
	Record notes.Record
}

// Assign returns what a model has yet to review for the holder of key.
func (g *Gate) Assign(c Change, key notes.Key) (Assignment, error) {
	j, err := g.judgeOf(c)
	if err != nil {
		return Assignment{}, err
	}
	r, whole := j.vouched(key), j.spanOfChange(c)
	a := Assignment{Obstacles: j.obstaclesTo(whole)}
	if len(a.Obstacles) > 0 {
		return a, j.err
	}
	commits := j.nodes
	if c.Resolution {
		commits = []*node{j.tip()}
	} else if cov := j.cover(r); cov.covered || j.err != nil {
		return a, j.err
	} else if !r.eachCommit && c.Base != c.Tree {
		step := j.step(whole, r)
		if len(cov.edges) > 0 && len(cov.bases) < 2 {
			step.Approved = append(step.Approved, cov.reached)
		}
		if len(commits) > 1 && c.Tip != "" {
			step.Record.Via = j.stops(c)
		}
		return Assignment{Steps: []Step{step}}, j.err
	}
	for _, n := range commits {
		if j.explainCommit(r, n) == nil {
			step := j.step(j.spanOf(n), r)
			step.Commit, step.Subject = n.ID, n.Subject
			a.Steps, a.Obstacles = append(a.Steps, step), append(a.Obstacles, j.obstaclesTo(j.spanOf(n))...)
		}
	}
	return a, j.err
}

// vouched is the rule that counts what a model need not read again. Where a
// model's approval can merge and an author's cannot, it does not build on theirs.
func (j *judge) vouched(key notes.Key) rule {
	return rule{eachCommit: j.Needs(AtMerge) == EachCommit, accepts: func(e *notes.Entry, c claim) bool {
		m := j.member(e)
		switch {
		case e.Kind != notes.Approve:
			return false
		case !e.ByHand():
			return e.Model != nil && (m != nil || e.Key == key) && j.unopposed(e, c)
		case j.People() > 1 && j.Review.ModelMerges:
			return m != nil && m != j.Member(key, notes.Auto) && j.independent(e, c) && j.unopposed(e, c)
		default:
			return m != nil && j.unopposed(e, c)
		}
	}}
}

func (j *judge) obstaclesTo(s span) []*notes.Entry {
	if s.from == s.to {
		return j.against(s.from, s.to, j.claimOf(s).files)
	}
	return j.opposition(s)
}

func (j *judge) step(s span, r rule) Step {
	nobody := rule{accepts: func(*notes.Entry, claim) bool { return false }}
	step := Step{Patch: j.patch(s, nobody), Record: j.draft("", s)}
	if s.from == s.to {
		return step
	}
	step.Rejected = j.lastRejected(s)
	old := j.nearest(s, func(e *notes.Entry) bool {
		return r.accepts(e, claim{files: func() []git.Change { return e.Files }, commits: s.commits})
	})
	// A conflict can leave a file in the replay that no reviewer saw whole.
	if old != nil && old.onSpan != "" && !old.conflicted {
		step.Approved = []ID{old.onSpan}
		if step.Rejected != nil && old.Time.After(step.Rejected.Time) {
			step.Rejected = nil
		}
	}
	return step
}

// lastRejected finds a model's rejection of a change to the same base and files.
func (j *judge) lastRejected(s span) *notes.Entry {
	if !j.hasObjections() {
		return nil
	}
	var found []*notes.Entry
	files := j.diff(s.from, s.to)
	for _, f := range files[:min(len(files), maxFiles)] {
		for _, lead := range j.objections(f.Path) {
			if lead.Old == notes.DigestOf(f.Old) {
				found = append(found, j.follow(f.Path, lead)...)
			}
		}
	}
	found = slices.DeleteFunc(distinct(found), func(e *notes.Entry) bool {
		return e.State != notes.Valid || e.Kind != notes.Reject || e.Model == nil || e.Base != s.from || !j.stands(e, e.Tree) || !j.hasTree(e.Tree)
	})
	if len(found) == 0 {
		return nil
	}
	return slices.MaxFunc(found, func(a, b *notes.Entry) int { return a.Time.Compare(b.Time) })
}

// TaskNames returns the definitions of done that the commits were made under.
func (g *Gate) TaskNames(commits []git.Commit) ([]string, error) {
	trees := make([]ID, len(commits))
	for i, c := range commits {
		trees[i] = c.Tree
	}
	if err := g.Runs().Load(trees...); err != nil {
		return nil, err
	}
	var names []string
	for _, tree := range trees {
		tasks, err := g.Linked(tree)
		if err != nil {
			return nil, err
		}
		for _, task := range tasks {
			if !slices.Contains(names, task.Name) {
				names = append(names, task.Name)
			}
		}
	}
	return names, nil
}

// Linked returns the definitions of done that a tree was committed under.
func (g *Gate) Linked(tree ID) ([]*notes.Task, error) {
	entries, err := g.Runs().Read(tree)
	var tasks []*notes.Task
	for _, e := range entries {
		if e.State == notes.Valid && e.Kind == notes.Link {
			tasks = append(tasks, e.Task)
		}
	}
	return tasks, err
}
