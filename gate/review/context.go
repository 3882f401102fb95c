package review

import (
	"slices"
	"time"

	"rein/gate/explain"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// This file tells a reviewer what has happened to a change before it came to them.

// ReviewedElsewhere returns who reviewed all of a change for another protected branch,
// where it is not approved for its own. Approving it then takes no new reading.
func (d *Desk) ReviewedElsewhere(c Change) (reviewers []explain.Reviewer, branch string, err error) {
	if c.Tip == "" || c.Resolution {
		return nil, "", nil
	}
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil || v.Rules.People() < 2 {
		return nil, "", err
	}
	v.IsOwn = nil
	requirement := v.Rules.Requirements(policy.AtMerge)[0]
	requirement.Paths, requirement.Grade = nil, policy.HandApproval
	q := v.ForAnyBranch().Question(requirement)
	considers := q.Considers
	q.Considers = func(e *notes.Entry) bool { return e.Branch != "" && e.Branch != v.Branch && considers(e) }
	covered, err := v.Cover(s, q)
	if err != nil || len(covered.Gaps) > 0 {
		return nil, "", err
	}
	// This branch may have owners who have never seen it.
	wanted, err := explain.Refusal{Verifier: v, History: d.history, Span: s}.Wanted()
	if err != nil || len(wanted) > 0 {
		return nil, "", err
	}
	var reviews []verify.Review
	for _, edge := range covered.Edges {
		reviews, branch = append(reviews, verify.Review{Entry: edge.Entry, Reviewer: v.Rules.Reviewer(edge.Entry)}), edge.Branch
	}
	return explain.Reviewers(reviews), branch, nil
}

// WasUndone reports whether a committed change brings back what its branch has taken and
// lost again. Its reviewer has to know that, and to read it afresh.
func (d *Desk) WasUndone(c Change) (bool, error) {
	if c.Tip == "" {
		return false, nil
	}
	l, err := d.Landing(policy.AtMerge, c)
	if err != nil || l.Onto.Tip == "" {
		return false, err
	}
	if landed, err := d.history.Holds(l.Onto.Tip, c.Tip); landed || err != nil {
		return false, err
	}
	l.Target, l.UserCounts = l.Onto.Tip, true
	v, err := d.history.Verifier(l)
	if err != nil {
		return false, err
	}
	usedUp := map[*notes.Entry]bool{}
	covered, err := v.Cover(v.Whole(), verify.Question{
		Considers: func(e *notes.Entry) bool { return e.Kind == notes.Approve && v.HasSay(e) },
		Accepts: func(edge verify.Edge) (bool, error) {
			flaw, err := v.ForAnyBranch().WeighUse(edge)
			usedUp[edge.Entry] = usedUp[edge.Entry] || flaw == verify.UsedUp
			return true, err
		},
	})
	// The search also tries approvals that lead nowhere, such as that of the state to which a revert returns.
	return slices.ContainsFunc(covered.Edges, func(edge verify.Edge) bool { return usedUp[edge.Entry] }), err
}

// A Rejection is who rejected a change, and why.
type Rejection struct {
	By     explain.Reviewer `json:"by"`
	Reason string           `json:"reason,omitempty"`
	Time   time.Time        `json:"time"`
	// Earlier is set where it was of an earlier version, and so no longer stops the change.
	Earlier bool `json:"earlier"`
	// Key is that of whoever rejected it.
	Key notes.Key `json:"-"`
}

// RejectedByOthers returns the rejections of a change that an approval with the key would leave standing.
func (d *Desk) RejectedByOthers(c Change, key notes.Key) ([]Rejection, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	objections, err := v.Objections(s)
	var rejections []Rejection
	for _, e := range objections {
		if !v.MayLift(key, e) {
			rejections = append(rejections, rejectionOf(v, e))
		}
	}
	return rejections, err
}

func rejectionOf(v *verify.Verifier, e *notes.Entry) Rejection {
	by := explain.ReviewerOf(verify.Review{Entry: e, Reviewer: v.Rules.Reviewer(e)})
	return Rejection{By: by, Reason: e.Reason, Time: e.Time, Key: e.Whose()}
}

// Rejections returns, oldest first, those that stand against a change, and people's rejections of
// its earlier versions. It leaves out one whose signer has since approved the work.
func (d *Desk) Rejections(c Change) ([]Rejection, error) {
	if some, err := d.history.Reviews().HasObjections(); err != nil || !some {
		return nil, err
	}
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	candidates, err := d.history.Rejections(func() ([]git.Change, error) { return d.history.Diff(c.Base, c.Tree) })
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	standing, err := v.Objections(s)
	if err != nil {
		return nil, err
	}
	work, err := d.WorkOf(c)
	if err != nil {
		return nil, err
	}
	approvals, err := d.approvalsOn(c)
	if err != nil {
		return nil, err
	}
	notes.CheckSignatures(candidates...)
	var all []Rejection
	for _, e := range candidates {
		if e.State != notes.Valid || !v.HasSay(e) {
			continue
		}
		isAnswered := slices.ContainsFunc(approvals, func(a *notes.Entry) bool {
			return v.SamePerson(a.Whose(), e.Whose()) && a.Time.After(e.Time)
		})
		r := rejectionOf(v, e)
		r.Earlier = !slices.ContainsFunc(standing, func(other *notes.Entry) bool { return other.ID() == e.ID() })
		if !r.Earlier || (e.ByHand() && !isAnswered && work.Continues(e)) {
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b Rejection) int { return a.Time.Compare(b.Time) })
	return all, nil
}

// approvalsOn returns the hand approvals on the trees of a change's commits.
func (d *Desk) approvalsOn(c Change) (approvals []*notes.Entry, err error) {
	for _, commit := range c.commits {
		entries, err := d.history.Reviews().Read(commit.Tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.State == notes.Valid && e.Kind == notes.Approve && e.ByHand() {
				approvals = append(approvals, e)
			}
		}
	}
	return approvals, nil
}

func (r Rejection) String() string {
	line := r.By.String() + " rejected this change"
	if r.Earlier {
		line = r.By.String() + " rejected an earlier version"
	}
	if r.Reason != "" {
		line += ": " + text.OneLine(r.Reason, 200)
	}
	return line
}
