package tasks

import (
	"errors"
	"slices"
	"time"

	"rein/gate"
	"rein/project"
	"rein/trail/dod"
	"rein/trail/plan"
)

// TakeUp makes a plan's task the active definition. It returns nil where rein is not set up.
func TakeUp(p *project.Project, t plan.Task) (*dod.Task, error) {
	d, active, err := definitionsOf(p)
	if d == nil {
		return nil, err
	}
	return d.takeUp(t, active)
}

// definitionsOf returns a project's definitions and the active one. They are nil where rein is not set up.
func definitionsOf(p *project.Project) (*Definitions, *dod.Task, error) {
	rules, err := p.Rules()
	if errors.Is(err, gate.ErrNoPolicy) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	d := In(p, rules, p.Trail(rules))
	active, err := d.Active()
	if err != nil {
		return nil, nil, err
	}
	return &d, active, nil
}

// takeUp activates an open definition that holds all of the task's criteria, or else a new one.
func (d Definitions) takeUp(t plan.Task, active *dod.Task) (*dod.Task, error) {
	title, content := t.Definition()
	wanted, err := dod.Parse(title, title, []byte(content))
	if err != nil {
		return nil, err
	}
	fits := func(task *dod.Task) bool {
		return task != nil && task.Title == wanted.Title && holdsAll(task.Criteria, wanted.Criteria)
	}
	definition := active
	for _, name := range d.trail.Tasks.Open() {
		if !fits(definition) {
			definition, _ = d.trail.Tasks.Load(name)
		}
	}
	if !fits(definition) {
		if definition, err = d.trail.Tasks.Create(title, content, time.Now()); err != nil {
			return nil, err
		}
	}
	return definition, d.activate(definition, active)
}

func holdsAll(criteria, wanted []dod.Criterion) bool {
	for _, w := range wanted {
		if !slices.ContainsFunc(criteria, func(c dod.Criterion) bool { return c.Text == w.Text && c.Command == w.Command }) {
			return false
		}
	}
	return true
}
