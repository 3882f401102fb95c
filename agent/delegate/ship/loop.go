package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"rein/agent/delegate/worker"
	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/identity"
)

const pollEvery = 100 * time.Millisecond

// A Shipper carries out a run that it holds.
type Shipper struct {
	Store  Store
	Run    *Run
	Worker worker.Worker
	// NoWait ends the run, rather than waits, when all that is left needs the owner.
	NoWait bool
	Say    func(event string)

	env   []string
	yards map[string]*yard // by Repo.Top

	mu    sync.Mutex // for Run
	busy  map[string]bool
	fault error
	wake  chan struct{}
}

// Ship works until the run is approved, has failed or ctx ends. An error is rein's
// own trouble, and leaves the run to be resumed.
func (s *Shipper) Ship(ctx context.Context) error {
	s.env = identity.OutsideSession(git.CleanEnv(os.Environ()))
	s.yards, s.busy, s.wake = map[string]*yard{}, map[string]bool{}, make(chan struct{}, 1)
	defer func() {
		for _, y := range s.yards {
			y.close()
		}
	}()
	err := s.recover()
	for err == nil && s.Run.Status == Running {
		err = s.work(ctx)
		for _, y := range s.yards {
			err = errors.Join(err, s.clear(y))
		}
		if err == nil && s.Run.Status == Running {
			err = s.finish(ctx)
		}
	}
	if err != nil && ctx.Err() == nil {
		p, ok := errors.AsType[*gate.Problem](err)
		if !ok {
			p = &gate.Problem{Code: "failed", Summary: err.Error()}
		}
		return s.end(CannotTell, p)
	}
	return err
}

// recover takes up whatever a kill has left half done.
func (s *Shipper) recover() error {
	if err := errors.Join(s.Store.endOrphans(), s.change(func() {})); err != nil {
		return err
	}
	for _, repo := range s.Run.Repos {
		y, err := s.openYard(repo)
		if err != nil {
			return err
		}
		s.yards[repo.Top] = y
	}
	return s.change(func() {
		for _, t := range s.Run.Tasks {
			if t.State == Working {
				t.State = Pending
			}
		}
	})
}

// change makes a change to the run, and stores it.
func (s *Shipper) change(do func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	return s.Store.Save(s.Run)
}

func (s *Shipper) tell(format string, args ...any) {
	line := time.Now().Format(time.TimeOnly) + " " + text.Safe(fmt.Sprintf(format, args...))
	s.Store.note(line)
	s.Say(line)
}

func (s *Shipper) end(status Status, p *gate.Problem) error {
	return s.change(func() { s.Run.Status, s.Run.Problem = status, p })
}

// work runs tasks until none can move. The run is then still Running if all are finished.
func (s *Shipper) work(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var steps sync.WaitGroup
	defer steps.Wait()
	defer cancel()
	for ctx.Err() == nil {
		if err := s.takeAnswers(); err != nil {
			return err
		}
		s.mu.Lock()
		s.schedule(ctx, &steps)
		fault, idle, status := s.fault, len(s.busy) == 0, Running
		if idle && slices.ContainsFunc(s.Run.Tasks, func(t *Task) bool { return t.State == Asking }) {
			status = Waiting
		}
		if status != s.Run.Status {
			s.Run.Status = status
			fault = cmp.Or(fault, s.Store.Save(s.Run))
		}
		s.mu.Unlock()
		switch {
		case fault != nil:
			return fault
		case idle && status == Waiting && s.NoWait:
			return nil
		case idle && status == Running:
			return s.failIfUnfinished()
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(pollEvery):
		}
	}
	return ctx.Err()
}

// schedule starts every step that can start. The caller holds the lock.
func (s *Shipper) schedule(ctx context.Context, steps *sync.WaitGroup) {
	start := func(t *Task, step func(context.Context, *Task) error) {
		s.busy[t.ID] = true
		steps.Go(func() {
			err := step(ctx, t)
			s.mu.Lock()
			if y := s.yards[t.Top]; y.turn == t.ID {
				y.turn = ""
			}
			if delete(s.busy, t.ID); ctx.Err() == nil {
				s.fault = cmp.Or(s.fault, err)
			}
			s.mu.Unlock()
			select {
			case s.wake <- struct{}{}:
			default:
			}
		})
	}
	free, finished := int(s.Worker.Parallel), map[string]bool{}
	for _, t := range s.Run.Tasks {
		finished[t.ID] = t.State == Done || t.State == Skipped
		if s.busy[t.ID] && t.State != Verified && t.State != Done {
			free--
		}
	}
	// A limit that stopped one worker would stop the next.
	braked := slices.ContainsFunc(s.Run.Tasks, func(t *Task) bool {
		return t.State == Asking && (t.Question.Kind == ProviderLimit || t.Question.Kind == OverBudget)
	})
	ahead := map[string]bool{} // by repository: an earlier task is on its way to the branch
	for _, t := range s.Run.Tasks {
		switch {
		case s.busy[t.ID] || s.fault != nil:
		case t.State == Checking && free > 0:
			free--
			start(t, s.check)
		case t.State == Pending && free > 0 && !braked && !slices.ContainsFunc(t.DependsOn, func(id string) bool { return !finished[id] }):
			free--
			start(t, s.attempt)
		case t.State == Verified && !ahead[t.Top] && s.yards[t.Top].turn == "":
			s.yards[t.Top].turn = t.ID
			start(t, s.integrate)
		}
		ahead[t.Top] = ahead[t.Top] || s.busy[t.ID]
	}
}

func (s *Shipper) failIfUnfinished() error {
	p := gate.Problem{Code: "tasks-failed"}
	var failed, blocked []string
	for _, t := range s.Run.Tasks {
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
	if p.Summary = text.Count(len(failed), "task") + " failed"; len(blocked) > 0 {
		p.Details = append(p.Details, gate.Detail{Label: "not started", Text: text.Some(blocked, 10)})
	}
	p.Fixes = []gate.Fix{{Label: "see why, and the choices", Command: "rein answer " + s.Run.Name}, {Label: "try again", Command: "rein ship " + s.Run.Name}}
	return s.end(Failed, &p)
}

// halt has a task wait for the owner, or fail.
func (s *Shipper) halt(t *Task, state State, kind Kind, words string) error {
	err := s.change(func() {
		if s.Run.Asked++; state == Broken {
			t.Failure = words
		}
		t.State, t.Question = state, &Question{fmt.Sprint("q", s.Run.Asked), kind, words}
	})
	first, _, _ := strings.Cut(words, "\n")
	if state == Broken {
		s.tell("%s failed (%s): %s", t.ID, kind, first)
	} else {
		s.tell("%s waits for you (%s): %s  [rein answer %s]", t.ID, kind, first, s.Run.Name)
	}
	return err
}

// retry counts a failure, and has the worker try again if that can help.
func (s *Shipper) retry(t *Task, failure string) error {
	same := t.Failures > 0 && gist(failure) == gist(t.Failure)
	if err := s.change(func() { t.State, t.Failure, t.Failures = Pending, failure, t.Failures+1 }); err != nil {
		return err
	}
	switch first, _, _ := strings.Cut(failure, "\n"); {
	case same:
		return s.halt(t, Asking, SameFailure, failure)
	case t.Failures > int(s.Worker.Retries):
		return s.halt(t, Broken, OutOfRetries, failure)
	default:
		s.tell("%s will be tried again: %s", t.ID, first)
		return nil
	}
}

// gist is a failure without what differs from run to run: times, ids and temporary paths.
func gist(failure string) string {
	words := strings.FieldsFunc(failure, func(r rune) bool { return strings.ContainsRune(" \t\n()[],'\"=", r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		bare := strings.TrimRight(strings.TrimPrefix(word, "0x"), ".:")
		_, notTime := time.ParseDuration(bare)
		isID := len(bare) >= 7 && strings.Trim(bare, "0123456789abcdef-") == "" && (len(bare) >= 10 || strings.Trim(bare, "0123456789") != "")
		isClock := strings.Trim(bare, "0123456789.:-/TZ+") == "" && strings.ContainsAny(bare, ".:/")
		return notTime == nil && bare != "0" || isID || isClock || strings.Contains(word, "/tmp") || strings.Contains(word, os.TempDir())
	}), " ")
}
