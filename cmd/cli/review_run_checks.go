package cli

import (
	"slices"

	"rein/gate"
	"rein/gate/checks"
)

// checkBeforeReview runs the checks on the change's final tree. One that cannot
// run is an error only if the policy requires it.
func (s *session) checkBeforeReview(c gate.Change) (report checks.Report, err error) {
	commit := c.Tip
	if commit == "" {
		if commit, err = s.repo.Resolve("HEAD"); err != nil {
			return report, err
		}
	}
	policy, team, err := s.gateRules(gateSubject{tree: c.Tree}, "")
	if err != nil {
		return report, err
	}
	changed, err := s.gate.ChangedIn(policy.Checks, c.Base, c.Tree)
	if err != nil {
		return report, err
	}
	plan, err := checks.NewPlan(checks.InTree(s.repo, c.Tree), policy.Checks.Needs(checks.Usual(policy.Checks), changed))
	if err != nil {
		return report, err
	}
	runner := s.runner(team, false)
	runner.Signer = s.project.Signer
	// The runner makes a checkout if the files on disk turn out not to be the tree.
	results, err := s.runChecks(runner, checks.Request{
		Tree: c.Tree, Commit: commit, InPlace: s.repo.WorkTree != "", Checks: policy.Checks, Jobs: plan.Jobs, Stage: gate.AtCommit})
	if err != nil {
		return report, err
	}
	if report = checks.NewReport(c.Tree, results, nil); report.Outcome == checks.Fail {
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
	results = slices.DeleteFunc(results, func(r checks.Result) bool { return !slices.Contains(required, r.Slot) })
	if unmet := checks.NewReport(c.Tree, results, gaps).Problems; len(unmet) > 0 {
		return report, &unmet[0]
	}
	return report, nil
}
