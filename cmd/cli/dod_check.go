package cli

import (
	"errors"

	"github.com/urfave/cli/v2"

	"rein/project/tasks"
)

func criteriaFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntSliceFlag{Name: "met", Usage: "tick criterion `N`, which has no command"},
		switchFlag("force", "run commands that have passed on this tree already"),
		jsonFlag(),
	}
}

func (s *session) dodCheck(c trailContext) error { return s.checkTask(c, false) }

func (s *session) dodFinish(c trailContext) error { return s.checkTask(c, true) }

func (s *session) checkTask(c trailContext, finish bool) error {
	r, err := c.definitions.Check(s.checker(), tasks.CheckOptions{Met: c.IntSlice("met"), Force: c.Bool("force"), Finish: finish})
	if err != nil {
		return err
	}
	return s.printCriteria(r)
}

func (s *session) printCriteria(r tasks.Report) error {
	var answer error
	if r.Unverified {
		answer = errCannotTell
	} else if !r.OK {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	s.printWeakened(r.Definition)
	for _, p := range r.Problems {
		s.printProblem("", p)
	}
	if r.Finished {
		s.say("Finished: " + r.Definition.Title)
	} else if r.OK {
		s.say(`Every criterion is met. Commit the work with: rein commit -a -m "MESSAGE"; or close it with: rein dod finish`)
	}
	return answer
}
