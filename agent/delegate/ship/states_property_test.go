package ship

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"rein/trail/plan"
)

// A simulation is a run whose workers and owner do as chance says.
type simulation struct {
	*Run
	now       activity
	parallel  int
	questions map[string]*Question // all that were ever asked
	done      map[*Task]bool
	reviewed  map[*Task]int // the attempt that a person accepted
}

func newSimulation(t *rapid.T) *simulation {
	s := &simulation{
		Run: &Run{Budget: rapid.SampledFrom([]int64{0, 3}).Draw(t, "budget")}, now: newActivity(),
		parallel:  rapid.IntRange(1, 3).Draw(t, "parallel"),
		questions: map[string]*Question{}, done: map[*Task]bool{}, reviewed: map[*Task]int{},
	}
	for i := range rapid.IntRange(1, 6).Draw(t, "tasks") {
		planned := plan.Task{ID: fmt.Sprint("T", i), HumanReview: rapid.Bool().Draw(t, "review")}
		if need := rapid.IntRange(-2, i-1).Draw(t, "need"); need >= 0 {
			planned.DependsOn = []string{fmt.Sprint("T", need)}
		}
		s.Tasks = append(s.Tasks, &Task{Task: planned, State: Pending, Top: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "repository")})
	}
	return s
}

func (s *simulation) schedule() {
	for _, task := range s.next(s.now, s.parallel) {
		_, isSpent := s.tokensLeft()
		if task.State == Pending && isSpent {
			s.halt(task, OverBudget, "spent")
			continue
		}
		s.now.start(task)
		if task.State == Pending {
			task.begin("log")
			task.Usage.Output++
		}
	}
}

// succeed ends a task's step well.
func (s *simulation) succeed(task *Task) {
	switch task.State {
	case Working:
		task.submit()
		return // the same step goes on to judge the work
	case Checking:
		s.pass(task, "see it")
	default:
		task.land("c0ffee")
	}
	s.now.end(task)
}

func (s *simulation) reply(task *Task, answer string) {
	if answer == Accept && task.Question.Kind == HumanReview {
		s.reviewed[task] = task.Attempts
	}
	s.answer(task, answer)
}

func (s *simulation) those(fits func(*Task) bool) []*Task {
	return slices.DeleteFunc(slices.Clone(s.Tasks), func(task *Task) bool { return !fits(task) })
}

func (s *simulation) isBusy(task *Task) bool { return s.now.busy[task.ID] }
func hasQuestion(task *Task) bool            { return task.Question != nil }

// toOne is an action on one of the tasks that fit, if there is any.
func (s *simulation) toOne(fits func(*Task) bool, act func(*rapid.T, *Task)) func(*rapid.T) {
	return func(t *rapid.T) {
		s.schedule()
		if tasks := s.those(fits); len(tasks) > 0 {
			act(t, tasks[rapid.IntRange(0, len(tasks)-1).Draw(t, "task")])
		}
	}
}

func (s *simulation) actions() map[string]func(*rapid.T) {
	isAtWork := func(task *Task) bool { return task.State == Working }
	kinds := []Kind{Asked, Stalled, OverBudget, ProviderLimit, ChangedConfig, SkippedHooks, WroteOutside}
	return map[string]func(*rapid.T){
		"":        s.checkInvariants,
		"succeed": s.toOne(s.isBusy, func(_ *rapid.T, task *Task) { s.succeed(task) }),
		"fail": s.toOne(s.isBusy, func(t *rapid.T, task *Task) {
			s.fail(task, rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "failure"), retries)
			s.now.end(task)
		}),
		"halt": s.toOne(isAtWork, func(t *rapid.T, task *Task) {
			s.halt(task, rapid.SampledFrom(kinds).Draw(t, "kind"), "why")
			s.now.end(task)
		}),
		"answer": s.toOne(hasQuestion, func(t *rapid.T, task *Task) {
			s.reply(task, rapid.SampledFrom(append(task.Question.Choices(), "words")).Draw(t, "answer"))
		}),
		"cancel and resume": func(*rapid.T) {
			s.now = newActivity()
			for _, task := range s.Tasks {
				task.resume(task.Task)
			}
			s.interrupt()
		},
	}
}

func (s *simulation) checkInvariants(t *rapid.T) {
	workers, landing := 0, map[string]int{}
	for _, task := range s.Tasks {
		must := func(holds bool, rule string) {
			if !holds {
				t.Fatalf("%s: %+v", rule, task)
			}
		}
		must(hasQuestion(task) == (task.State == Asking || task.State == Broken), "a task has a question exactly when it needs the owner")
		if q := task.Question; q != nil {
			must(s.questions[q.ID] == nil || s.questions[q.ID] == q, "an old answer never fits a new question")
			s.questions[q.ID] = q
		}
		must(task.State != Pending || task.Failures <= retries, "retries have an end")
		must(task.State != Working || s.isBusy(task), "a working task has a worker")
		must(task.State == Done || !s.done[task], "a done task stays done")
		s.done[task] = task.State == Done
		if task.HumanReview && (task.State == Verified || task.State == Done) {
			must(s.reviewed[task] == task.Attempts, "a person accepted the very attempt that lands")
		}
		for _, id := range task.DependsOn {
			state := s.Task(id).State
			must(task.Attempts == 0 || state == Done || state == Skipped, "a task starts after its dependencies")
		}
		switch {
		case s.isBusy(task) && task.State == Verified:
			landing[task.Top]++
		case s.isBusy(task):
			workers++
		}
		must(landing[task.Top] <= 1, "one task at a time lands in a repository")
		must(workers <= s.parallel, "no more workers run than the owner allows")
	}
}

// finish has every step succeed, and the owner give each question its first choice.
func (s *simulation) finish(t *rapid.T) {
	for range 20 * len(s.Tasks) {
		for _, task := range s.those(hasQuestion) {
			s.reply(task, task.Question.Choices()[0])
		}
		s.schedule()
		s.checkInvariants(t)
		for _, task := range s.those(s.isBusy) {
			s.succeed(task)
		}
	}
}

func TestARunKeepsItsRulesAndCanAlwaysFinish(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	rapid.Check(t, func(t *rapid.T) {
		s := newSimulation(t)
		t.Repeat(s.actions())
		s.finish(t)
		for _, task := range s.Tasks {
			if task.State != Done && task.State != Skipped {
				t.Fatalf("%s is stuck: %+v", task.ID, task)
			}
		}
	})
}
