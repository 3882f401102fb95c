package checks

import (
	"context"
	"slices"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks/clean"
)

// executeBuilt runs a job. Tests may need what the build leaves behind, and evidence may have spared that build. So where
// they fail without it, the build runs, and if it leaves anything they run again.
func (s *session) executeBuilt(ctx context.Context, result *Result) error {
	unrun := *result
	if err := s.execute(ctx, result); err != nil || !result.Slot.RunsTests() || result.problem == nil {
		return err
	}
	if hasOutput, err := s.build(ctx, result.Job); err != nil || !hasOutput {
		return err
	}
	*result = unrun
	return s.execute(ctx, result)
}

// build runs the build commands of a job's project that the workspace has not seen, and reports whether they left new files.
func (s *session) build(ctx context.Context, job Job) (hasOutput bool, err error) {
	needs := s.Checks.Needs([]detect.Slot{detect.Build}, func(f gate.Folder) bool { return f == job.Project })
	plan, _ := NewPlan(InTree(s.Repo, s.Tree), needs) // a project that cannot be read has no build
	builds := slices.DeleteFunc(plan.Jobs, func(j Job) bool { return s.space.hasRun(j) || detect.Deploys(j.Run) })
	if len(builds) == 0 {
		return false, nil
	}
	contents, err := s.Repo.Contents(s.Tree)
	if err != nil {
		return false, err
	}
	leftovers := func() []string { return clean.Survey(s.space.dir, contents, s.Checks.Borrow).Left }
	before := leftovers()
	for _, build := range builds {
		result := Result{Job: build}
		if err := s.execute(ctx, &result); err != nil || result.problem != nil {
			return false, err
		}
	}
	return !slices.Equal(before, leftovers()), nil
}

func (w *workspace) hasRun(job Job) bool {
	return slices.ContainsFunc(w.ran, func(j Job) bool { return j.Dir == job.Dir && j.Run == job.Run })
}
