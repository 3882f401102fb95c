package team

import (
	"rein/gate"
	"rein/internal/text"
	"rein/notes"
	"rein/project/approval"
	"rein/project/checker"
	"rein/project/identity"
)

// A Member is the person who accepts a request, as a door reaches them.
type Member interface {
	approval.Person
	// Show tells them who asks, before any warning or question.
	Show(*Request)
}

// MayAccept refuses in a coding agent's session. Accept asks this itself, and a door may ask sooner.
func MayAccept(user *identity.User, email string) error {
	return user.PeopleOnly("who may sign is a person's decision", (&Request{Email: email}).AcceptCommand())
}

// Accept signs the user's approval of a person's request. If the policy needs no more
// approvals, it runs the required checks and lands the request.
func (r *Remote) Accept(email string, member Member, c checker.Checker) (Outcome, error) {
	if err := MayAccept(r.p.User, email); err != nil {
		return Outcome{}, err
	}
	rules := *r.home.Rules
	if r.p.User.Member(rules.Team) == nil {
		return Outcome{}, gate.UsageError("your key is not listed, so your approval would not count; to join, run: rein trust join")
	}
	q, err := r.request(email)
	if err != nil {
		return Outcome{}, err
	}
	if q.isGranted(rules.Team) {
		return Outcome{Request: q, State: Listed, Target: r.home.Name}, nil
	}
	if len(q.Signers) == 0 {
		p := gate.Problem{Code: RequestMissing, Summary: r.name + " has no request from " + email}
		p.Offer("have them run", "rein trust join")
		p.Offer("or see who has asked", "rein review queue")
		return Outcome{}, &gate.Refusal{Problem: p}
	}
	merged, err := r.makeMergeable(q)
	if err != nil {
		return Outcome{}, err
	}
	after, err := r.p.Gate.RulesAt(merged)
	if err != nil {
		return Outcome{}, err
	}
	member.Show(q)
	for _, line := range warningsOf(q, rules, *after) {
		member.Warn(line)
	}
	if q.tip != q.pushed {
		member.Warn("the request conflicts with " + r.home.Name + ", so it is rebuilt, and any earlier approval must be given again")
	}
	if err := r.approve(q, member); err != nil {
		return Outcome{}, err
	}
	return r.land(q, c)
}

// makeMergeable returns the tree that landing the request would give. A request
// that conflicts with the default branch is first built again on its tip.
func (r *Remote) makeMergeable(q *Request) (gate.ID, error) {
	merged, err := r.p.Repo.Merge(r.home.Tip, q.tip)
	if err != nil || merged.Clean {
		return merged.Tree, err
	}
	if err := r.refuseRejected(q); err != nil {
		return "", err
	}
	credits, err := r.p.Repo.People([]gate.ID{q.commit.ID})
	if err != nil {
		return "", err
	}
	if err := r.build(q, credits[0].Author); err != nil {
		return "", err
	}
	return q.commit.Tree, nil
}

// refuseRejected keeps a rebuilt request from shedding a colleague's rejection.
func (r *Remote) refuseRejected(q *Request) error {
	if err := r.syncRecords(); err != nil {
		return err
	}
	c, err := r.change(q.tip)
	if err != nil {
		return err
	}
	signer, err := r.p.User.Hand(r.home.Rules.Team)
	if err != nil {
		return err
	}
	rejections, err := r.p.Gate.RejectedByOthers(c, signer.Key())
	if err != nil || len(rejections) == 0 {
		return err
	}
	p := gate.Problem{Code: gate.ReviewRejected, Summary: rejections[0].By.String() + " has rejected the request"}
	p.Add("reason", text.OneLine(rejections[0].Reason, 200))
	p.Offer("it stands until they run", "rein review approve "+c.Name)
	return &gate.Refusal{Outcome: "refused", Problem: p}
}

// approve signs, and leaves the request and its records on the remote.
func (r *Remote) approve(q *Request, member Member) error {
	c, err := r.change(q.tip)
	if err != nil {
		return err
	}
	result, err := approval.Sign(r.p, approval.Request{Kind: notes.Approve, Change: c}, member)
	if err != nil {
		return err
	}
	if !result.Sent {
		if err := r.syncRecords(); err != nil {
			return err
		}
	}
	if err := r.push(q); err != nil {
		p := gate.Problem{Code: RequestNotSent, Summary: r.name + " did not take the rebuilt request", Details: gitSaid(err)}
		return notLanded(q, p)
	}
	return nil
}
