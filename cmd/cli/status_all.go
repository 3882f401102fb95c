package cli

import (
	"cmp"
	"fmt"
	"strings"

	"rein/agent/delegate/ship"
	"rein/internal/text"
	"rein/project"
	"rein/setup/status"
)

// addDelegated adds the rows of rein status on the runs of rein ship.
func addDelegated(t *table, runs []ship.Summary) {
	const most = 3
	for _, run := range runs {
		line := run.String()
		if run.Next != "" {
			line += "; run: " + run.Next
		}
		t.add("delegated", line)
		for _, q := range run.Questions[:min(len(run.Questions), most)] {
			first, _, _ := strings.Cut(q.Text, "\n")
			t.add("delegated", fmt.Sprintf("  %s waits for an answer (%s): %s", q.Task, q.Kind, text.Cut(first, 100)))
		}
		if len(run.Questions) > most {
			t.add("delegated", fmt.Sprintf("  and %d more", len(run.Questions)-most))
		}
	}
}

func (s *session) printWorktrees(all []status.Worktree) {
	for _, w := range all {
		about := []string{cmp.Or(w.On, "detached at "+w.Head.Short())}
		if w.Current {
			about = append(about, "you are here")
		}
		if w.Locked {
			about = append(about, "locked")
		}
		s.say("")
		s.say(w.Dir + " (" + strings.Join(about, ", ") + ")")
		var t table
		t.add("holds", cmp.Or(strings.Join(holdings(w), "; "), "nothing new"))
		if w.Next != "" {
			t.add("next", w.Next)
		}
		t.print(s.stdout, "  ")
	}
}

// holdings says in a few words each what a worktree holds.
func holdings(w status.Worktree) (all []string) {
	add := func(holds bool, words string) {
		if holds {
			all = append(all, words)
		}
	}
	switch d := w.Delegated; {
	case d == nil:
	case d.Task != "":
		all = append(all, fmt.Sprintf("the task %s of %s (%s)", d.Task, d.Run, d.State))
	case d.Run != "":
		all = append(all, "the finished tasks of "+d.Run)
	default:
		all = append(all, "no task; it is a worker's worktree")
	}
	add(w.Missing, "nothing, as its folder is missing")
	add(w.Fault != "", "cannot tell: "+w.Fault)
	add(w.Task != "", "work on "+w.Task)
	add(len(w.Undo.Lost) > 0, "lost work that rein undo has kept")
	if w.Underway != nil {
		all = append(all, "an unfinished git "+w.Underway.Command)
	}
	add(w.Landed != nil, "commits that have landed")
	add(len(w.Unmerged) > 0, "conflicts in "+text.Count(len(w.Unmerged), "file"))
	if w.Uncommitted != nil {
		all = append(all, "uncommitted changes, "+readiness(w.Uncommitted))
	}
	add(len(w.Untracked) > 0, text.Count(len(w.Untracked), "untracked file"))
	if w.Branch != nil {
		all = append(all, "commits to merge, "+readiness(w.Branch))
	}
	return all
}

func readiness(j *project.Judged) string {
	if len(j.Problems) == 0 {
		return "ready"
	}
	return "blocked (" + string(j.Problems[0].Code) + ")"
}
