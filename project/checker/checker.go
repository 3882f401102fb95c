// Package checker decides which checks run on which tree, and by whose policy: for
// rein gate, before a model's review, before a merge, and for a definition of done.
//
// Package checks runs what this one chooses.
package checker

import (
	"os"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/project"
)

// A Checker checks one project.
type Checker struct {
	Project *project.Project
	// Run calls the runner with the request. The door supplies it, so that it can
	// show progress and let the user interrupt.
	Run func(*checks.Runner, checks.Request) ([]checks.Result, error)
}

// runner returns a runner that records nothing. A run by one of the team spares its own.
func (c Checker) runner(team gate.Team) *checks.Runner {
	return &checks.Runner{Repo: c.Project.Repo, Gate: c.Project.Gate, Team: team, Env: os.Environ()}
}

// record runs a request, and signs the results as evidence.
func (c Checker) record(team gate.Team, req checks.Request) ([]checks.Result, error) {
	runner := c.runner(team)
	runner.Signer = c.Project.Signer
	return c.Run(runner, req)
}

// slotsFor returns the slots to run, and those of them that must have a command.
func slotsFor(settings gate.Checks, only []detect.Slot) (run, wanted []detect.Slot) {
	if len(only) > 0 {
		return only, only
	}
	return checks.Usual(settings), settings.Required()
}
