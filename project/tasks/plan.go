package tasks

import (
	"os"
	"path/filepath"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

// A Plan is a plan, and where it is.
type Plan struct {
	*plan.Plan
	Top   string // its work tree or, outside one, the current folder
	Shown string // its file, from the current folder
}

// FindPlan reads the plan with a file or name or, for "", the only one.
func FindPlan(name string) (p Plan, err error) {
	here, err := os.Getwd()
	if err != nil {
		return p, err
	}
	topOf := func(dir, otherwise string) string {
		if place, ok := project.Find(dir); ok {
			return place.Top
		}
		return otherwise
	}
	p.Top = topOf(here, here)
	file, err := plan.Find(p.Top, here, name)
	if err != nil {
		return p, err
	}
	p.Top = topOf(filepath.Dir(file), p.Top)
	p.Shown, err = filepath.Rel(here, file)
	if err == nil {
		p.Plan, err = plan.Read(file)
	}
	return p, err
}

// Command returns a command of rein's about this plan, to paste.
func (p Plan) Command(words ...string) string {
	command := "rein"
	for _, word := range append(words, p.Shown) {
		command += " " + text.Shell(word)
	}
	return command
}

// Ready returns the next task that waits for no other, or a refusal that says why there is none.
func (p Plan) Ready() (plan.Task, error) {
	t, none := p.Next()
	if none != nil {
		if len(none.Details) > 0 {
			none.Fixes = []gate.Fix{{Label: "see why", Command: p.Command("plan-check")}}
		}
		return t, &gate.Refusal{Problem: *none}
	}
	_, err := p.Task(t.ID) // its id may be another task's too
	return t, err
}

// OpenProject opens the repository that a task is for. Close the project when done.
func (p Plan) OpenProject(t plan.Task) (*project.Project, error) {
	dir, err := plan.RepoDir(p.Top, t.Repo)
	if err != nil {
		return nil, err
	}
	place, ok := project.Find(dir)
	if !ok {
		return nil, git.ErrNoRepository
	}
	return place.Open()
}
