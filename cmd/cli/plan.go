package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project/tasks"
	"rein/trail/plan"
)

func (s *session) planCheckCommand() *cli.Command {
	return &cli.Command{
		Name: "plan-check", ArgsUsage: "[FILE|CHANGE]", Usage: "find a plan's faults, without running anything",
		Flags:  []cli.Flag{switchFlag("gate", "exit with 1 if a finding blocks"), jsonFlag()},
		Action: s.planCheck,
	}
}

func (s *session) planCheck(ctx *cli.Context) error {
	p, err := tasks.FindPlan(ctx.Args().First())
	if _, unclear := errors.AsType[plan.Error](err); unclear && !ctx.Args().Present() {
		return err
	} else if err != nil {
		return &gate.Problem{Code: "plan-unreadable", Summary: err.Error()}
	}
	findings := p.Check(p.Top)
	ok := !slices.ContainsFunc(findings, func(f plan.Finding) bool { return f.Blocking })
	var answer error
	if !ok && ctx.Bool("gate") {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(struct {
			OK       bool           `json:"ok"`
			Findings []plan.Finding `json:"findings"`
			*plan.Plan
		}{ok, findings, p.Plan}))
	}
	for _, f := range findings {
		severity := "warning: "
		if f.Blocking {
			severity = ""
		}
		s.say(fmt.Sprintf("%s:%d: %s%s (%s)", p.Shown, f.Line, severity, f.Message, f.Code))
	}
	s.say(fmt.Sprintf("%s: %s, %s", p.Name, text.Count(len(p.Tasks), "task"), text.Count(len(findings), "finding")))
	return answer
}
