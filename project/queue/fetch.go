package queue

import (
	"context"
	"strings"

	"rein/gate"
	"rein/project"
	"rein/project/pulls"
)

// Fetch brings in every remote's branches, and the records about them. It sends nothing.
// Then it brings in the open pull requests, or warns that it could not.
func Fetch(ctx context.Context, p *project.Project, warn func(line string)) error {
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
	if err := p.Gate.Fetch(rules.Policy); err != nil {
		return err
	}
	if err := pulls.Update(ctx, p); err != nil {
		warn("the pull requests are as this clone last knew them, since they could not be fetched: " + err.Error())
	}
	return nil
}
