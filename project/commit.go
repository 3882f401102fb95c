package project

import (
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/project/identity"
	"rein/trail/dod"
)

// Check is the gate's verdict, with what only this worktree and session can add:
// whether a commit has its definition of done, and commands that an agent may run.
func (p *Project) Check(stage gate.Stage, c gate.Change) (gate.Verdict, error) {
	v, err := p.Gate.Check(stage, c)
	if err == nil && stage == gate.AtCommit && c.Tip == "" && !c.Empty() {
		err = p.demandTask(&v, c)
	}
	if c.Pull != nil {
		v = forPull(v, c)
	}
	v = p.ForUser(v)
	if stage == gate.AtCommit && c.Tip == "" {
		p.offerOneStep(v.Problems, c)
	}
	return v, err
}

// ForUser words a verdict's fixes for whoever is at the keyboard. With no terminal, that may be an agent that rein does not know.
func (p *Project) ForUser(v gate.Verdict) gate.Verdict {
	v.Problems = slices.Clone(v.Problems)
	for i, problem := range v.Problems {
		if p.User.Agent() != nil {
			v.Problems[i] = problem.ForAgent()
		} else if !identity.HasTerminal() {
			v.Problems[i] = problem.ForEither()
		}
	}
	return v
}

func (p *Project) demandTask(v *gate.Verdict, c gate.Change) error {
	rules, err := p.Gate.RulesFor(c)
	if err != nil {
		return err
	}
	files, err := p.Gate.Undefined(c, p.User.Agent() != nil)
	if err != nil || len(files) == 0 {
		return err
	}
	task, err := p.TaskOf(rules, c)
	// A commit that git replays would have needed none, but for its conflict.
	if task != nil || err != nil || p.Operation().Pending {
		return err
	}
	changes, err := p.Repo.Diff(c.Base, c.Tree)
	if err != nil {
		return err
	}
	files, err = p.BeyondSquash(files, changes)
	if len(files) > 0 && err == nil {
		problem := gate.NeedsDoD("there is no definition of done for this change", files, p.Trail(rules).Tasks.Open())
		v.Problems = append([]gate.Problem{problem}, v.Problems...)
	}
	return err
}

// TaskLeftBehind returns the definition of the branch that this one was just made
// from, whose uncommitted work came along, or nil.
func (p *Project) TaskLeftBehind(rules gate.Rules) *dod.Task {
	branch, ok := git.JustBranchedFrom(p.Top, p.env())
	if !ok {
		return nil
	}
	task, _ := dod.In(p.TrailFiles(rules.Policy), branch).Chosen()
	return task
}

// TaskOf returns the definition of done that a pending commit belongs to, or nil.
// A finished one still stands for the files as they were when it was finished.
func (p *Project) TaskOf(rules gate.Rules, c gate.Change) (*dod.Task, error) {
	task, err := p.Trail(rules).Tasks.Active()
	switch {
	case err != nil || task.Counts():
		return task, err
	case task == nil || task.Finished == "":
		return nil, nil
	}
	changes, err := p.Repo.Diff(c.Base, c.Tree)
	if has, _ := p.Repo.Has(task.Finished); err != nil || !has {
		return nil, err
	}
	source := false
	for _, change := range changes {
		if !rules.IsSource(change.Path) {
			continue
		}
		if then, err := p.Repo.VersionAt(task.Finished, change.Path); err != nil || then != change.New {
			return nil, err
		}
		source = true
	}
	if !source {
		return nil, nil
	}
	return task, nil
}
