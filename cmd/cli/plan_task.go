package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/checks"
	"rein/project/tasks"
	"rein/trail/plan"
)

func (s *session) nextCommand() *cli.Command {
	return &cli.Command{
		Name: "next", ArgsUsage: "[FILE|CHANGE]", Usage: "take up a plan's next ready task as the definition of done",
		Flags: []cli.Flag{jsonFlag()}, Action: s.planNext,
	}
}

func (s *session) closeCommand() *cli.Command {
	return &cli.Command{
		Name: "close", ArgsUsage: "ID [FILE|CHANGE]", Usage: "run a task's verification, and tick the task if it passes",
		Flags: []cli.Flag{jsonFlag()}, Action: s.planClose,
	}
}

type planTaskJSON struct {
	OK         bool            `json:"ok"`
	File       string          `json:"file"`
	Task       plan.Task       `json:"task"`
	Definition string          `json:"definition,omitempty"`
	Runs       []checks.Result `json:"runs,omitempty"`
	Problems   []gate.Problem  `json:"problems,omitempty"`
}

// openTaskRepo makes the task's repository the session's.
func (s *session) openTaskRepo(p tasks.Plan, t plan.Task) error {
	opened, err := p.OpenProject(t)
	if err == nil {
		s.use(opened)
	}
	return err
}

func (s *session) planNext(ctx *cli.Context) error {
	p, err := tasks.FindPlan(ctx.Args().First())
	if err != nil {
		return err
	}
	t, err := p.Ready()
	if err != nil {
		return err
	}
	if err := s.openTaskRepo(p, t); err != nil {
		return err
	}
	definition, err := tasks.TakeUp(s.project, t)
	if err != nil {
		return err
	}
	r := planTaskJSON{OK: true, File: p.File, Task: t}
	active := "No definition of done was written, as rein is not set up there; see: rein init"
	if definition != nil {
		r.Definition, active = definition.Name, "Active: "+definition.Title+" ("+s.project.PathFromHere(definition.File)+")"
	}
	if s.json {
		return s.printJSON(r)
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(t.Text, "\t", "    "), "\n") {
		s.say(line)
	}
	s.say(active)
	s.say("When it is done: " + p.Command("close", t.ID))
	return nil
}

func (s *session) planClose(ctx *cli.Context) error {
	if !ctx.Args().Present() {
		return usageError("this needs a task's id; see: rein next")
	}
	p, err := tasks.FindPlan(ctx.Args().Get(1))
	if err != nil {
		return err
	}
	t, err := p.Task(ctx.Args().First())
	if err != nil {
		return err
	}
	if err := s.openTaskRepo(p, t); err != nil {
		return err
	}
	closing, err := p.CloseTask(s.checker(), t)
	if err != nil {
		return err
	}
	r := planTaskJSON{File: p.File, Task: t, Definition: closing.Finished, Runs: closing.Verification.Results, Problems: closing.Problems}
	if unverified := answerOf(closing.Verification); unverified != nil {
		return errors.Join(unverified, s.printUnverified(r))
	}
	if closing.StaysOpen {
		s.warn("the definition of done stays open, as a criterion that was added to it is unmet; see: rein dod check")
	}
	r.OK, r.Task.Done = true, true
	if s.json {
		return s.printJSON(r)
	}
	s.say("Closed: " + t.ID + " " + t.Title)
	return nil
}

func (s *session) printUnverified(r planTaskJSON) error {
	if s.json {
		return s.printJSON(r)
	}
	for _, problem := range r.Problems {
		s.printProblem("", problem)
	}
	return nil
}
