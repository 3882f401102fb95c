package checks

import (
	"context"

	"rein/gate"
	"rein/gate/checks/compare"
	"rein/notes"
)

// excuse returns why failing tests need not stop a review or a commit, or "". They always stop a merge.
func (s *session) excuse(ctx context.Context, r Result) (notes.Excuse, error) {
	if r.Outcome != Fail || !gate.IsCompared(r.Slot) || s.Before == "" || s.Before == s.Repo.EmptyTree || r.Ran != "" {
		return "", nil
	}
	if failedBefore, err := s.failedBefore(ctx, r); err != nil || failedBefore {
		return notes.FailedBefore, err
	}
	if !s.ExpectFailure {
		return "", nil
	}
	// Only a test can be meant to fail.
	change, err := splitChange(s.Repo, s.Before, s.Tree)
	if err != nil || !change.touchesTests() {
		return "", err
	}
	return notes.MeantToFail, nil
}

func (s *session) failedBefore(ctx context.Context, r Result) (bool, error) {
	evidence, err := s.Gate.Evidence(s.Stage, s.Team, s.Before)
	if e := r.among(evidence); err != nil || s.Before == s.Tree || (e != nil && e.Run.Result != notes.Failed) {
		return false, err
	}
	before, err := s.tryOnce(ctx, trial{what: "before the change", tree: s.Before, jobs: []Job{r.Job}, asUsual: true})
	return compare.FailedBefore(before, runOf([]Result{r})), err
}
