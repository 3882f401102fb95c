package checks

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"rein/gate"
	"rein/gate/checks/affected"
	"rein/gate/checks/compare"
	"rein/internal/git"
	"rein/internal/state"
	"rein/notes"
)

// A trial is a run of some tests for a comparison. It is no evidence.
type trial struct {
	what string // for the person who waits
	tree git.ID
	jobs []Job
	// touched, if set, narrows the run to the tests that a change has touched.
	touched *sides
	// asUsual leaves the runner as it is for evidence, even if it then names only the failures.
	asUsual bool
	// limit, if set, stops a command before checks.timeout would.
	limit time.Duration
}

// patience is how long to wait for a trial of commands that have had these results. A new test may well hang on the old code.
func patience(results ...Result) time.Duration {
	var longest int64
	for _, r := range results {
		longest = max(longest, r.Millis)
	}
	return 15*time.Second + 5*time.Duration(longest)*time.Millisecond
}

// try runs a trial in a checkout. It reports whether every test ran, and not only those that were touched.
func (s *session) try(ctx context.Context, t trial) (run compare.Run, isWhole bool, err error) {
	if err := s.lockOnce(ctx); err != nil {
		return run, false, err
	}
	s.closeWorkspace()
	quiet := *s.Runner
	quiet.Started = func(command string) { s.started(t.what + ", " + command) }
	other := session{Runner: &quiet, Request: Request{Tree: t.tree, Commit: s.Commit, Checks: s.Checks}}
	defer other.closeWorkspace()
	if t.limit > 0 {
		other.Checks.Timeout = min(other.Checks.Timeout, gate.Duration(t.limit))
	}
	var results []Result
	isWhole = true
	for _, job := range t.jobs {
		job.insistsOnNames = !t.asUsual
		result, isAll, err := other.tryJob(ctx, job, t.touched)
		if err != nil {
			return run, false, err
		}
		results, isWhole = append(results, result), isWhole && isAll
	}
	return runOf(results), isWhole, nil
}

// tryOnce is try for all the tests of one job, on a tree where it may have run before.
func (s *session) tryOnce(ctx context.Context, t trial) (compare.Run, error) {
	file := s.runMemo(t.tree, t.jobs[0])
	if run, found := recallMemo[compare.Run](file); found && !s.Force {
		return run, nil
	}
	run, _, err := s.try(ctx, t)
	if err == nil && !run.CannotTell {
		keepMemo(file, run)
	}
	return run, err
}

func (s *session) tryJob(ctx context.Context, job Job, change *sides) (result Result, isAll bool, err error) {
	result.Job = job
	if err := s.ready(ctx, &result); err != nil || result.problem != nil {
		return result, true, err
	}
	dir := filepath.Join(s.space.dir, job.Dir)
	if _, err := os.Stat(dir); err != nil {
		result.Outcome = Unaffected
		return result, true, nil
	}
	if change != nil {
		if touched, all := change.touched(s.space.files); !all {
			selection, err := affected.Select(ctx, affected.Request{
				Root: s.space.dir, Dir: job.Dir, Command: job.Run, Changed: touched, Files: s.space.files, Env: s.environment(dir, true),
			})
			if err != nil {
				return result, false, err
			}
			result.Run = selection.Command
		}
	}
	if result.Run == "" {
		result.Outcome = Unaffected
		return result, false, nil
	}
	err = s.executeBuilt(ctx, &result)
	return result, result.Run == job.Run, err
}

// runOf sums up the results of one slot's commands.
func runOf(results []Result) compare.Run {
	run := compare.Run{}
	run.IsComplete = true
	for _, r := range results {
		if r.Outcome == Unaffected {
			continue
		}
		run.Tests = append(run.Tests, r.list.Tests...)
		run.IsComplete = run.IsComplete && (r.list.IsComplete || (r.Outcome == Empty && len(r.list.Tests) == 0))
		run.Counts = run.Counts.Plus(r.Tests)
		if r.problem != nil {
			run.Failed, run.CannotTell = true, run.CannotTell || r.Outcome == CannotVerify
			run.Output += strings.Join(append(r.Excerpt, r.problem.Summary), "\n")
		}
	}
	return run
}

// A memo is something that rein has learnt by running tests. It can quote their output, so it stays on the machine.
// A lost one costs a run.
type memo string

func memoOf(repo *git.Repo, key ...string) memo {
	return memo(filepath.Join(repo.StateDir(), "tests", fmt.Sprintf("%.16x.json.zst", sha256.Sum256([]byte(strings.Join(key, "\x00"))))))
}

// runMemo holds each test's name and outcome in a job's run on a tree.
func (s *session) runMemo(tree git.ID, job Job) memo {
	return memoOf(s.Repo, "run", string(tree), job.Dir, job.Run, job.need.Setup)
}

// failuresMemo holds what each weakened test said when it failed.
func failuresMemo(repo *git.Repo, tree git.ID, c *notes.Comparison) memo {
	return memoOf(repo, "failures", string(tree), string(c.Base), c.Slot, c.Project)
}

// OldFailures returns, by test, what the weakened tests said on the new code. Only the machine that ran them knows.
func OldFailures(repo *git.Repo, tree gate.ID, c *notes.Comparison) map[string]string {
	failures, _ := recallMemo[map[string]string](failuresMemo(repo, tree, c))
	return failures
}

func keepMemo[T any](m memo, value T) {
	data, _ := json.Marshal(value)
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	_ = state.Write(string(m), packer.EncodeAll(data, nil), 0o600)
	prune(filepath.Dir(string(m)))
}

func recallMemo[T any](m memo) (value T, found bool) {
	packed, err := os.ReadFile(string(m))
	if err != nil {
		return value, false
	}
	unpacker, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	defer unpacker.Close()
	data, err := unpacker.DecodeAll(packed, nil)
	return value, err == nil && json.Unmarshal(data, &value) == nil
}
