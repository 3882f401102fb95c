package commit

import (
	"cmp"

	"rein/gate"
	"rein/project"
)

// Underway is the reason to stop where git has begun the commit itself.
const Underway gate.Code = "git-underway"

// RefuseReplay refuses while a rebase or the like waits to make a commit. A new commit in its
// place would lose its message, and its author, who could then approve their own work.
func RefuseReplay(p *project.Project) error {
	op := p.Operation()
	if !op.Replays() {
		return nil
	}
	standing, err := p.Standing(p.Repo.StartStatus(), false)
	if err != nil || standing.Underway == nil {
		return err
	}
	summary := "git " + op.Command + " is under way, and makes this commit with its own author and message"
	problem := gate.Problem{Code: Underway, Summary: summary}
	problem.Offer(cmp.Or(standing.Underway.Advice, "continue it"), standing.Underway.Next)
	return &gate.Refusal{Outcome: "not committed", Problem: problem}
}
