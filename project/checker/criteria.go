package checker

import (
	"slices"

	"rein/gate"
	"rein/gate/checks"
	"rein/trail/dod"
)

// Criteria runs the commands of a definition of done, each once, and records the results.
func (c Checker) Criteria(subject Subject, task *dod.Task, force bool) ([]checks.Result, error) {
	policy, team, err := c.policyFor(subject.Tree, "")
	if err != nil {
		return nil, err
	}
	return c.record(team, checks.Request{Tree: subject.Tree, Commit: subject.Commit, InPlace: true,
		Checks: policy.Checks, Jobs: checks.CriteriaJobs(policy.Checks, task.File, task.Commands()), Stage: gate.AtCommit, Force: force})
}

// NonFailures returns a report's problems other than failed commands, for a caller that words those itself.
func NonFailures(r checks.Report) []gate.Problem {
	return slices.DeleteFunc(r.Problems, func(p gate.Problem) bool { return p.Code == gate.ChecksFailed })
}
