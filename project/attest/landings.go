package attest

import (
	"slices"

	"rein/gate"
	"rein/notes"
)

// landingsOf groups the commits that landed under a policy, oldest first. The others are only exceptions.
func landingsOf(g *gate.Gate, commits []gate.Judged, policies []Policy) ([]Landing, error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(c gate.Judged) bool { return !c.IsLanded || c.Rules == nil })
	lastOf := map[gate.ID]gate.ID{}
	for _, c := range commits {
		lastOf[c.Landing] = c.ID
	}
	landings, members := []Landing{}, map[gate.ID][]Commit{}
	for _, c := range commits {
		members[c.Landing] = append(members[c.Landing], Commit{c.ID, c.Author, c.State, c.Reviewers})
		if lastOf[c.Landing] != c.ID {
			continue
		}
		runs, err := g.Evidence(gate.AtMerge, c.Team(), c.Tree)
		if err != nil {
			return nil, err
		}
		landings = append(landings, Landing{
			Commit: c.ID, Tree: c.Tree, Policy: policyOf(c, policies).SHA256, Commits: members[c.Landing],
			Checks: checksOf(runs, c.Team()), hasPassedRequired: hasPassedRequired(runs, c.Rules.Checks),
		})
	}
	return landings, nil
}

// checksOf lists the run that stands for each command.
func checksOf(runs gate.Evidence, team gate.Team) []Check {
	checks := []Check{}
	for _, e := range runs {
		if runs.Of(e.Run) == e {
			checks = append(checks, Check{e.Run.Slot, e.Run.Project, e.Run.Result, e.Run.Tests, team.Member(e.Key, notes.Auto).Name()})
		}
	}
	return checks
}

// hasPassedRequired reports whether the policy requires checks, and all have passed in every project.
func hasPassedRequired(runs gate.Evidence, c gate.Checks) bool {
	if len(runs) == 0 {
		return false
	}
	needs := c.Needs(c.Required(), func(gate.Folder) bool { return true })
	return len(needs) > 0 && !slices.ContainsFunc(needs, func(n gate.Need) bool { return runs.Meets(n) != notes.Passed })
}
