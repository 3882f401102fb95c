package ship

import (
	"fmt"

	"rein/internal/git"
	"rein/trail/plan"
)

// This file has the events that move a task from one state to another. Each only changes
// values: the caller finds out what has happened, holds the lock and stores the run.
//
//	Pending -> Working -> Checking -> Verified -> Done
//
// A failure on the way leads back to Pending. A task that needs the owner is Asking or
// Broken, until an answer leads to Pending, Checking or Skipped.

// begin is for the start of a worker.
func (t *Task) begin(log string) {
	t.State, t.Log, t.Accepted = Working, log, false
	t.Attempts++
}

// submit is for a worker that has ended with work to judge.
func (t *Task) submit() { t.State = Checking }

// pass is for work that has been judged good. The question is for a task that also needs a person's review.
func (r *Run) pass(t *Task, question string) {
	if t.HumanReview && !t.Accepted {
		r.halt(t, HumanReview, question)
		return
	}
	t.State = Verified
}

// land is for a task whose commit is on the branch.
func (t *Task) land(commit git.ID) {
	t.State, t.Done, t.Commit = Done, true, commit
	t.Dir, t.Failure, t.Question = "", "", nil
}

// halt has a task wait for the owner, or fail.
func (r *Run) halt(t *Task, kind Kind, words string) {
	r.Asked++
	t.State, t.Question = Asking, &Question{fmt.Sprint("q", r.Asked), kind, words}
	if kind.fails() {
		t.State, t.Failure = Broken, words
	}
}

func (k Kind) fails() bool {
	return k == OutOfRetries || k == ChangedConfig || k == SkippedHooks || k == WroteOutside
}

// fail counts a failure, and has the worker try again if that can help.
func (r *Run) fail(t *Task, failure string, retries int) {
	same := t.Failures > 0 && gist(failure) == gist(t.Failure)
	t.State, t.Failure = Pending, failure
	t.Failures++
	switch {
	case same:
		r.halt(t, SameFailure, failure)
	case t.Failures > retries:
		r.halt(t, OutOfRetries, failure)
	}
}

// answer takes the owner's answer to a task's question.
func (r *Run) answer(t *Task, answer string) {
	q := t.Question
	switch choice := Choice(answer); {
	case choice == Skip:
		t.State, t.Question = Skipped, nil
		return
	case choice == Accept && q.Kind != Asked:
		// The owner may have touched the files up, so they are judged as they are now.
		t.State, t.Question, t.Accepted = Checking, nil, q.Kind == HumanReview
		return
	case q.Kind == Asked:
		t.Answers = append(t.Answers, "Question: "+q.Text+"\nAnswer: "+answer)
	case choice == "":
		t.Answers = append(t.Answers, answer)
	}
	if spent := r.Usage().Total(); q.Kind == OverBudget && spent >= r.Budget+r.Granted {
		r.Granted = spent
	}
	t.revive()
}

// revive gives a task new attempts. Work that broke a rule is not built on.
func (t *Task) revive() {
	if t.Question != nil && t.Question.Kind == SkippedHooks {
		t.Base, t.Conflicts = "", nil
	}
	t.State, t.Question, t.Failures = Pending, nil, 0
}

// interrupt is for a run whose process was cancelled or killed. That counts as no task's failure.
func (r *Run) interrupt() {
	for _, t := range r.Tasks {
		if t.State == Working {
			t.State = Pending
		}
	}
}

// resume gives a task the plan's present text, and tries it again if it has failed or the text is new.
// An optional task is left out, unless work has gone into it.
func (t *Task) resume(planned plan.Task) {
	if t.State == Done {
		return
	}
	changed := t.Text != planned.Text || t.Optional != planned.Optional
	t.Task = planned
	switch {
	case planned.Done:
		t.State, t.Question = Done, nil
	case planned.Optional && t.Attempts == 0:
		t.State, t.Question = Skipped, nil
	case t.State == Broken, changed && t.State != Pending:
		t.revive()
	}
}

// resumeUnplanned is for a task that the plan does not have. It is dropped, unless work has gone into it or it is a fix.
func (t *Task) resumeUnplanned() (isKept bool) {
	wasRemoved := t.Line > 0 && t.State != Done
	switch {
	case wasRemoved && t.Dir == "":
		return false
	case wasRemoved:
		t.State, t.Question = Skipped, nil
	case t.State == Broken:
		t.revive()
	}
	return true
}
