package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/agent/oversight/usage"
	"rein/gate"
)

func (s *session) baselineCommand() *cli.Command {
	command := func(name, args, help string, action cli.ActionFunc) *cli.Command {
		return &cli.Command{Name: name, ArgsUsage: args, Usage: help, Flags: []cli.Flag{jsonFlag()}, Action: s.inRepo(action)}
	}
	return &cli.Command{
		Name: "baseline", Usage: "compare the ledger's runs with one of them",
		Subcommands: []*cli.Command{
			command("mark", "[NAME]", "make a run the baseline; by default the last recorded", s.markBaseline),
			command("show", "", "show the baseline", s.showBaseline),
			command("clear", "", "remove the baseline", s.clearBaseline),
			command("compare", "[NAME]", "show how a run differs from it; by default the last recorded", s.compareBaseline),
		},
	}
}

func (s *session) markBaseline(ctx *cli.Context) error {
	run, err := s.runs().Find(ctx.Args().First())
	if err != nil {
		return err
	}
	if err := s.runs().Mark(run); err != nil {
		return err
	}
	if s.json {
		return s.printJSON(run)
	}
	s.say("The baseline is " + run.Name + ".")
	return nil
}

// markedRun returns the baseline, and says no if there is none.
func (s *session) markedRun() (usage.Run, error) {
	run, err := s.runs().Baseline()
	if !errors.Is(err, usage.ErrNoBaseline) {
		return run, err
	}
	p := gate.Problem{Code: "baseline-missing", Summary: err.Error(), Fixes: []gate.Fix{{Label: "mark the last run", Command: "rein baseline mark"}}}
	if _, err := s.runs().Find(""); err != nil {
		p.Fixes = []gate.Fix{{Label: "record a run, and mark it", Command: "rein ledger add first && rein baseline mark"}}
	}
	if !s.json {
		s.printProblem("", p)
		return run, errNo
	}
	return run, errors.Join(errNo, s.printJSON(struct {
		OK    bool         `json:"ok"`
		Error gate.Problem `json:"error"`
	}{false, p}))
}

func (s *session) showBaseline(*cli.Context) error {
	run, err := s.markedRun()
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(run)
	}
	table{tokenHeadings("baseline"), tokenCells(run.Name, run.Total)}.print(s.stdout, "")
	return nil
}

func (s *session) clearBaseline(*cli.Context) error {
	if err := s.runs().Clear(); err != nil {
		return err
	}
	return s.confirmLedger("No baseline is marked now.")
}

func (s *session) compareBaseline(ctx *cli.Context) error {
	baseline, err := s.markedRun()
	if err != nil {
		return err
	}
	run, err := s.runs().Find(ctx.Args().First())
	if err != nil {
		return err
	}
	changes := usage.Compare(baseline.Total, run.Total)
	if s.json {
		return s.printJSON(struct {
			Baseline string         `json:"baseline"`
			Run      string         `json:"run"`
			Changes  []usage.Change `json:"changes"`
		}{baseline.Name, run.Name, changes})
	}
	t := table{{"", baseline.Name + " (baseline)", run.Name, "change"}}
	label := strings.NewReplacer("_ms", " time", "_", " ")
	for _, c := range changes {
		percent := ""
		if c.Percent != nil && c.Change != 0 {
			percent = fmt.Sprintf("%+.1f%%", *c.Percent)
		}
		t = append(t, []string{label.Replace(string(c.Measure)), measured(c.Measure, c.Baseline), measured(c.Measure, c.Value), signedChange(c), percent})
	}
	t.print(s.stdout, "")
	return nil
}

func measured(m usage.Measure, n int64) string {
	if m == usage.WallTime {
		return wallTime(n)
	}
	return withCommas(n)
}

func signedChange(c usage.Change) string {
	if c.Change > 0 {
		return "+" + measured(c.Measure, c.Change)
	}
	return measured(c.Measure, c.Change)
}
