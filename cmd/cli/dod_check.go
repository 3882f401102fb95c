package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/checks"
	"rein/trail/dod"
)

func criteriaFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntSliceFlag{Name: "met", Usage: "tick criterion `N`, which has no command"},
		switchFlag("force", "run commands that have passed on this tree already"),
		jsonFlag(),
	}
}

// A criteriaReport says which criteria are met on a tree.
type criteriaReport struct {
	OK       bool            `json:"ok"`
	Name     string          `json:"name"`
	Tree     gate.ID         `json:"tree"`
	Criteria []criterionJSON `json:"criteria"`
	Weakened []dod.Criterion `json:"weakened,omitempty"`
	Problems []gate.Problem  `json:"problems"`
	Finished bool            `json:"finished"`

	unverified bool // a command could not tell, and nothing is plainly unmet
}

type criterionJSON struct {
	dod.Criterion
	Met bool           `json:"met"`
	Run *checks.Result `json:"run,omitempty"`
}

func (s *session) dodCheck(c trailContext) error { return s.checkTask(c, false) }

func (s *session) dodFinish(c trailContext) error { return s.checkTask(c, true) }

func (s *session) checkTask(c trailContext, finish bool) error {
	task, err := s.project.Task(c.rules, c.Tasks)
	switch {
	case err != nil:
		return err
	case task == nil, task.Finished != "" && finish:
		return s.noTask(c)
	case len(task.Criteria) == 0:
		return s.refuseWith("", gate.Problem{Code: gate.DoDMissing, Summary: "the definition of done has no criteria",
			Details: []gate.Detail{{Label: `add "- [ ] …" lines to`, Text: s.pathFromHere(task.File)}}})
	}
	for _, n := range c.IntSlice("met") {
		if n < 1 || n > len(task.Criteria) || task.Criteria[n-1].Command != "" {
			return usagef("--met %d names no criterion, or one that has a command; see: rein dod show", n)
		}
		if err := c.Tasks.Tick(task, n-1); err != nil {
			return err
		}
	}
	r, err := s.checkCriteria(c, task)
	if err != nil {
		return err
	}
	if r.Finished = finish && r.OK; r.Finished {
		if err := errors.Join(s.gate.Reviews().Keep(r.Tree), c.Tasks.Finish(task, r.Tree, time.Now()), s.project.Settle(task.Title)); err != nil {
			return err
		}
	}
	if err := s.recordTask(c, task); err != nil {
		return err
	}
	return s.printCriteria(r, task)
}

func (s *session) runCriteria(subject gateSubject, task *dod.Task, force bool) ([]checks.Result, error) {
	policy, team, err := s.gateRules(subject, "")
	if err != nil {
		return nil, err
	}
	var commands []string
	for _, criterion := range task.Criteria {
		if criterion.Command != "" && !slices.Contains(commands, criterion.Command) {
			commands = append(commands, criterion.Command)
		}
	}
	runner := s.runner(team, false)
	runner.Signer = s.project.Signer
	return s.runChecks(runner, checks.Request{Tree: subject.tree, Commit: subject.commit, InPlace: true,
		Checks: policy.Checks, Jobs: checks.CriteriaJobs(policy.Checks, task.File, commands), Stage: gate.AtCommit, Force: force})
}

func (s *session) checkCriteria(c trailContext, task *dod.Task) (r criteriaReport, err error) {
	subject, err := s.gateSubject(false, "")
	if err != nil {
		return r, err
	}
	results, err := s.runCriteria(subject, task, c.Bool("force"))
	if err != nil {
		return r, err
	}
	r = criteriaReport{Name: task.Name, Tree: subject.tree, Weakened: task.Weakened(), Problems: []gate.Problem{}, unverified: true}
	unmet := gate.Problem{Code: gate.DoDUnmet, Summary: "not every criterion is met"}
	for n, criterion := range task.Criteria {
		one := criterionJSON{Criterion: criterion, Met: criterion.Command == "" && criterion.Ticked}
		if i := slices.IndexFunc(results, func(r checks.Result) bool { return r.Run == criterion.Command }); i >= 0 {
			one.Run, one.Met = &results[i], results[i].Outcome == checks.Pass
		}
		if r.Criteria = append(r.Criteria, one); one.Met {
			continue
		}
		r.unverified = r.unverified && criterion.Command != "" && (one.Run == nil || one.Run.Outcome != checks.Fail)
		unmet.Details = append(unmet.Details, gate.Detail{Label: "unmet", Text: fmt.Sprintf("%d. %s", n+1, criterion.Text)})
		if criterion.Command == "" {
			unmet.Fixes = append(unmet.Fixes, gate.Fix{Label: "once it is true, tick it", Command: fmt.Sprintf("rein dod check --met %d", n+1)})
		}
	}
	if r.OK = len(unmet.Details) == 0; !r.OK {
		unverified := slices.DeleteFunc(checks.NewReport(r.Tree, results, nil).Problems, func(p gate.Problem) bool { return p.Code == gate.ChecksFailed })
		if len(unmet.Fixes) == 0 {
			unmet.Fixes = []gate.Fix{{Label: "mend it, then", Command: "rein dod check"}}
		}
		r.Problems = slices.Concat(unverified, []gate.Problem{unmet})
	}
	return r, nil
}

func (s *session) printCriteria(r criteriaReport, task *dod.Task) error {
	var answer error
	if !r.OK && r.unverified {
		answer = errCannotTell
	} else if !r.OK {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	s.printWeakened(task)
	for _, p := range r.Problems {
		s.printProblem("", p)
	}
	if r.Finished {
		s.say("Finished: " + task.Title)
	} else if r.OK {
		s.say("Every criterion is met. Close it with: rein dod finish")
	}
	return answer
}
