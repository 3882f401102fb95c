package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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
	now   activity
	fault error
	wake  chan struct{}
}

// Ship works until the run is approved, has failed or ctx ends. An error is rein's
// own trouble, and leaves the run to be resumed.
func (s *Shipper) Ship(ctx context.Context) error {
	s.env = identity.OutsideSession(git.CleanEnv(os.Environ()))
	s.yards, s.now, s.wake = map[string]*yard{}, newActivity(), make(chan struct{}, 1)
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
	return s.change(s.Run.interrupt)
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
		fault, idle, status := s.fault, len(s.now.busy) == 0, s.Run.statusWhile(s.now)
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
	if s.fault != nil {
		return
	}
	stepFrom := map[State]func(context.Context, *Task) error{Pending: s.attempt, Checking: s.check, Verified: s.integrate}
	for _, t := range s.Run.next(s.now, int(s.Worker.Parallel)) {
		step := stepFrom[t.State]
		s.now.start(t)
		steps.Go(func() {
			err := step(ctx, t)
			s.mu.Lock()
			s.now.end(t)
			if ctx.Err() == nil {
				s.fault = cmp.Or(s.fault, err)
			}
			s.mu.Unlock()
			select {
			case s.wake <- struct{}{}:
			default:
			}
		})
	}
}

func (s *Shipper) failIfUnfinished() error {
	if p := s.Run.failure(); p != nil {
		return s.end(Failed, p)
	}
	return nil
}

// halt has a task wait for the owner, or fail.
func (s *Shipper) halt(t *Task, kind Kind, words string) error {
	return s.move(t, "", func() { s.Run.halt(t, kind, words) })
}

// retry counts a failure, and has the worker try again if that can help.
func (s *Shipper) retry(t *Task, failure string) error {
	first, _, _ := strings.Cut(failure, "\n")
	return s.move(t, "will be tried again: "+first, func() { s.Run.fail(t, failure, int(s.Worker.Retries)) })
}

// move stores an event. It tells of the question that this leads to, or else gives the news.
func (s *Shipper) move(t *Task, news string, event func()) error {
	var q *Question
	err := s.change(func() {
		event()
		q = t.Question
	})
	if q == nil {
		s.tell("%s %s", t.ID, news)
		return err
	}
	first, _, _ := strings.Cut(q.Text, "\n")
	if q.Kind.fails() {
		s.tell("%s failed (%s): %s", t.ID, q.Kind, first)
	} else {
		s.tell("%s waits for you (%s): %s  [rein answer %s]", t.ID, q.Kind, first, s.Run.Name)
	}
	return err
}
