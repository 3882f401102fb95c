package explain

import (
	"slices"

	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/notes"
)

// markUsersTurn finds out whether a change that needs several people waits for the user too, who may have written part of it.
func (r Refusal) markUsersTurn(p *problem.Problem) error {
	people := r.Rules.Without(nil)
	i := slices.IndexFunc(people, func(m *policy.Member) bool { return m.IsPerson && r.isUser(m) })
	if !p.NeedsOthers || i < 0 {
		return nil
	}
	user := people[i]
	entries, err := r.History.Note(r.Span.To)
	if err != nil {
		return err
	}
	var approvers []*policy.Member
	for _, e := range entries {
		if m := r.Rules.Reviewer(e); m != nil && r.approvesAllCommits(e) {
			approvers = append(approvers, m)
		}
	}
	isWanted := func(w problem.Wanted) bool {
		return w.Unsigned == user.Name() || slices.Contains(w.Waiting, user.Name())
	}
	isColleagues := func(c *verify.Commit) bool {
		author := r.Rules.Place("", c.Author)
		return len(c.Parents) < 2 && author != nil && author != user
	}
	switch {
	case slices.Contains(approvers, user):
	case p.Code == problem.ReviewNeedsOwner:
		p.AwaitsUser = slices.ContainsFunc(p.Wanted, isWanted)
	case p.Code == problem.ReviewNeedsColleague && len(approvers) > 0:
		p.AwaitsUser = true // whoever has approved it had a hand in it, so it takes a second person
	default:
		p.AwaitsUser = slices.ContainsFunc(r.waiting(), isColleagues)
	}
	return nil
}

// approvesAllCommits reports whether a record is a person's approval of the whole span, given after it was committed.
func (r Refusal) approvesAllCommits(e *notes.Entry) bool {
	isWhole := e.Base == r.Span.From && e.Tree == r.Span.To
	return e.Kind == notes.Approve && isWhole && e.ByHand() && len(e.Makers) > 0 && verify.IsGood(e)
}
