package team

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
)

// Awaited says who has yet to agree to a request. It explains a verdict, and decides nothing.
type Awaited struct {
	Count int           `json:"count"`
	Among []string      `json:"among"`
	Rules []gate.Wanted `json:"owner_rules,omitempty"`
}

func (a Awaited) String() string {
	const most = 10
	switch {
	case len(a.Among) < a.Count:
		return text.Count(a.Count, "more approval")
	case len(a.Among) == a.Count:
		return text.Join(a.Among)
	default:
		return fmt.Sprintf("%d of %s", a.Count, text.Some(a.Among, most))
	}
}

// await completes the outcome of a request whose review is not complete. A rejection is a refusal.
func (r *Remote) await(o Outcome, v gate.Verdict) (Outcome, error) {
	o.State = Waiting
	for _, p := range v.Problems {
		if p.Code == gate.ReviewRejected || p.Code == gate.RecordDamaged {
			return o, &gate.Refusal{Outcome: "not listed", Problem: p}
		}
		o.Awaited.Rules = append(o.Awaited.Rules, p.Wanted...)
	}
	agreed, err := r.whoAgreed(o.Request)
	if err != nil {
		return o, err
	}
	rules, needed := r.home.Rules, 1
	for _, requirement := range rules.Requirements(gate.AtMerge) {
		needed = max(needed, requirement.Count)
	}
	for _, ownership := range rules.OwnershipsOf([]string{gate.SignersFile}) {
		needed = max(needed, ownership.Count)
	}
	o.Awaited.Count = max(1, needed-len(agreed))
	for _, m := range rules.Without(nil) {
		if m.IsPerson && !slices.Contains(agreed, m) {
			o.Awaited.Among = append(o.Awaited.Among, m.Name())
		}
	}
	return o, nil
}

// whoAgreed lists the members who have approved the request by hand.
func (r *Remote) whoAgreed(q *Request) (agreed []*gate.Member, err error) {
	entries, err := r.p.Gate.Reviews().Read(q.commit.Tree)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.State != notes.Valid || e.Kind != notes.Approve || !e.ByHand() {
			continue
		}
		member := r.home.Rules.Reviewer(e)
		if member == nil || slices.Contains(agreed, member) {
			continue
		}
		// Someone who has left and asks again may give the same tree. Its old approvals are used up.
		if isOfThisRequest, _ := r.p.Repo.IsAncestor(q.commit.Parents[0], e.Tip); isOfThisRequest {
			agreed = append(agreed, member)
		}
	}
	return agreed, nil
}
