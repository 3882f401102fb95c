package ship

import (
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/text"
)

// This file decides, from values alone, what a run does next.

// activity is what is under way in a run.
type activity struct {
	busy  map[string]bool   // the tasks that are in a step, by id
	turns map[string]string // the task that is being integrated, by Repo.Top
}

func newActivity() activity { return activity{map[string]bool{}, map[string]string{}} }

func (a activity) start(t *Task) {
	a.busy[t.ID] = true
	if t.State == Verified {
		a.turns[t.Top] = t.ID
	}
}

func (a activity) end(t *Task) {
	delete(a.busy, t.ID)
	if a.turns[t.Top] == t.ID {
		delete(a.turns, t.Top)
	}
}

// next returns the tasks whose step can start: an attempt if Pending, a check if Checking, and integration if Verified.
func (r *Run) next(now activity, parallel int) (ready []*Task) {
	free, finished := parallel, map[string]bool{}
	for _, t := range r.Tasks {
		finished[t.ID] = t.State == Done || t.State == Skipped
		if now.busy[t.ID] && t.State != Verified && t.State != Done {
			free--
		}
	}
	isUnfinished := func(id string) bool { return !finished[id] }
	// A limit that stopped one worker would stop the next.
	atLimit := slices.ContainsFunc(r.Tasks, func(t *Task) bool {
		return t.State == Asking && (t.Question.Kind == ProviderLimit || t.Question.Kind == OverBudget)
	})
	ahead := map[string]bool{} // by repository: an earlier task is on its way to the branch
	for _, t := range r.Tasks {
		canAttempt := t.State == Pending && !atLimit && !slices.ContainsFunc(t.DependsOn, isUnfinished)
		switch {
		case now.busy[t.ID]:
		case free > 0 && (canAttempt || t.State == Checking):
			free--
			ready = append(ready, t)
		case t.State == Verified && !ahead[t.Top] && now.turns[t.Top] == "":
			ready = append(ready, t)
		default:
			continue
		}
		ahead[t.Top] = true
	}
	return ready
}

// tokensLeft returns what a worker may spend, where 0 is no limit.
func (r *Run) tokensLeft() (left int64, isSpent bool) {
	if r.Budget == 0 {
		return 0, false
	}
	left = r.Budget + r.Granted - r.Usage().Total()
	return left, left <= 0
}

// statusWhile is Waiting once nothing is under way and a task waits for the owner.
func (r *Run) statusWhile(now activity) Status {
	if len(now.busy) == 0 && slices.ContainsFunc(r.Tasks, func(t *Task) bool { return t.State == Asking }) {
		return Waiting
	}
	return Running
}

// failure says why a run in which no task can move has failed. It is nil if all are finished.
func (r *Run) failure() *gate.Problem {
	p := gate.Problem{Code: "tasks-failed"}
	var failed, blocked []string
	for _, t := range r.Tasks {
		switch t.State {
		case Broken:
			failed = append(failed, t.ID)
			first, _, _ := strings.Cut(t.Question.Text, "\n")
			p.Details = append(p.Details, gate.Detail{Label: t.ID, Text: first + " (" + string(t.Question.Kind) + ")"})
		case Pending:
			blocked = append(blocked, t.ID)
		default:
		}
	}
	if len(failed)+len(blocked) == 0 {
		return nil
	}
	p.Summary = text.Count(len(failed), "task") + " failed"
	if len(blocked) > 0 {
		p.Details = append(p.Details, gate.Detail{Label: "not started", Text: text.Some(blocked, 10)})
	}
	p.Fixes = []gate.Fix{
		{Label: "see why, and the choices", Command: "rein answer " + r.Name},
		{Label: "try again", Command: "rein ship " + r.Name},
	}
	return &p
}
