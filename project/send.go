package project

import (
	"errors"

	"rein/gate"
	"rein/gate/review"
	"rein/notes"
)

// FetchWhereShared readies the remotes that hold a commit already. No push will follow
// to take a new record there, and an approval must see what it overrules.
func (p *Project) FetchWhereShared(commit gate.ID, policy gate.Policy) (exchanges []*notes.Exchange, unreachable error) {
	if commit == "" {
		return nil, nil
	}
	remotes, err := p.Gate.SendsTo(policy)
	if err != nil {
		return nil, err
	}
	for _, remote := range remotes {
		holding, err := p.Repo.RefsHolding(commit, "refs/remotes/"+remote+"/", review.PullRefs)
		if err == nil && (len(holding) > 0 || p.Repo.JustFetched(commit)) {
			x := p.Gate.Exchange(policy, remote)
			if err = x.Fetch(); err == nil {
				exchanges = append(exchanges, x)
			}
		}
		unreachable = errors.Join(unreachable, gate.Unreachable(err))
	}
	return exchanges, unreachable
}

// Send sends the records to each of those remotes.
func Send(exchanges []*notes.Exchange) (unreachable error) {
	for _, x := range exchanges {
		unreachable = errors.Join(unreachable, gate.Unreachable(x.Send()))
	}
	return unreachable
}
