package team

import (
	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/project/checker"
)

// land puts a request on the default branch, if the verifier passes it. Where another
// push gets there first, it starts again from the new tip.
func (r *Remote) land(q *Request, c checker.Checker) (Outcome, error) {
	const maxAttempts = 5
	o := Outcome{Request: q, State: Landed, Target: r.home.Name}
	for range maxAttempts {
		landing, err := r.merge(q)
		if err != nil {
			return o, err
		}
		v, err := r.checked(landing, c)
		switch {
		case err != nil:
			return o, err
		case !v.Reviewed():
			return r.await(o, v)
		case !v.OK():
			return o, notLanded(q, v.Problems[0])
		}
		pushErr := r.p.Repo.PushWithHooks(r.name, string(landing)+":"+history.Heads+r.home.Name)
		if pushErr == nil {
			// A branch that stays is harmless, since the default branch holds it.
			_ = r.p.Repo.UpdateRemoteRef(r.name, history.Heads+q.Branch, "", q.pushed)
			return o, nil
		}
		tried := r.home.Tip
		if err := r.fetch(); err != nil {
			return o, err
		}
		if r.home.Tip == tried {
			return r.leaveForPullRequest(o, landing, pushErr)
		}
		if q.isGranted(r.home.Rules.Team) {
			return o, nil // another member has landed it
		}
		if err := r.syncRecords(); err != nil {
			return o, err
		}
	}
	return o, notLanded(q, gate.Problem{Code: RequestNotSent, Summary: r.home.Name + " moved each time that the request was about to land"})
}

// merge returns the commit to move the default branch to. It merges and does not rebase,
// so that history keeps the very files that were approved.
func (r *Remote) merge(q *Request) (gate.ID, error) {
	repo := r.p.Repo
	if isAhead, err := repo.IsAncestor(r.home.Tip, q.tip); isAhead || err != nil {
		return q.tip, err
	}
	merged, err := repo.Merge(r.home.Tip, q.tip)
	if err != nil {
		return "", err
	}
	if !merged.Clean {
		return "", notLanded(q, gate.Problem{Code: gate.ReviewStale, Summary: "the list on " + r.home.Name + " has changed meanwhile"})
	}
	user, err := r.user()
	if err != nil {
		return "", err
	}
	return repo.CommitAs(user, merged.Tree, "Merge the request of "+q.Email+" to join", r.home.Tip, q.tip)
}

// checked returns the verdict on a landing, after running its required checks if they are all that it lacks.
func (r *Remote) checked(landing gate.ID, c checker.Checker) (gate.Verdict, error) {
	v, err := r.verdict(landing)
	if err != nil || !v.Reviewed() || v.Unmet == nil {
		return v, err
	}
	if _, err := c.Gate(checker.Options{Rev: string(landing), Since: string(r.home.Tip), Only: v.Unmet.Checks.Required()}); err != nil {
		return v, err
	}
	if err := r.syncRecords(); err != nil {
		return v, err
	}
	return r.verdict(landing)
}

// leaveForPullRequest puts the commit that has passed on the request's branch, where the forge's job will pass it too.
func (r *Remote) leaveForPullRequest(o Outcome, landing gate.ID, pushErr error) (Outcome, error) {
	if !git.RefRefused(pushErr) {
		return o, unreachable(r.name, pushErr)
	}
	o.State, o.Refusal, o.tip = PullRequest, gitSaid(pushErr), landing
	if err := r.push(o.Request); err != nil {
		return o, unreachable(r.name, err)
	}
	return o, nil
}

// notLanded is a refusal that comes after the user has signed.
func notLanded(q *Request, p gate.Problem) error {
	p.Offer("to try again", q.AcceptCommand())
	return &gate.Refusal{Outcome: "approved, but not landed", Problem: p}
}
