package reviewer

import (
	"context"

	"rein/gate"
	"rein/gate/checks"
	"rein/notes"
	"rein/project/checker"
	"rein/project/findings"
	"rein/trail/dod"
)

// A Run is the answer of rein review run.
type Run struct {
	Verdict  notes.Kind      `json:"verdict,omitempty"` // none where a check failed
	Cached   bool            `json:"cached"`            // the records had the answer
	Change   *gate.Change    `json:"change,omitempty"`
	Plan     string          `json:"plan,omitempty"`
	Checks   []checks.Result `json:"checks,omitempty"`
	Reviews  []Outcome       `json:"reviews,omitempty"`
	Problems []gate.Problem  `json:"problems,omitempty"`
}

// ReviewChange has a model review what is new in a change. The checks run first, and no
// model is asked if one fails, or if the records have the answer already.
func (r *Runner) ReviewChange(ctx context.Context, c gate.Change, check checker.Checker) (Run, error) {
	return r.reviewAfter(ctx, c, func(pending []*dod.Task) (Run, error) { return r.checkFirst(check, c, pending) })
}

// ReviewChecked is ReviewChange for a caller that has run the checks and the criteria.
func (r *Runner) ReviewChecked(ctx context.Context, c gate.Change, results []checks.Result) (Run, error) {
	return r.reviewAfter(ctx, c, func([]*dod.Task) (Run, error) { return Run{Change: &c, Checks: results}, nil })
}

func (r *Runner) reviewAfter(ctx context.Context, c gate.Change, check func(pending []*dod.Task) (Run, error)) (Run, error) {
	p := r.Project
	rules, err := p.RulesToReview(c, "rein review run")
	if err != nil {
		return Run{}, err
	}
	signer, _, err := p.Signer()
	if err != nil {
		return Run{}, err
	}
	todo, err := assign(p, c, signer.Key())
	switch {
	case err != nil:
		return Run{}, err
	case len(todo.Obstacles) > 0:
		return standingRejection(p.Repo.StateDir(), c, todo.Obstacles[0]), nil
	case len(todo.Steps) == 0:
		return Run{Change: &c, Verdict: notes.Approve, Cached: true}, nil
	}
	jobs, pending, err := r.prepareSteps(rules, c, todo.Steps)
	if err != nil {
		return Run{}, err
	}
	run, err := check(pending)
	if err != nil || len(run.Problems) > 0 {
		return run, err
	}
	for _, job := range jobs {
		o, err := r.Review(ctx, job, run.Checks)
		if err != nil {
			return run, err
		}
		run.Verdict, run.Reviews = o.Verdict, append(run.Reviews, o)
		if o.Verdict == notes.Reject {
			break
		}
	}
	return run, nil
}

// prepareSteps returns a job for each step, and the definitions of done of the uncommitted work.
func (r *Runner) prepareSteps(rules gate.Rules, c gate.Change, steps []gate.Step) (jobs []Job, pending []*dod.Task, err error) {
	if err := r.Ready(); err != nil {
		return nil, nil, err
	}
	for _, step := range steps {
		tasks, err := r.Tasks(rules, c, step)
		if err != nil {
			return nil, nil, err
		}
		if c.Tip == "" && step.Commit == "" {
			pending = tasks
		}
		job, err := r.Prepare(step, rules, tasks)
		if err != nil {
			return nil, nil, err
		}
		job.brief.asked, err = promptsOf(r.Project, c, step)
		if err != nil {
			return nil, nil, err
		}
		job.brief.delivery, err = deliveryOf(r.Project, c, step)
		if err != nil {
			return nil, nil, err
		}
		jobs = append(jobs, job)
	}
	return jobs, pending, nil
}

// checkFirst runs the checks, and then the criteria. Only a failed check is a problem. An unmet
// criterion is for the reviewer to weigh: the change may be one step towards it.
func (r *Runner) checkFirst(check checker.Checker, c gate.Change, pending []*dod.Task) (Run, error) {
	isFork, err := r.Project.Gate.IsFromFork(c)
	if err != nil {
		return Run{}, err
	}
	if isFork {
		r.Say("no check is run here, since the change may be a fork's; leave them to CI")
		return Run{Change: &c}, nil
	}
	report, err := check.BeforeReview(c)
	if err != nil {
		return Run{}, err
	}
	run := Run{Change: &c, Checks: report.Results}
	if report.StopsCommit() {
		run.Problems = report.Problems
		return run, nil
	}
	for _, task := range pending {
		head, err := check.Project.Repo.Resolve("HEAD")
		if err != nil {
			return run, err
		}
		results, err := check.Criteria(checker.Subject{Tree: c.Tree, Commit: head}, task, false)
		if err != nil {
			return run, err
		}
		run.Checks = append(run.Checks, results...)
	}
	return run, nil
}

// standingRejection is the answer where a record stands that no model can overrule.
func standingRejection(stateDir string, c gate.Change, e *notes.Entry) Run {
	run := Run{Change: &c, Verdict: notes.Reject, Cached: true}
	p := gate.Problem{Code: gate.ReviewRejected, Summary: e.By + " rejected this change, and no model can overrule a person",
		Fixes: []gate.Fix{{Label: "see the records", Command: "rein review list " + c.Name}}}
	switch {
	case e.State == notes.Damaged:
		p.Code, p.Summary = gate.RecordDamaged, "a damaged record may be a rejection of this change, so it needs a person's approval"
	case e.Model != nil:
		p.Summary = "a model rejected this same change; fix it and stage the fix, or ask a person to overrule that"
		run.Reviews = []Outcome{{Verdict: notes.Reject, Model: *e.Model, Report: findings.ReportOf(stateDir, e)}}
	case e.Reason != "":
		p.Details = []gate.Detail{{Label: "reason", Text: e.Reason}}
	}
	run.Problems = []gate.Problem{p}
	return run
}
