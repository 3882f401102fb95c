package tasks

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/checks"
	"rein/project/checker"
	"rein/project/identity"
	"rein/trail/dod"
	"rein/trail/plan"
)

// A Closing is what came of an attempt to close a task.
type Closing struct {
	// Verification is the report on the task's commands. The task is ticked only if that is a pass.
	Verification checks.Report
	Problems     []gate.Problem
	Finished     string // the name of the definition of done that was finished with it, if any
	// StaysOpen is set where the task's definition has gained a criterion, and that is unmet.
	StaysOpen bool
}

// CloseTask runs a task's verification in the checker's project, and ticks the task if it passes.
func (p Plan) CloseTask(check checker.Checker, t plan.Task) (Closing, error) {
	if err := p.mayClose(check.Project.User, t); err != nil {
		return Closing{}, err
	}
	report, err := p.verify(check, t)
	if err != nil {
		return Closing{}, err
	}
	c := Closing{Verification: report}
	if report.Outcome != checks.Pass {
		open := gate.Problem{Code: plan.Unverified, Summary: t.ID + " stays open: its verification has not passed"}
		open.Offer("mend it, then", p.Command("close", t.ID))
		c.Problems = append(checker.NonFailures(report), open)
		return c, nil
	}
	c.Finished, c.StaysOpen, err = p.tick(check, t)
	return c, err
}

// mayClose refuses a task that something stands in the way of, before anything runs.
func (p Plan) mayClose(user *identity.User, t plan.Task) error {
	var problem gate.Problem
	switch unmet := p.WaitsFor()(t); {
	case t.Done:
		problem = gate.Problem{Code: plan.Closed, Summary: t.ID + " is ticked already"}
	case len(unmet) > 0:
		problem = gate.Problem{Code: plan.Waiting, Summary: t.ID + " waits for " + strings.Join(unmet, ", ")}
		problem.Offer("take up what is ready", p.Command("next"))
	case !t.Closable():
		problem = gate.Problem{Code: plan.NoVerification, Summary: t.Unclosable().Message}
	case t.HumanReview:
		return user.PeopleOnly(t.ID+" needs a person's review", p.Command("close", t.ID))
	default:
		return nil
	}
	return &gate.Refusal{Outcome: "refused", Problem: problem}
}

func (p Plan) verify(check checker.Checker, t plan.Task) (checks.Report, error) {
	subject, err := check.WorkTree()
	if err != nil || len(t.Verification) == 0 {
		return checks.Report{Outcome: checks.Pass}, err
	}
	commands := &dod.Task{File: p.Shown}
	for _, command := range t.Verification {
		commands.Criteria = append(commands.Criteria, dod.Criterion{Command: command})
	}
	results, err := check.Criteria(subject, commands, false)
	return checks.NewReport(subject.Tree, results, nil), err
}

// tick ticks a verified task, and finishes and names its definition. Another definition that
// is open stays the active one, and so does this one if a criterion that was added to it is unmet.
func (p Plan) tick(check checker.Checker, t plan.Task) (finished string, staysOpen bool, err error) {
	d, active, err := definitionsOf(check.Project)
	if err != nil {
		return "", false, err
	}
	title, _ := t.Definition()
	anotherIsActive := active.Counts() && active.Title != title
	if d == nil || anotherIsActive {
		return "", false, p.Close(t)
	}
	definition, err := d.takeUp(t, active)
	if err == nil && len(t.Verification) == 0 {
		err = d.trail.Tasks.Tick(definition, 0)
	}
	if err != nil {
		return "", false, err
	}
	met, err := addedAreMet(check, definition, t)
	if err == nil {
		err = p.Close(t)
	}
	if err != nil || !met {
		return "", !met, err
	}
	after, err := check.WorkTree()
	if err != nil {
		return "", false, err
	}
	return definition.Name, false, d.Finish(definition, after.Tree)
}

// addedAreMet checks the criteria that a definition has beyond its task's verification.
func addedAreMet(check checker.Checker, definition *dod.Task, t plan.Task) (bool, error) {
	added := *definition
	added.Criteria = slices.DeleteFunc(slices.Clone(added.Criteria), func(c dod.Criterion) bool {
		return slices.Contains(t.Verification, c.Command)
	})
	if len(added.Criteria) == 0 {
		return true, nil
	}
	r, err := checkCriteria(check, &added, false)
	return r.OK, err
}
