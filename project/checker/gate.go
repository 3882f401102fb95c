package checker

import (
	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
)

// Options say what rein gate is to check. The zero value is the usual checks, on the files as they are.
type Options struct {
	Staged   bool
	Rev      string        // a commit or tree to check
	Only     []detect.Slot // the slots to run
	Since    string        // where the change starts, if not at the protected branch
	Policy   string        // the commit whose policy gives the commands, if not the tree's own
	Force    bool          // run what has passed already, and subprojects that did not change
	Affected bool          // run only the tests that the change can reach, which is no evidence
}

// A Result is the answer of rein gate.
type Result struct {
	checks.Report
	// Untracked lists the files that a commit must include for the new evidence to count.
	Untracked []string
	Unchecked Unchecked
}

// Gate runs the checks, and records the results on the tree that ran.
func (c Checker) Gate(o Options) (Result, error) {
	subject, err := c.subject(o)
	if err != nil {
		return Result{}, err
	}
	policy, team, err := c.policyFor(subject.Tree, o.Policy)
	if err == nil && o.Policy != "" {
		policy.Checks, err = c.Project.Gate.Following(policy.Checks, subject.Tree)
	}
	if err != nil {
		return Result{}, err
	}
	req := checks.Request{Tree: subject.Tree, Commit: subject.Commit, InPlace: subject.InPlace, Checks: policy.Checks,
		Stage: gate.AtCommit, Force: o.Force, Affected: o.Affected}
	changed, err := c.scope(&req, o.Since)
	if err != nil {
		return Result{}, err
	}
	slots, wanted := slotsFor(policy.Checks, o.Only)
	find := checks.InTree(c.Project.Repo, subject.Tree)
	plan, err := checks.NewPlan(find, policy.Checks.Needs(slots, changed))
	if err != nil {
		return Result{}, err
	}
	gaps := plan.Gaps(wanted)
	if len(plan.Jobs)+len(plan.Bare) == 0 && len(policy.Checks.Needs(slots, checks.Always)) > 0 {
		gaps = []gate.Problem{{Code: checks.NothingToRun, Summary: "no subproject has changed, so there is nothing to run or to require",
			Fixes: []gate.Fix{{Label: "check them all", Command: "rein gate --force"}}}}
	}
	req.Jobs, req.Optional = plan.Jobs, optional(wanted)
	results, err := c.record(team, req)
	if err != nil {
		return Result{}, err
	}
	r := Result{Report: checks.NewReport(subject.Tree, results, gaps)}
	if r.Outcome == checks.Pass && !o.Affected {
		r.Untracked = subject.Untracked
	}
	r.Unchecked = findUnchecked(find, policy.Checks)
	if len(gaps) > 0 && len(plan.Candidates()) > 1 {
		r.Unchecked.Projects = nil // the gap lists them
	}
	return r, nil
}

func (c Checker) subject(o Options) (Subject, error) {
	switch {
	case o.Rev != "":
		return c.Named(o.Rev)
	case o.Staged:
		return c.Staged()
	default:
		return c.WorkTree()
	}
}

// scope works out what has changed, where that decides what runs.
func (c Checker) scope(req *checks.Request, since string) (changed func(gate.Folder) bool, err error) {
	if len(req.Checks.Subprojects) == 0 && !req.Affected && since == "" {
		return checks.Always, nil
	}
	var base git.ID
	if since != "" {
		base, _, err = c.Project.Gate.Tree(since)
	} else {
		base, err = c.Project.Gate.Start(req.Commit)
	}
	if err != nil {
		return nil, err
	}
	req.Base = base
	if req.Affected {
		changes, err := c.Project.Repo.Diff(base, req.Tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			req.Changed = append(req.Changed, change.Path)
		}
	}
	if base == req.Tree || req.Force {
		base = c.Project.Repo.EmptyTree
	}
	return c.Project.Gate.ChangedIn(req.Checks, base, req.Tree)
}
