// Package tasks holds the rules for taking work up and finishing it: which definition of
// done is active, when its criteria are met, and when a plan's task may be ticked.
//
// Packages dod and plan read and write the files.
package tasks

import (
	"errors"

	"rein/gate"
	"rein/project"
	"rein/trail"
	"rein/trail/dod"
)

// Definitions are a project's definitions of done, as seen from its current branch.
type Definitions struct {
	project *project.Project
	rules   gate.Rules
	trail   *trail.Trail
}

// In returns the definitions of a project, which are kept in the given trail.
func In(p *project.Project, rules gate.Rules, t *trail.Trail) Definitions {
	return Definitions{p, rules, t}
}

// Active returns the branch's definition, or nil.
func (d Definitions) Active() (*dod.Task, error) { return d.project.Task(d.rules, d.trail.Tasks) }

// NoneActive is the refusal for what needs an active definition.
func (d Definitions) NoneActive() error {
	return &gate.Refusal{Problem: gate.NeedsDoD("no definition of done is active on this branch", nil, d.trail.Tasks.Open())}
}

// Find returns the definition with a name or title. It also looks among those of other worktrees and clones.
func (d Definitions) Find(words string) (*dod.Task, error) {
	task, err := d.trail.Tasks.Find(words)
	if _, unknown := errors.AsType[dod.Error](err); unknown && d.trail.Restore() == nil {
		return d.trail.Tasks.Find(words)
	}
	return task, err
}

func (d Definitions) record(task *dod.Task) error {
	return d.trail.RecordTask(task, d.project.Branch(), d.project.User.Agent().ID())
}
