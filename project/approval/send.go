package approval

import (
	"errors"

	"rein/gate"
	"rein/notes"
	"rein/project"
)

// fetchIfShared readies the remotes that hold the change already. No push will
// follow to take the record there, and an approval must see what it overrules.
func fetchIfShared(p *project.Project, c gate.Change, policy gate.Policy) (exchanges []*notes.Exchange, unreachable error) {
	if c.Tip == "" {
		return nil, nil
	}
	remotes, err := p.Gate.SendsTo(policy)
	if err != nil {
		return nil, err
	}
	for _, remote := range remotes {
		holding, err := p.Repo.RefsHolding(c.Tip, "refs/remotes/"+remote+"/")
		if err == nil && (len(holding) > 0 || p.Repo.JustFetched(c.Tip)) {
			x := p.Gate.Exchange(policy, remote)
			if err = x.Fetch(); err == nil {
				exchanges = append(exchanges, x)
			}
		}
		unreachable = errors.Join(unreachable, gate.Unreachable(err))
	}
	return exchanges, unreachable
}

func send(exchanges []*notes.Exchange) (unreachable error) {
	for _, x := range exchanges {
		unreachable = errors.Join(unreachable, gate.Unreachable(x.Send()))
	}
	return unreachable
}
