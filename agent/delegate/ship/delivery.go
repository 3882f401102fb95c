package ship

import (
	"slices"

	"rein/agent/reviewer"
	"rein/internal/git"
)

// delivery says what a repository's branch, at its tip, claims to deliver of the plan.
func (r *Run) delivery(top string, tip git.ID) reviewer.Delivery {
	d := reviewer.Delivery{Tip: tip, Purpose: r.Preamble}
	for _, t := range r.Tasks {
		for _, answer := range t.Answers {
			if !slices.ContainsFunc(d.Answers, func(a reviewer.Answer) bool { return a.Text == answer }) {
				d.Answers = append(d.Answers, reviewer.Answer{Task: t.ID, Text: answer})
			}
		}
		name := t.ID + " " + t.Title
		switch {
		case t.Line == 0: // a fix is no part of the plan
		case t.State == Skipped && t.Optional:
			d.Excused = append(d.Excused, name+" (optional)")
		case t.State == Skipped:
			d.Excused = append(d.Excused, name+" (the owner left it out)")
		case t.Commit == "":
			d.Excused = append(d.Excused, name+" (the owner had ticked it)")
		case t.Top != top:
			d.Excused = append(d.Excused, name+" (done in another repository)")
		default:
			d.Tasks = append(d.Tasks, t.Text)
		}
	}
	return d
}
