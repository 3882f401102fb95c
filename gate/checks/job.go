package checks

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks/affected"
	"rein/gate/checks/outcome"
	"rein/internal/text"
	"rein/notes"
)

func (s *session) runInWorkspace(ctx context.Context, job Job) (result Result, err error) {
	result.Job = job
	if err := s.ready(ctx, &result); err != nil || result.problem != nil {
		return result, err
	}
	if err := s.executeBuilt(ctx, &result); err != nil {
		return result, err
	}
	s.nameMissing(&result)
	s.requireLocked(&result)
	changed, err := s.space.changes()
	switch {
	case err != nil:
	case len(changed) > 0:
		result.refuse(CannotVerify, TreeChanged, "the tree changed while "+job.Name()+" ran, so its result is about no one tree",
			"ignore what the check writes, or stop editing, then", gate.Detail{Label: "changed", Text: text.Some(changed, 10)})
		result.problem.Files = changed
	case s.space.touched() && result.Outcome != CannotVerify:
		err = errTouched
	}
	return result, err
}

// ready opens the workspace for a result's job, or refuses the job.
func (s *session) ready(ctx context.Context, result *Result) (err error) {
	// An integration test may set up a cluster of its own.
	if result.Slot != detect.Integration && detect.Deploys(result.Run) {
		result.refuse(CannotVerify, WouldApply, "a check validates infrastructure and never changes it, but this one would",
			"change the command, then")
		return nil
	}
	if s.space != nil {
		return nil
	}
	s.space, err = s.openWorkspace()
	if err != nil {
		return err
	}
	err = s.prepare(ctx, result)
	s.nameMissing(result)
	return err
}

func (s *session) prepare(ctx context.Context, result *Result) error {
	if s.Checks.Prepare == "" {
		return nil
	}
	s.started("prepare: " + s.Checks.Prepare)
	ended, err := s.shell(ctx, s.space.dir, s.environment(s.space.dir, false), s.Checks.Prepare, nil)
	if err != nil {
		return err
	}
	if ended.status != 0 || ended.timedOut {
		result.Excerpt, result.Log = ended.Excerpt, ended.log
		result.refuse(CannotVerify, PrepareFailed, "the prepare step failed, so no check ran", "mend it, then")
		result.problem.Details[0].Text = s.Checks.Prepare
		return nil
	}
	// Files that it rewrote unchanged, such as a lock file, are no edit during a check.
	s.space.touched()
	return nil
}

func (s *session) execute(ctx context.Context, result *Result) error {
	dir, command := filepath.Join(s.space.dir, result.Dir), result.Run
	env := s.environment(dir, result.Slot.RunsTests())
	if s.Affected && result.Slot.RunsTests() {
		selection, err := s.narrow(ctx, result.Job, env)
		if err != nil {
			return err
		}
		if command, result.Note = selection.Command, selection.Why; command == "" {
			result.Outcome = Unaffected
			return nil
		}
		if command != result.Run {
			result.Ran = command
		}
	}
	s.started(result.Name() + ": " + command)
	s.space.ran = append(s.space.ran, result.Job)
	if result.Slot == detect.Render {
		return s.render(ctx, dir, env, result)
	}
	ended, err := s.runCommand(ctx, result.Job, dir, env, command)
	if err != nil {
		return err
	}
	if s.judge(ended, result); result.Ran != "" && result.Outcome == Empty {
		result.Outcome = Unaffected
	}
	return nil
}

func (s *session) narrow(ctx context.Context, job Job, env []string) (affected.Selection, error) {
	return affected.Select(ctx, affected.Request{Root: s.space.dir, Dir: job.Dir, Command: job.Run, Changed: s.Changed, Files: s.space.files, Env: env})
}

// judge turns how a command ended into an outcome.
func (s *session) judge(e ending, r *Result) {
	r.Millis, r.Log, r.digest, r.Excerpt = e.took.Milliseconds(), e.log, e.digest, e.Excerpt
	var counts outcome.Counts
	r.list = e.List
	if e.Counts != nil && r.Slot.RunsTests() {
		counts, r.Tests = *e.Counts, (*notes.Tests)(e.Counts)
	}
	const mend = "mend it, then"
	switch {
	case e.timedOut:
		r.refuse(Fail, gate.ChecksFailed, fmt.Sprintf("%s did not end within %s", r.Name(), time.Duration(s.Checks.Timeout)), "mend it or raise checks.timeout, then")
	case e.MissingTool != "" && counts.Failed == 0:
		r.lacks(e.MissingTool, s.installer(r.Job, e.MissingTool))
	case e.Idle != "" && counts.Passed+counts.Failed == 0:
		r.Outcome, r.Note = Empty, e.Idle
	case e.status != 0:
		r.refuse(Fail, gate.ChecksFailed, fmt.Sprintf("%s failed with exit code %d", r.Name(), e.status), mend)
	case counts.Failed > 0:
		r.refuse(Fail, gate.ChecksFailed, fmt.Sprintf("%s exited with 0, but %s failed", r.Name(), text.Count(counts.Failed, "test")), mend)
	case (r.Tests != nil || r.Idle) && counts.Passed == 0:
		r.Outcome = Empty
	default:
		r.Outcome = Pass
	}
	if r.problem == nil {
		r.Excerpt = nil
	}
}

// Probe says of each job whether its command can start. It runs no check, and
// certifies nothing.
func (r *Runner) Probe(c gate.Checks, jobs []Job) ([]Result, error) {
	s := session{Runner: r, Request: Request{Checks: c}, space: &workspace{dir: r.Repo.WorkTree, inPlace: true}}
	results := make([]Result, len(jobs))
	for i, job := range jobs {
		dir := filepath.Join(r.Repo.WorkTree, job.Dir)
		missing, err := outcome.Probe(dir, s.environment(dir, false), job.Run)
		if err != nil {
			return nil, err
		}
		if results[i] = (Result{Job: job, Outcome: Pass}); missing != "" {
			results[i].lacks(missing, s.installer(job, missing))
		}
	}
	return results, nil
}
