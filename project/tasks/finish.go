package tasks

import (
	"errors"
	"time"

	"rein/gate"
	"rein/project/checker"
	"rein/trail/dod"
)

// CheckOptions say what to do with the active definition's criteria.
type CheckOptions struct {
	Met    []int // the criteria to tick first, from 1; none of them may have a command
	Force  bool  // run commands that have passed on this tree already
	Finish bool  // close the definition if every criterion is met
}

// Check reports which of the active definition's criteria are met, and records that.
func (d Definitions) Check(check checker.Checker, o CheckOptions) (Report, error) {
	task, err := d.Active()
	switch {
	case err != nil:
		return Report{}, err
	case task == nil, task.Finished != "" && o.Finish:
		return Report{}, d.NoneActive()
	case len(task.Criteria) == 0:
		p := gate.Problem{Code: gate.DoDMissing, Summary: "the definition of done has no criteria"}
		p.Add(`add "- [ ] …" lines to`, d.project.PathFromHere(task.File))
		return Report{}, &gate.Refusal{Problem: p}
	}
	if err := d.tick(task, o.Met); err != nil {
		return Report{}, err
	}
	r, err := checkCriteria(check, task, o.Force)
	if err != nil {
		return r, err
	}
	r.Finished = o.Finish && r.OK
	if r.Finished {
		return r, d.Finish(task, r.Tree)
	}
	return r, d.record(task)
}

// Tick marks criteria of the active definition as met, by their numbers from 1.
func (d Definitions) Tick(numbers []int) error {
	task, err := d.Active()
	if err != nil {
		return err
	}
	if !task.Counts() {
		return d.NoneActive()
	}
	return errors.Join(d.tick(task, numbers), d.record(task))
}

func (d Definitions) tick(task *dod.Task, numbers []int) error {
	for _, n := range numbers {
		if n < 1 || n > len(task.Criteria) || task.Criteria[n-1].Command != "" {
			return gate.Usagef("--met %d names no criterion, or one that has a command; see: rein dod show", n)
		}
		if err := d.trail.Tasks.Tick(task, n-1); err != nil {
			return err
		}
	}
	return nil
}

// Finish closes a definition on the tree that met it.
func (d Definitions) Finish(task *dod.Task, tree gate.ID) error {
	err := errors.Join(d.project.Gate.Reviews().Keep(tree), d.trail.Tasks.Finish(task, tree, time.Now()), d.project.Settle(task.Title))
	if err != nil {
		return err
	}
	return d.record(task)
}
