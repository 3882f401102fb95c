package checker

import (
	"slices"

	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
)

// BeforeReview runs the checks on the change's final tree. One that cannot
// run is an error only if the policy requires it.
func (c Checker) BeforeReview(change gate.Change) (report checks.Report, err error) {
	commit := change.Tip
	if commit == "" {
		if commit, err = c.Project.Repo.Resolve("HEAD"); err != nil {
			return report, err
		}
	}
	policy, team, err := c.policyFor(change.Tree, "")
	if err != nil {
		return report, err
	}
	changed, err := c.Project.Gate.ChangedIn(policy.Checks, change.Base, change.Tree)
	if err != nil || (len(policy.Checks.Skip) > 0 && !changed(".")) {
		return report, err
	}
	plan, err := checks.NewPlan(checks.InTree(c.Project.Repo, change.Tree), policy.Checks.Needs(checks.Usual(policy.Checks), changed))
	if err != nil {
		return report, err
	}
	// The tests are compared with those of the branch that the work will land on, or that a range names.
	var base git.ID
	if change.Source == gate.FromRange {
		base = change.Base
	}
	// The runner makes a checkout if the files on disk turn out not to be the tree.
	results, err := c.record(team, checks.Request{
		Tree: change.Tree, Commit: commit, Before: change.Base, Base: base, InPlace: c.Project.Repo.WorkTree != "",
		Checks: policy.Checks, Jobs: plan.Jobs, Stage: gate.AtCommit, Optional: optional(policy.Checks.Required())})
	if err != nil {
		return report, err
	}
	if report = checks.NewReport(change.Tree, results, nil); report.StopsCommit() {
		return report, nil
	}
	required := policy.Checks.Required()
	cutShort := slices.ContainsFunc(plan.Jobs[len(results):], func(j checks.Job) bool { return slices.Contains(required, j.Slot) })
	if cutShort || slices.ContainsFunc(report.Problems, func(p gate.Problem) bool { return p.Code == checks.Interrupted }) {
		return report, &report.Problems[len(report.Problems)-1]
	}
	var gaps []gate.Problem
	if slices.ContainsFunc(plan.Bare, func(n gate.Need) bool { return slices.Contains(required, n.Slot) }) {
		gaps = plan.Gaps(required)
	}
	results = slices.DeleteFunc(results, func(r checks.Result) bool { return !slices.Contains(required, r.Slot) || r.Excuse != "" })
	if unmet := checks.NewReport(change.Tree, results, gaps).Problems; len(unmet) > 0 {
		return report, &unmet[0]
	}
	return report, nil
}
