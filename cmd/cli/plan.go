package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

func (s *session) planCheckCommand() *cli.Command {
	return &cli.Command{
		Name: "plan-check", ArgsUsage: "[FILE|CHANGE]", Usage: "find a plan's faults, without running anything",
		Flags:  []cli.Flag{switchFlag("gate", "exit with 1 if a finding blocks"), jsonFlag()},
		Action: s.planCheck,
	}
}

// A foundPlan is a plan, and where it is.
type foundPlan struct {
	*plan.Plan
	top   string // its work tree or, outside one, the current folder
	shown string // its file, from the current folder
}

func findPlan(name string) (p foundPlan, err error) {
	here, err := os.Getwd()
	if err != nil {
		return p, err
	}
	topOf := func(dir, otherwise string) string {
		if place, ok := project.Find(dir); ok {
			return place.Top
		}
		return otherwise
	}
	p.top = topOf(here, here)
	file, err := plan.Find(p.top, here, name)
	if err != nil {
		return p, err
	}
	p.top = topOf(filepath.Dir(file), p.top)
	if p.shown, err = filepath.Rel(here, file); err == nil {
		p.Plan, err = plan.Read(file)
	}
	return p, err
}

func (p foundPlan) command(words ...string) string {
	return "rein " + strings.Join(quoted(append(words, p.shown)), " ")
}

func (s *session) planCheck(ctx *cli.Context) error {
	p, err := findPlan(ctx.Args().First())
	if _, unclear := errors.AsType[plan.Error](err); unclear && !ctx.Args().Present() {
		return err
	} else if err != nil {
		return &gate.Problem{Code: "plan-unreadable", Summary: err.Error()}
	}
	findings := p.Check(p.top)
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
		s.say(fmt.Sprintf("%s:%d: %s%s (%s)", p.shown, f.Line, severity, f.Message, f.Code))
	}
	s.say(fmt.Sprintf("%s: %s, %s", p.Name, text.Count(len(p.Tasks), "task"), text.Count(len(findings), "finding")))
	return answer
}
