package checks

import (
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks/compare"
	"rein/internal/git"
	"rein/notes"
)

// recall finds a run of the same command on the same tree, for any slot. A failure of an
// earlier call is always run again, as it may have been the machine's fault.
func (s *session) recall(job Job) (Result, bool, error) {
	if i := slices.IndexFunc(s.ran, func(r Result) bool { return r.answers(job) }); i >= 0 {
		return adopt(s.ran[i], job), true, nil
	}
	trees, err := s.alike()
	if err != nil || s.Force {
		return Result{}, false, err
	}
	ev, err := s.Gate.Evidence(s.Stage, s.Team, trees...)
	e := job.among(ev)
	if err != nil || e == nil || e.Run.Result == notes.Failed {
		return Result{}, false, err
	}
	result := Result{Job: job, Outcome: Pass, Cached: true, Tests: e.Run.Tests, Millis: e.Run.Millis, digest: e.Run.Log}
	if e.Run.Result == notes.Empty {
		result.Outcome = Empty
	}
	// The command may have run for another slot, or moved between the policy and detection since.
	run := result.run()
	result.isRecorded = slices.ContainsFunc(ev, func(e *notes.Entry) bool {
		return e.Run.Same(run) && e.Run.Project == run.Project && e.Run.Configured == run.Configured && e.Run.Of == run.Of
	})
	if e.Run.Slot == run.Slot {
		result.Unproven = e.Run.Unproven
	}
	return result, true, nil
}

// answers reports whether a result stands for another job with its command. Only a run for tests counts them.
func (r Result) answers(job Job) bool {
	isSettled := r.Outcome == Pass || r.Outcome == Fail
	return isSettled && r.Ran == "" && job.takes(r.run())
}

// takes reports whether a run is one of the job's command that was judged at least as closely as the job would be.
func (j Job) takes(run *notes.Run) bool {
	slot := detect.Slot(run.Slot)
	isSameCommand := run.Dir == j.Dir && run.Command == j.Run && run.Setup == j.need.Setup
	isServer := slot == detect.Render || j.Slot == detect.Render
	return isSameCommand && (slot == j.Slot || (!isServer && (slot.RunsTests() || !j.Slot.RunsTests())))
}

// adopt gives a job the result of another with its command.
func adopt(r Result, job Job) Result {
	if r.Slot == job.Slot && r.Project == job.Project {
		return r
	}
	adopted := Result{Job: job, Outcome: r.Outcome, Cached: true, Tests: r.Tests, Millis: r.Millis, digest: r.digest, list: r.list}
	if r.Outcome == Fail {
		adopted.refuse(Fail, gate.ChecksFailed, job.Name()+" failed, as it has the command of "+r.Name(), "mend it, then")
		adopted.Excuse, adopted.Excerpt, adopted.Log = r.Excuse, r.Excerpt, r.Log
	}
	return adopted
}

// In returns the run that stands for the job, or nil.
func (j Job) In(ev gate.Evidence) *notes.Entry { return ev.Of(Result{Job: j}.run()) }

// among is In, or else a pass of the job's command for another slot.
func (j Job) among(ev gate.Evidence) *notes.Entry {
	if own := j.In(ev); own != nil {
		return own
	}
	for _, e := range ev {
		if j.takes(e.Run) && ev.Of(e.Run).Run.Result == notes.Passed {
			return e
		}
	}
	return nil
}

// alike returns the trees whose evidence counts for the one under test.
func (s *session) alike() (trees []git.ID, err error) {
	if s.alikeTrees == nil {
		s.alikeTrees, err = s.Gate.Alike(s.Checks, s.Tree, s.Commit)
	}
	return s.alikeTrees, err
}

// withNames gives results that came from evidence the tests that this machine saw them run.
func (s *session) withNames(results []Result) []Result {
	for i, r := range results {
		if run, found := recallMemo[compare.Run](s.runMemo(s.Tree, r.Job)); r.Cached && found {
			results[i].list = run.List
		}
	}
	return results
}
