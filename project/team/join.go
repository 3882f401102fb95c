package team

import (
	"slices"

	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/approval"
)

// A State is how far a request has come.
type State string

// The states.
const (
	Waiting     State = "waiting"      // more members must agree
	Agreed      State = "agreed"       // enough have, and the next to accept it lands it
	PullRequest State = "pull-request" // enough have, and the remote takes no push to the default branch
	Landed      State = "landed"       // it has just landed
	Listed      State = "listed"       // there was nothing to do
)

// An Outcome is where joining or accepting has left a request.
type Outcome struct {
	*Request
	State    State
	Target   string        // the default branch
	Awaited  Awaited       // set while it is Waiting
	Refusal  []gate.Detail // why the remote took no push
	Warnings []string
}

// Join asks the team to list the user's keys, and their login if one is given. It leaves
// the work tree, the index and the local branches alone, and is safe to repeat.
func (r *Remote) Join(login string) (Outcome, error) {
	user, err := r.user()
	if err != nil {
		return Outcome{}, err
	}
	listing, err := r.p.User.Listing()
	if err != nil {
		return Outcome{}, err
	}
	team := r.home.Rules.Team
	lines := slices.DeleteFunc(slices.Clone(listing), func(s gate.Signer) bool { return team.Holder(s.Key) != nil })
	if len(lines) == 0 {
		return r.listedAlready(listing, login)
	}
	if err := checkLogin(team, team.Named(user.Email), login); err != nil {
		return Outcome{}, err
	}
	for i := range lines {
		lines[i].Emails = []string{user.Email}
	}
	if login != "" {
		lines[0].Logins = []string{login}
	}
	q, err := r.request(user.Email)
	if err != nil {
		return Outcome{}, err
	}
	o := Outcome{Request: q, State: Agreed, Target: r.home.Name}
	if !q.asksFor(lines) {
		if len(q.Signers) > 0 {
			o.Warnings = append(o.Warnings, "this replaces the open request for the key "+text.Join(q.Fingerprints()))
		}
		q.Signers = lines
		if err := r.send(q, user); err != nil {
			return Outcome{}, err
		}
	}
	if err := r.signOwn(q); err != nil {
		return Outcome{}, err
	}
	if err := r.syncRecords(); err != nil {
		o.Warnings = append(o.Warnings, err.Error()) // members can accept it without the newcomer's record
	}
	v, err := r.verdict(q.tip)
	if err != nil || v.Reviewed() {
		return o, err
	}
	return r.await(o, v)
}

// asksFor reports whether the request has those keys, and any login that they have.
func (q *Request) asksFor(lines []gate.Signer) bool {
	return slices.EqualFunc(q.Signers, lines, func(asked, s gate.Signer) bool {
		return asked.Key == s.Key && asked.Options() == s.Options() && (len(s.Logins) == 0 || slices.Equal(asked.Logins, s.Logins))
	})
}

func (r *Remote) listedAlready(listing []gate.Signer, login string) (Outcome, error) {
	team := r.home.Rules.Team
	member := r.p.User.Member(team)
	if member == nil {
		return Outcome{}, gate.Usagef("your key is listed for the automatic records of %s, and not as a person's; %s",
			team.Holder(listing[0].Key).Name(), withoutRemote)
	}
	if err := checkLogin(team, member, login); err != nil {
		return Outcome{}, err
	}
	o := Outcome{Request: &Request{Email: member.Name(), Signers: listing}, State: Listed, Target: r.home.Name}
	if login != "" && team.WithLogin(login) == nil {
		command := "rein trust add " + text.Shell(member.Name()) + " --login " + text.Shell(login)
		o.Warnings = []string{"your login is not listed; add it with: " + command}
	}
	return o, nil
}

// send builds the request and pushes it.
func (r *Remote) send(q *Request, user git.Person) error {
	if err := r.build(q, user); err != nil {
		return err
	}
	if _, err := r.p.Gate.RulesAt(q.tip); err != nil {
		return err
	}
	if err := r.push(q); err != nil {
		p := gate.Problem{Code: RequestNotSent, Summary: r.name + " did not take the branch " + q.Branch, Details: gitSaid(err)}
		p.Offer("once you may push there, run again", "rein trust join")
		p.Offer("or send a member the output of", "rein trust key")
		p.Offer("they run this, and commit it", "rein trust add "+text.Shell(q.Email)+" KEY")
		return &gate.Refusal{Outcome: "not sent", Problem: p}
	}
	return nil
}

// push moves the request's branch to its tip, unless someone else has moved it since it was read.
func (r *Remote) push(q *Request) error {
	if q.tip == q.pushed {
		return nil
	}
	if err := r.p.Repo.UpdateRemoteRef(r.name, history.Heads+q.Branch, q.tip, q.pushed); err != nil {
		return err
	}
	q.pushed = q.tip
	return nil
}

// signOwn approves the user's own request, which counts where one of their keys is listed already.
func (r *Remote) signOwn(q *Request) error {
	if r.p.User.Agent() != nil {
		return nil
	}
	c, err := r.change(q.tip)
	if err != nil {
		return err
	}
	return approval.SignUnasked(r.p, c, "rein trust join")
}
