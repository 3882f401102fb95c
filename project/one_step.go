package project

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
	"rein/project/identity"
)

// offerOneStep puts rein commit first, where that would get the review which a commit lacks.
func (p *Project) offerOneStep(problems []gate.Problem, c gate.Change) {
	i := slices.IndexFunc(problems, gate.Problem.ModelWillDo)
	if i < 0 {
		return
	}
	if command := p.CommitCommand(c); command != "" {
		problems[i].Fixes = slices.Concat([]gate.Fix{{Label: "check, review and commit", Command: command}}, problems[i].Fixes)
	}
}

// CommitCommand returns the rein commit that takes a pending change, or "" if none does.
func (p *Project) CommitCommand(c gate.Change) string {
	// Git gives a commit's hooks an index of their own for -a, and another for named paths.
	index := p.hookIndex()
	isInHook := index != "."
	switch {
	case c.Source == gate.FromTree && !isInHook, strings.HasPrefix(index, "next-index"), c.Empty():
		return ""
	case p.Operation().Pending, p.specialCommit() != nil:
		return ""
	case c.Source == gate.Unstaged, p.takesUnstaged():
		return "rein commit -a" + p.messageOption()
	default:
		return "rein commit" + p.messageOption()
	}
}

// messageOption leaves a person's message to their editor. For an agent, it suggests the title of the definition of done.
func (p *Project) messageOption() string {
	if p.User.Agent() == nil && identity.HasTerminal() {
		return ""
	}
	if rules, err := p.Rules(); err == nil {
		if task, _ := p.Trail(rules).Tasks.Active(); task.Counts() && gate.CheckSubject(rules.Commit, task.Title) == nil {
			return " -m " + text.Shell(task.Title)
		}
	}
	return ` -m "MESSAGE"`
}
