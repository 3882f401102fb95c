package status

import (
	"slices"

	"rein/agent/delegate/ship"
	"rein/project"
)

// delegatedRuns returns the repository's runs of rein ship. They are not a worker's business.
func delegatedRuns(p *project.Project) []ship.Summary {
	if p.Top != "" && p.Is(project.Workshop) {
		return nil
	}
	return ship.Summaries(p.Repo.StateDir())
}

// nextOfRun returns the command of the first run that passes a test, or "".
func (r Report) nextOfRun(test func(ship.Summary) bool) string {
	if i := slices.IndexFunc(r.Delegated, test); i >= 0 {
		return r.Delegated[i].Next
	}
	return ""
}

// answerCommand is for a run with an open question.
func (r Report) answerCommand() string {
	return r.nextOfRun(func(run ship.Summary) bool { return len(run.Questions) > 0 })
}

// resumeCommand is for a run that has ended with work left to do.
func (r Report) resumeCommand() string {
	return r.nextOfRun(func(run ship.Summary) bool {
		return run.Fault == "" && slices.Contains([]ship.Status{ship.Stopped, ship.Failed, ship.CannotTell}, run.Status)
	})
}
