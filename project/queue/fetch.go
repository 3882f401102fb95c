package queue

import (
	"strings"

	"rein/gate"
	"rein/project"
)

// Fetch brings in every remote's branches, and the records about them. It sends nothing.
func Fetch(p *project.Project) error {
	remotes, err := p.Repo.Remotes()
	if err != nil {
		return err
	}
	for _, remote := range remotes {
		if err := p.Repo.FetchBranches(remote); err != nil {
			said, _, _ := strings.Cut(err.Error(), "\n")
			return &gate.Problem{
				Code: gate.RemoteUnreachable, Summary: "the branches of " + remote + " could not be fetched",
				Details: []gate.Detail{{Label: "git said", Text: said}},
				Fixes:   []gate.Fix{{Label: "see what this clone has", Command: "rein review queue"}},
			}
		}
	}
	rules, err := p.Rules()
	if err != nil {
		return err
	}
	return p.Gate.Fetch(rules.Policy)
}
