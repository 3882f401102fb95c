package ship

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/internal/tokens"
	"rein/trail/plan"
)

// An event is something that happens to a task of a run.
type event func(*Run, *Task)

func begins(_ *Run, t *Task)      { t.begin("log") }
func submits(_ *Run, t *Task)     { t.submit() }
func passes(r *Run, t *Task)      { r.pass(t, "see it") }
func lands(_ *Run, t *Task)       { t.land("c0ffee") }
func cancelled(r *Run, _ *Task)   { r.interrupt() }
func resumed(_ *Run, t *Task)     { t.resume(t.Task) }
func reworded(_ *Run, t *Task)    { t.resume(plan.Task{ID: t.ID, Text: "new"}) }
func ticked(_ *Run, t *Task)      { t.resume(plan.Task{ID: t.ID, Done: true}) }
func needsPerson(_ *Run, t *Task) { t.HumanReview = true }

const retries = 2

func fails(why string) event      { return func(r *Run, t *Task) { r.fail(t, why, retries) } }
func halts(kind Kind) event       { return func(r *Run, t *Task) { r.halt(t, kind, "why?") } }
func answered(words string) event { return func(r *Run, t *Task) { r.answer(t, words) } }

// after returns a run of one task, to which the events have happened.
func after(events ...event) (*Run, *Task) {
	t := &Task{Task: plan.Task{ID: "T1", Line: 1}, State: Pending}
	r := &Run{Tasks: []*Task{t}}
	for _, happen := range events {
		happen(r, t)
	}
	return r, t
}

func TestEachEventLeadsToItsState(t *testing.T) {
	type events = []event
	exhausted := events{fails("a"), fails("b"), fails("c")}
	inReview := events{needsPerson, begins, submits, passes}
	for _, c := range []struct {
		name   string
		events events
		state  State
		kind   Kind
	}{
		{"a worker starts", events{begins}, Working, ""},
		{"it ends", events{begins, submits}, Checking, ""},
		{"its work is good", events{begins, submits, passes}, Verified, ""},
		{"it is integrated", events{begins, submits, passes, lands}, Done, ""},

		{"the last retry", events{fails("a"), fails("b")}, Pending, ""},
		{"no retry is left", exhausted, Broken, OutOfRetries},
		{"the same failure", events{fails("a in 1.5s"), fails("a in 20ms")}, Asking, SameFailure},
		{"the same failure on the last retry", events{fails("a"), fails("b"), fails("b")}, Asking, SameFailure},
		{"another number is another failure", events{fails("got 1"), fails("got 2")}, Pending, ""},
		{"an answer renews the retries", append(exhausted, answered("Retry."), fails("c"), fails("d")), Pending, ""},

		{"a question", events{begins, halts(Asked)}, Asking, Asked},
		{"a stall", events{begins, halts(Stalled)}, Asking, Stalled},
		{"the budget", events{halts(OverBudget)}, Asking, OverBudget},
		{"the provider's limit", events{begins, halts(ProviderLimit)}, Asking, ProviderLimit},
		{"changed settings", events{halts(ChangedConfig)}, Broken, ChangedConfig},
		{"skipped hooks", events{halts(SkippedHooks)}, Broken, SkippedHooks},
		{"a write outside", events{halts(WroteOutside)}, Broken, WroteOutside},

		{"words", events{halts(Asked), answered("blue")}, Pending, ""},
		{"accept is only a word to a worker's question", events{halts(Asked), answered("accept")}, Pending, ""},
		{"skip", events{halts(ChangedConfig), answered(" SKIP\r\n")}, Skipped, ""},
		{"accepted work is judged again", events{halts(WroteOutside), answered("accept")}, Checking, ""},

		{"a person's review", inReview, Asking, HumanReview},
		{"accepted", append(inReview, answered("accept"), passes), Verified, ""},
		{"each attempt needs a review", append(inReview, answered("accept"), fails("a"), begins, submits, passes), Asking, HumanReview},
		{"accepting a write is no review", events{needsPerson, halts(WroteOutside), answered("accept"), passes}, Asking, HumanReview},

		{"cancelled at work", events{begins, cancelled}, Pending, ""},
		{"cancelling costs no retry", events{fails("a"), begins, cancelled, begins, cancelled, fails("b")}, Pending, ""},
		{"cancelled after the work", events{begins, submits, cancelled, resumed}, Checking, ""},
		{"resumed after failing", append(exhausted, resumed), Pending, ""},
		{"resumed with a question", events{halts(Asked), resumed}, Asking, Asked},
		{"resumed after a skip", events{halts(Asked), answered("skip"), resumed}, Skipped, ""},
		{"reworded with a question", events{halts(Asked), reworded}, Pending, ""},
		{"reworded when verified", events{passes, reworded}, Pending, ""},
		{"reworded when done", events{lands, reworded}, Done, ""},
		{"ticked by the owner", events{halts(Asked), ticked}, Done, ""},
	} {
		_, task := after(c.events...)
		var kind Kind
		if task.Question != nil {
			kind = task.Question.Kind
		}
		if task.State != c.state || kind != c.kind {
			t.Errorf("%s: got %s (%s), want %s (%s)", c.name, task.State, kind, c.state, c.kind)
		}
	}
}

func TestTheWorkerGetsTheOwnersWords(t *testing.T) {
	_, task := after(halts(Asked), answered("blue"), halts(Stalled), answered("retry"), halts(Stalled), answered("be quick"))
	if want := []string{"Question: why?\nAnswer: blue", "be quick"}; !slices.Equal(task.Answers, want) {
		t.Errorf("got %q, want %q", task.Answers, want)
	}
}

func TestOnlyWorkThatSkippedHooksIsStartedAfresh(t *testing.T) {
	hasWork := func(_ *Run, t *Task) { t.Base = "c0ffee" }
	for kind, want := range map[Kind]string{SkippedHooks: "", ChangedConfig: "c0ffee"} {
		if _, task := after(hasWork, halts(kind), answered("retry")); string(task.Base) != want {
			t.Errorf("%s: it builds on %q, want %q", kind, task.Base, want)
		}
	}
}

func TestBudget(t *testing.T) {
	spends := func(n int64) event { return func(_ *Run, t *Task) { t.Usage = t.Usage.Plus(tokens.Usage{Output: n}) } }
	budget := func(n int64) event { return func(r *Run, _ *Task) { r.Budget = n } }
	for _, c := range []struct {
		name    string
		events  []event
		left    int64
		isSpent bool
	}{
		{"no budget", []event{spends(500)}, 0, false},
		{"within it", []event{budget(100), spends(30)}, 70, false},
		{"all of it", []event{budget(100), spends(100)}, 0, true},
		{"a retry grants as much again", []event{budget(100), spends(130), halts(OverBudget), answered("retry")}, 100, false},
		{"a second retry adds nothing", []event{
			budget(100), spends(130), halts(OverBudget), answered("retry"), spends(10), halts(OverBudget), answered("retry"),
		}, 90, false},
		{"a skip grants nothing", []event{budget(100), spends(100), halts(OverBudget), answered("skip")}, 0, true},
		{"nor does another answer", []event{budget(100), spends(100), halts(Asked), answered("retry")}, 0, true},
	} {
		r, _ := after(c.events...)
		if left, isSpent := r.tokensLeft(); left != c.left || isSpent != c.isSpent {
			t.Errorf("%s: got %d, %v; want %d, %v", c.name, left, isSpent, c.left, c.isSpent)
		}
	}
}

func TestATaskThatThePlanDoesNotHave(t *testing.T) {
	hasWorktree := func(_ *Run, t *Task) { t.Dir = "dir" }
	isFix := func(_ *Run, t *Task) { t.Line = 0 }
	for want, events := range map[State][]event{
		"":      {halts(OverBudget)}, // dropped
		Skipped: {hasWorktree, halts(Asked)},
		Done:    {lands},
		Pending: {isFix, halts(OutOfRetries)},
	} {
		_, task := after(events...)
		var got State
		if task.resumeUnplanned() {
			got = task.State
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// runOf makes the tasks T1, T2 and so on. Each word is a state or a question's kind, and may end in
// "*" if the task is in a step, "@b" for another repository, or ">T1" for a dependency.
func runOf(words string) (*Run, activity) {
	r, now := &Run{}, newActivity()
	for i, word := range strings.Fields(words) {
		word, isBusy := strings.CutSuffix(word, "*")
		word, need, _ := strings.Cut(word, ">")
		word, top, _ := strings.Cut(word, "@")
		t := &Task{Task: plan.Task{ID: fmt.Sprint("T", i+1), DependsOn: strings.Fields(need)}, State: State(word), Top: top}
		if slices.Contains([]Kind{Asked, OverBudget, ProviderLimit, OutOfRetries}, Kind(word)) {
			r.halt(t, Kind(word), "why")
		}
		if isBusy {
			now.start(t)
		}
		r.Tasks = append(r.Tasks, t)
	}
	return r, now
}

func TestWhatStartsNext(t *testing.T) {
	for _, c := range []struct{ name, tasks, want string }{
		{"two at a time", "pending pending pending", "T1 T2"},
		{"a worker takes a place", "working* pending pending", "T2"},
		{"so does a check", "checking checking* pending", "T1"},
		{"integration takes none", "verified* pending pending", "T2 T3"},
		{"a dependency must be on the branch", "verified* pending>T1", ""},
		{"or be skipped", "done skipped pending>T1 pending>T2", "T3 T4"},
		{"a question holds up only what depends on it", "question pending>T1 pending", "T3"},
		{"the budget stops workers, and nothing else", "budget pending verified checking", "T3 T4"},
		{"so does the provider's limit", "provider-limit pending", ""},
		{"tasks land in the plan's order", "working* verified", ""},
		{"but pass one that waits", "question verified verified", "T2"},
		{"one lands at a time", "verified verified*", ""},
		{"in each repository", "verified* verified@b", "T2"},
	} {
		r, now := runOf(c.tasks)
		var got []string
		for _, task := range r.next(now, 2) {
			got = append(got, task.ID)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhereARunStands(t *testing.T) {
	for tasks, want := range map[string]Status{"question working*": Running, "question done": Waiting, "retries-exhausted": Running} {
		if r, now := runOf(tasks); r.statusWhile(now) != want {
			t.Errorf("%s: got %s, want %s", tasks, r.statusWhile(now), want)
		}
	}
	if r, _ := runOf("done skipped"); r.failure() != nil {
		t.Errorf("a finished run has failed: %v", r.failure())
	}
	r, _ := runOf("retries-exhausted pending>T1 done")
	if p := r.failure(); p == nil || p.Summary != "1 task failed" || len(p.Details) != 2 || p.Details[1].Text != "T2" {
		t.Errorf("got %+v, want T1 failed and T2 not started", p)
	}
}
