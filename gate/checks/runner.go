package checks

import (
	"context"
	"errors"
	"io"
	"slices"

	"rein/gate"
	"rein/internal/git"
	"rein/notes"
)

// A Runner runs checks in one repository.
type Runner struct {
	Repo *git.Repo
	Gate *gate.Gate
	Team gate.Team
	// Env is the environment that the commands start from.
	Env []string
	// Signer returns the key and email to record evidence under. If it is nil,
	// nothing is recorded.
	Signer func() (notes.Signer, string, error)

	// These may be nil.
	Started  func(what string) // a command starts, or the run has to wait
	Finished func(Result)
	Output   io.Writer // gets all that the commands print
}

// A Request is the jobs to run, and the tree to run them on.
type Request struct {
	Tree, Commit git.ID // Commit may be empty
	// InPlace says that the work tree's files make Tree, so that it needs no checkout.
	InPlace bool
	Checks  gate.Checks
	Jobs    []Job
	// Stage says whose evidence spares a run.
	Stage gate.Stage
	Force bool
	// Affected narrows tests to those that the paths in Changed can reach. Such a
	// run is no evidence.
	Affected bool
	Changed  []string
}

// Run runs the jobs that have not passed on the tree yet, one after another.
func (r *Runner) Run(ctx context.Context, req Request) ([]Result, error) {
	s := session{Runner: r, Request: req}
	defer s.close()
	var results []Result
	for _, job := range req.Jobs {
		result, err := s.do(ctx, job)
		if err != nil {
			return nil, err
		}
		if results = append(results, result); r.Finished != nil {
			r.Finished(result)
		}
		if p := result.problem; p != nil && slices.Contains([]gate.Code{TreeChanged, PrepareFailed, Interrupted}, p.Code) {
			break
		}
	}
	return results, nil
}

// A session is one call of Run.
type session struct {
	*Runner
	Request
	unlock func()
	space  *workspace
}

func (s *session) close() {
	if s.space != nil {
		s.space.remove()
	}
	if s.unlock != nil {
		s.unlock()
	}
}

func (s *session) started(what string) {
	if s.Started != nil {
		s.Started(what)
	}
}

func (s *session) do(ctx context.Context, job Job) (Result, error) {
	if result, ok, err := s.recall(job); ok || err != nil {
		return result, err
	}
	if s.unlock == nil {
		if err := s.lock(ctx); err != nil {
			return interruptedOr(ctx, job, err)
		}
		// The run that held the lock may have done this one's work.
		s.Gate.Runs().Reload()
		return s.do(ctx, job)
	}
	result, err := s.runWatched(ctx, job)
	if err != nil {
		return interruptedOr(ctx, job, err)
	}
	if result.Outcome == CannotVerify || result.Outcome == Unaffected || result.Ran != "" {
		return result, nil
	}
	return result, s.record(result)
}

func interruptedOr(ctx context.Context, job Job, err error) (Result, error) {
	result := Result{Job: job}
	if ctx.Err() == nil {
		return result, err
	}
	result.refuse(CannotVerify, Interrupted, "the run was interrupted", "run it again")
	return result, nil
}

// recall finds a run of the same command on the same tree. A failure is always
// run again, as it may have been the machine's fault.
func (s *session) recall(job Job) (Result, bool, error) {
	if s.Force {
		return Result{}, false, nil
	}
	ev, err := s.Gate.Evidence(s.Stage, s.Team, s.Tree)
	if err != nil {
		return Result{}, false, err
	}
	e := job.In(ev)
	if e == nil || e.Run.Result == notes.Failed {
		return Result{}, false, nil
	}
	result := Result{Job: job, Outcome: Pass, Cached: true, Tests: e.Run.Tests, Millis: e.Run.Millis, digest: e.Run.Log}
	if e.Run.Result == notes.Empty {
		result.Outcome = Empty
	}
	// The command may have moved between the policy and detection since.
	run := result.run()
	if !slices.ContainsFunc(ev, func(e *notes.Entry) bool {
		return e.Run.Same(run) && e.Run.Project == run.Project && e.Run.Configured == run.Configured && e.Run.Of == run.Of
	}) {
		err = s.record(result)
	}
	return result, true, err
}

// In returns the run that stands for the job, or nil.
func (j Job) In(ev gate.Evidence) *notes.Entry { return ev.Of(Result{Job: j}.run()) }

func (r Result) run() *notes.Run {
	run := &notes.Run{
		Slot: string(r.Slot), Project: string(r.Project), Dir: r.Dir, Command: r.Run, Configured: r.need.Command != "", Of: r.of,
		Setup: r.need.Setup, Result: notes.Failed, Tests: r.Tests, Millis: r.Millis, Log: r.digest,
	}
	switch r.Outcome {
	case Pass:
		run.Result = notes.Passed
	case Empty:
		run.Result = notes.Empty
	default:
	}
	return run
}

// record signs the result, in place of earlier ones that say otherwise.
func (s *session) record(result Result) error {
	if s.Signer == nil {
		return nil
	}
	signer, email, err := s.Signer()
	if err != nil {
		return err
	}
	store := s.Gate.Runs()
	store.Reload()
	earlier, err := store.Read(s.Tree)
	if err != nil {
		return err
	}
	record := notes.Record{Kind: notes.Check, Tree: s.Tree, By: email, Run: result.run(), Supersedes: gate.Damaged(earlier)}
	for _, e := range earlier {
		if e.State == notes.Valid && e.Kind == notes.Check && e.Run.Same(record.Run) && e.Run.Result != record.Run.Result {
			record.Supersedes = append(record.Supersedes, e.ID())
		}
	}
	signed, err := notes.Sign(record, signer, notes.Auto)
	if err != nil {
		return err
	}
	return store.Append(signed)
}

// errTouched means that files were written during a run and are now as before.
var errTouched = errors.New("files were rewritten")

// runWatched runs a job, and makes sure that the tree held still for it.
func (s *session) runWatched(ctx context.Context, job Job) (Result, error) {
	result, err := s.runInWorkspace(ctx, job)
	if errors.Is(err, errTouched) {
		// Either the check regenerates files, or someone made an edit and undid it.
		// Only a copy that nobody else can reach tells which tree it tests.
		s.space.remove()
		s.space, s.InPlace = nil, false
		return s.runInWorkspace(ctx, job)
	}
	return result, err
}
