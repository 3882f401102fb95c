package review

import (
	"slices"

	"rein/gate/policy"
	"rein/gate/verify"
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
	// Record is a draft of the approval.
	Record notes.Record
}

// Assign returns what a model has yet to review for the holder of key.
func (d *Desk) Assign(c Change, key notes.Key) (Assignment, error) { return d.assign(c, key, true) }

// AssignAgain is Assign for a review that asks more than a model's earlier ones did. Only a person's approval spares it.
func (d *Desk) AssignAgain(c Change, key notes.Key) (Assignment, error) {
	return d.assign(c, key, false)
}

func (d *Desk) assign(c Change, key notes.Key, modelsCount bool) (a Assignment, err error) {
	stage := policy.AtMerge
	if c.Tip == "" {
		stage = policy.AtCommit
	}
	w, err := d.drafter(stage, c, key)
	if err != nil {
		return a, err
	}
	if a.Obstacles, err = w.Objections(w.span); err != nil || len(a.Obstacles) > 0 {
		return a, err
	}
	q := w.vouched(modelsCount)
	if !c.Resolution {
		covered, err := w.Cover(w.span, q)
		if err != nil || len(covered.Gaps) == 0 {
			return a, err
		}
		if !q.EachCommit && c.Base != c.Tree {
			step, err := w.step(w.span, q)
			if reached := covered.Gaps[0].From; reached != w.span.From && len(w.span.Onto) < 2 {
				step.Approved = append(step.Approved, reached)
			}
			return Assignment{Steps: []Step{step}}, err
		}
	}
	for _, commit := range w.span.Commits() {
		if err := w.assignCommit(&a, commit, q); err != nil {
			return a, err
		}
	}
	return a, nil
}

func (w drafter) assignCommit(a *Assignment, c *verify.Commit, q verify.Question) error {
	own, err := w.Own(c)
	if err != nil {
		return err
	}
	if proof, err := w.Prove(own, q); proof != nil || err != nil {
		return err
	}
	step, err := w.step(own, q)
	if err != nil {
		return err
	}
	step.Commit, step.Subject = c.ID, c.Subject
	objections, err := w.Objections(own)
	a.Steps, a.Obstacles = append(a.Steps, step), append(a.Obstacles, objections...)
	return err
}

// vouched asks for what a model need not read again. Where a model's approval can
// merge and an author's cannot, it does not build on theirs.
func (w drafter) vouched(modelsCount bool) verify.Question {
	needsColleague := w.Rules.People() > 1 && w.Rules.Review.ModelMerges
	considers := func(e *notes.Entry) bool {
		m := w.Rules.Reviewer(e)
		switch {
		case e.Kind != notes.Approve:
			return false
		case !e.ByHand():
			return modelsCount && e.Model != nil && (m != nil || e.Key == w.key)
		case needsColleague:
			return m != nil && m != w.Rules.Holder(w.key) && len(e.Makers) > 0
		default:
			return m != nil
		}
	}
	accepts := func(edge verify.Edge) (bool, error) {
		flaw, err := w.Weigh(edge, policy.Requirement{Count: 1, Independent: needsColleague})
		return flaw == verify.NoFlaw || flaw == verify.TooLate, err
	}
	return verify.Question{EachCommit: w.Rules.Needs(policy.AtMerge) == policy.EachCommit, Considers: considers, Accepts: accepts}
}

func (w drafter) step(s verify.Span, q verify.Question) (step Step, err error) {
	if step.Patch, err = w.patch(s, verify.Question{Considers: func(*notes.Entry) bool { return false }}); err != nil {
		return step, err
	}
	transients, err := w.Transients(s)
	if err != nil {
		return step, err
	}
	step.OnlyInHistory = describe(transients)
	if step.Record, err = w.draft(notes.Approve, s); err != nil || s.From == s.To {
		return step, err
	}
	if below, err := w.below(w.change, w.key); err != nil {
		return step, err
	} else if below != nil {
		if err := below.markRemoved(&step.Record); err != nil {
			return step, err
		}
	}
	if step.Rejected, err = w.lastRejected(s); err != nil {
		return step, err
	}
	old, err := w.history.Nearest(s, q.Considers)
	// A conflict can leave a file in the replay that no reviewer saw whole.
	if err != nil || old == nil || old.Replay == "" || old.Replay == s.To || old.Conflicted {
		return step, err
	}
	if counts, err := q.Accepts(verify.Edge{Entry: old.Entry, Span: s}); err != nil || !counts {
		return step, err
	}
	step.Approved = []ID{old.Replay}
	if step.Rejected != nil && old.Time.After(step.Rejected.Time) {
		step.Rejected = nil
	}
	return step, nil
}

// lastRejected finds a model's latest rejection of a change to the same base and files.
func (w drafter) lastRejected(s verify.Span) (*notes.Entry, error) {
	rejections, err := w.history.Rejections(func() ([]git.Change, error) { return w.history.Diff(s.From, s.To) })
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(rejections, func(a, b *notes.Entry) int { return b.Time.Compare(a.Time) })
	for _, e := range rejections {
		if e.Model == nil || e.Base != s.From || !verify.IsGood(e) {
			continue
		}
		stands, err := w.Stands(e, e.Tree)
		if stands && err == nil {
			stands, err = w.history.HasTree(e.Tree)
		}
		if stands || err != nil {
			return e, err
		}
	}
	return nil, nil
}

// IsApproved reports whether a change has an approval that would let it be
// committed, even where the policy asks for none.
func (d *Desk) IsApproved(c Change) (bool, error) {
	unapproved, err := d.Unapproved(c)
	return len(unapproved) == 0 && err == nil, err
}

// Unapproved lists the commits that keep a change from being approved in that sense.
func (d *Desk) Unapproved(c Change) ([]ID, error) {
	if c.Empty() {
		return nil, nil
	}
	v, _, err := d.verifier(policy.AtCommit, c)
	if err != nil {
		return nil, err
	}
	q := v.Question(policy.Requirement{Count: 1})
	q.EachCommit = false
	covered, err := v.Cover(v.Whole(), q)
	var commits []ID
	for _, gap := range covered.Gaps {
		for _, commit := range gap.Commits() {
			if covered.Proofs[commit.ID] == nil {
				commits = append(commits, commit.ID)
			}
		}
	}
	return commits, err
}
