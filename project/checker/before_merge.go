package checker

import (
	"cmp"
	"slices"

	"rein/gate"
	"rein/gate/checks"
)

// BeforeMerge runs the checks that a verdict still wants, on a checkout of its
// final tree. Code that nobody has reviewed is not run: a CI job may hold secrets.
func (c Checker) BeforeMerge(v gate.Verdict) (gate.Verdict, error) {
	if v.Unmet == nil || (v.Enforced && !v.Reviewed()) {
		return v, nil
	}
	return c.runUnmet(v)
}

// ChecksAlone is BeforeMerge for a job that holds no secret. It runs the checks whether or
// not the change is reviewed, and the verdict that it returns is about them alone.
func (c Checker) ChecksAlone(v gate.Verdict) (gate.Verdict, error) {
	awaitsReview := !v.Reviewed()
	v.Problems, v.Commits = []gate.Problem{}, []gate.Finding{}
	if v.Unmet == nil {
		return v, nil
	}
	v, err := c.runUnmet(v)
	if awaitsReview {
		// The approval that is still to come answers for weakened tests, and would not start this job again.
		v.Problems = slices.DeleteFunc(v.Problems, func(p gate.Problem) bool { return p.Code == gate.TestsWeakened })
	}
	return v, err
}

func (c Checker) runUnmet(v gate.Verdict) (gate.Verdict, error) {
	subject, err := c.Named(string(cmp.Or(v.Unmet.Tip, v.Tree)))
	if err != nil {
		return v, err
	}
	plan, err := checks.NewPlan(checks.InTree(c.Project.Repo, subject.Tree), v.Unmet.Needs)
	if err != nil {
		return v, err
	}
	results, err := c.Run(c.runner(v.Unmet.Team), checks.Request{
		Tree: subject.Tree, Commit: subject.Commit, Base: v.Unmet.Base,
		Checks: v.Unmet.Checks, Jobs: plan.Jobs, Stage: gate.AtMerge})
	if err != nil {
		return v, err
	}
	report := checks.NewReport(v.Tree, results, plan.Gaps(v.Unmet.Checks.Required()))
	if report.Outcome == checks.CannotVerify && v.Enforced {
		return v, &report.Problems[0]
	}
	return v.Unmet.Judge(v.Checked(report.Problems...), checks.Comparisons(results))
}
