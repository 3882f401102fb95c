package reviewer

import (
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/trail/dod"
)

// Tasks returns the definitions of done that a step was made under: those that
// its commits are linked to or, for uncommitted work, the active one.
func (r *Runner) Tasks(rules gate.Rules, c gate.Change, step gate.Step) ([]*dod.Task, error) {
	p := r.Project
	if p.Top == "" {
		return nil, nil
	}
	folder := p.Trail(rules).Tasks
	if c.Tip == "" && step.Commit == "" {
		if _, err := p.Task(rules, folder); err != nil {
			return nil, err
		}
		task, err := p.TaskOf(rules, c)
		if task == nil {
			return nil, err
		}
		return []*dod.Task{task}, err
	}
	names, err := p.Gate.TaskNames(slices.DeleteFunc(c.Committed(), func(commit git.Commit) bool {
		return step.Commit != "" && commit.ID != step.Commit
	}))
	var tasks []*dod.Task
	for _, name := range names {
		task, err := folder.Load(name)
		if err != nil {
			return nil, err
		}
		if task != nil {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}
