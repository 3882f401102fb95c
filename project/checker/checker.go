// Package checker decides which checks run on which tree, and by whose policy: for
// rein gate, before a model's review, before a merge, and for a definition of done.
//
// Package checks runs what this one chooses.
package checker

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/project"
)

// A Checker checks one project.
type Checker struct {
	Project *project.Project
	// Run calls the runner with the request. The door supplies it, so that it can
	// show progress and let the user interrupt.
	Run func(*checks.Runner, checks.Request) ([]checks.Result, error)
	// Warn, if set, tells the user of something that does not change the answer.
	Warn func(error)
	// Reason is the author's for the tests that the change weakens, and ExpectFailure their word that its tests are meant to fail.
	Reason        string
	ExpectFailure bool
}

// runner returns a runner that records nothing. A run by one of the team spares its own.
func (c Checker) runner(team gate.Team) *checks.Runner {
	return &checks.Runner{Repo: c.Project.Repo, Gate: c.Project.Gate, Team: team, Env: os.Environ()}
}

// record runs a request, and signs the results as evidence.
func (c Checker) record(team gate.Team, req checks.Request) ([]checks.Result, error) {
	runner := c.runner(team)
	runner.Signer = c.Project.Signer
	if err := c.describeChange(&req); err != nil {
		return nil, err
	}
	results, err := c.Run(runner, req)
	if err == nil && runner.HasRecorded {
		c.sendIfPushed(req)
	}
	return results, err
}

// maxReason keeps a pasted log, which may hold a secret, out of shared records.
const maxReason = 1024

// describeChange says where the change starts, and what its author says of it.
func (c Checker) describeChange(req *checks.Request) (err error) {
	p := c.Project
	req.Reason, req.ExpectFailure = strings.TrimSpace(c.Reason), c.ExpectFailure
	if len(req.Reason) > maxReason {
		return gate.Usagef("the reason is longer than the limit of %d bytes", maxReason)
	}
	if rules, _ := p.Gate.Current(); c.ExpectFailure && rules != nil && rules.Protects(p.Branch()) {
		return gate.Usagef("a test that is meant to fail belongs on a work branch; make one with: git switch -c NAME")
	}
	commit, err := p.Repo.Resolve(string(cmp.Or(req.Commit, "HEAD")))
	if err != nil || commit == "" {
		return err
	}
	if req.Base == "" {
		req.Base, err = c.start(commit)
		if err != nil {
			return err
		}
	}
	if req.Before == "" {
		req.Before, err = p.Repo.TreeOf(commit)
	}
	if req.Before == req.Tree {
		req.Before = req.Base
	}
	return err
}

// start returns the tree at which a commit's branch starts. Where git cannot tell, as in a shallow clone, it is the commit's own.
func (c Checker) start(commit git.ID) (git.ID, error) {
	if base, err := c.Project.Gate.Start(commit); err == nil {
		return base, nil
	}
	return c.Project.Repo.TreeOf(commit)
}

// sendIfPushed sends new evidence to the remotes that hold its commit already, since no push will follow to take it there.
func (c Checker) sendIfPushed(req checks.Request) {
	p := c.Project
	rules, _ := p.Gate.Current()
	if tree, _ := p.Repo.TreeOf(req.Commit); rules == nil || tree != req.Tree {
		return
	}
	exchanges, unreachable := p.FetchWhereShared(req.Commit, rules.Policy)
	if err := errors.Join(unreachable, project.Send(exchanges)); err != nil && c.Warn != nil {
		c.Warn(err)
	}
}

// slotsFor returns the slots to run, and those of them that must have a command.
func slotsFor(settings gate.Checks, only []detect.Slot) (run, wanted []detect.Slot) {
	if len(only) > 0 {
		return only, only
	}
	return checks.Usual(settings), settings.Required()
}

// optional returns the slots that are not wanted. Where none is named, the tests are what a pass is about.
func optional(wanted []detect.Slot) []detect.Slot {
	if len(wanted) == 0 {
		wanted = []detect.Slot{detect.Test}
	}
	return slices.DeleteFunc(detect.Slots(), func(slot detect.Slot) bool { return slices.Contains(wanted, slot) })
}
