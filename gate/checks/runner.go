package checks

import (
	"context"
	"errors"
	"io"
	"slices"

	"rein/detect"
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

	// HasRecorded is set once a run has stored new evidence.
	HasRecorded bool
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
	// Optional are the slots in which a missing tool is only a note.
	Optional []detect.Slot
	// Affected narrows tests to those that the paths in Changed can reach. Such a
	// run is no evidence.
	Affected bool
	Changed  []string

	// Base is the tree at which the change starts. If it is set, the tests are compared with those there.
	Base git.ID
	// Reason is the author's, for the tests that the change weakens.
	Reason string
	// Before is the tree before the latest step of the change. Tests that failed there too stop only a merge.
	Before git.ID
	// ExpectFailure is the author's word that the failing tests are meant to fail.
	ExpectFailure bool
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
		if result.Missing != "" && slices.Contains(req.Optional, job.Slot) {
			result.Outcome, result.Excerpt = NotInstalled, nil
			result.Note = result.problem.Summary + "; the policy does not require it"
		}
		results = append(results, result)
		if err := s.compareTests(ctx, results); err != nil {
			if result, err = interruptedOr(ctx, job, err); err != nil {
				return nil, err
			}
			results[len(results)-1] = result
		}
		if r.Finished != nil {
			r.Finished(results[len(results)-1])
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

	ran        []Result // of the commands that this call has run
	alikeTrees []git.ID
	change     *sides
}

func (s *session) close() {
	s.closeWorkspace()
	if s.unlock != nil {
		s.unlock()
	}
}

func (s *session) closeWorkspace() {
	if s.space != nil {
		s.space.remove()
		s.space = nil
	}
}

func (s *session) lockOnce(ctx context.Context) error {
	if s.unlock != nil {
		return nil
	}
	return s.lock(ctx)
}

func (s *session) started(what string) {
	if s.Started != nil {
		s.Started(what)
	}
}

// do gets a job's result, and records it.
func (s *session) do(ctx context.Context, job Job) (Result, error) {
	result, err := s.recallOrRun(ctx, job)
	isEvidence := result.Outcome != CannotVerify && result.Outcome != Unaffected && result.Ran == ""
	if err == nil && isEvidence && !result.isRecorded {
		result.Unproven, err = s.passesOnOldCode(ctx, result)
		if err == nil {
			return result, s.record(result)
		}
	}
	if err != nil {
		return interruptedOr(ctx, job, err)
	}
	return result, nil
}

func (s *session) recallOrRun(ctx context.Context, job Job) (Result, error) {
	if result, ok, err := s.recall(job); ok || err != nil {
		return result, err
	}
	if s.unlock == nil {
		if err := s.lock(ctx); err != nil {
			return Result{}, err
		}
		// The run that held the lock may have done this one's work.
		s.Gate.Runs().Reload()
		return s.recallOrRun(ctx, job)
	}
	// Where a later job runs the same command for its tests, one run serves both.
	if twin, found := s.testingTwin(job); found {
		result, err := s.run(ctx, twin)
		if err != nil || result.answers(job) {
			return adopt(result, job), err
		}
	}
	return s.run(ctx, job)
}

func (s *session) testingTwin(job Job) (twin Job, found bool) {
	for _, twin := range s.Jobs {
		if !job.Slot.RunsTests() && twin.Slot.RunsTests() && !s.Affected && job.takes(Result{Job: twin}.run()) {
			return twin, true
		}
	}
	return twin, false
}

func (s *session) run(ctx context.Context, job Job) (Result, error) {
	result, err := s.runWatched(ctx, job)
	if err != nil {
		return result, err
	}
	if job.Slot.RunsTests() && result.Outcome != CannotVerify && result.Outcome != Unaffected && result.Ran == "" {
		keepMemo(s.runMemo(s.Tree, job), runOf([]Result{result}))
	}
	result.Excuse, err = s.excuse(ctx, result)
	s.ran = append(s.ran, result)
	return result, err
}

func interruptedOr(ctx context.Context, job Job, err error) (Result, error) {
	result := Result{Job: job}
	if ctx.Err() == nil {
		return result, err
	}
	result.refuse(CannotVerify, Interrupted, "the run was interrupted", "run it again")
	return result, nil
}

func (r Result) run() *notes.Run {
	run := &notes.Run{
		Slot: string(r.Slot), Project: string(r.Project), Dir: r.Dir, Command: r.Run, Configured: r.need.Command != "", Of: r.of,
		Setup: r.need.Setup, Result: notes.Failed, Tests: r.Tests, Millis: r.Millis, Log: r.digest,
		Excuse: r.Excuse, Unproven: r.Unproven,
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
	run := result.run()
	return s.sign(notes.Record{Kind: notes.Check, Run: run}, func(e *notes.Entry) bool {
		return e.Kind == notes.Check && e.Run.Same(run) && (e.Run.Result != run.Result || e.Run.Excuse != run.Excuse)
	})
}

// sign stores a record about the tree, in place of the earlier ones that it outdates.
func (s *session) sign(record notes.Record, outdates func(*notes.Entry) bool) error {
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
	record.Tree, record.By, record.Supersedes = s.Tree, email, gate.Damaged(earlier)
	for _, e := range earlier {
		if e.State == notes.Valid && outdates(e) {
			record.Supersedes = append(record.Supersedes, e.ID())
		}
	}
	signed, err := notes.Sign(record, signer, notes.Auto)
	if err != nil {
		return err
	}
	s.HasRecorded = true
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
