package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/oversight/usage"
	"rein/internal/text"
)

func (s *session) ledgerCommand() *cli.Command {
	return &cli.Command{
		Name: "ledger", Usage: "list the runs whose token totals are kept", Flags: []cli.Flag{jsonFlag()}, Action: s.inRepo(s.listRuns),
		Subcommands: []*cli.Command{
			{Name: "add", Usage: "keep a token report's totals under a name", ArgsUsage: "NAME [PATH...]", Flags: tokenFlags(), Action: s.inRepo(s.addRun)},
			{Name: "remove", Usage: "delete a run", ArgsUsage: "NAME", Flags: []cli.Flag{jsonFlag()}, Action: s.inRepo(s.removeRun)},
		},
	}
}

func (s *session) runs() usage.Ledger { return usage.LedgerOf(s.project.Place) }

type listedRun struct {
	usage.Run
	Changes []usage.Change `json:"changes,omitempty"`
}

func (s *session) listRuns(*cli.Context) error {
	runs, damaged, err := s.runs().Runs()
	if err != nil {
		return err
	}
	list := struct {
		Runs     []listedRun `json:"runs"`
		Baseline *usage.Run  `json:"baseline"`
		Damaged  int         `json:"damaged_rows"`
	}{Runs: []listedRun{}, Damaged: damaged}
	if baseline, err := s.runs().Baseline(); err == nil {
		list.Baseline = &baseline
	} else if !errors.Is(err, usage.ErrNoBaseline) {
		return err
	}
	t := table{{"run", "recorded", "responses", "tokens", "peak context", "wall time"}}
	for _, run := range runs {
		listed, changes := listedRun{Run: run}, usage.Compare(run.Total, run.Total)
		if list.Baseline != nil {
			changes = usage.Compare(list.Baseline.Total, run.Total)
			listed.Changes = changes
		}
		list.Runs, t = append(list.Runs, listed), append(t, runCells(run, changes))
	}
	if damaged > 0 {
		s.warn("the ledger keeps " + text.Count(damaged, "row") + " that this rein cannot read")
	}
	switch {
	case s.json:
		return s.printJSON(list)
	case len(runs) == 0:
		s.say("No runs. Add one with: rein ledger add NAME")
	default:
		if t.print(s.stdout, ""); list.Baseline != nil {
			s.say("")
			s.say("Changes are against the baseline, " + list.Baseline.Name + ".")
		}
	}
	return nil
}

func runCells(run usage.Run, changes []usage.Change) []string {
	cells := []string{run.Name, run.Recorded.Local().Format("2006-01-02 15:04")}
	for _, c := range changes {
		switch c.Measure {
		case usage.Responses, usage.Tokens, usage.PeakContext, usage.WallTime:
			cell := measured(c.Measure, c.Value)
			if c.Change != 0 {
				cell += " (" + signedChange(c) + ")"
			}
			cells = append(cells, cell)
		default:
		}
	}
	return cells
}

func (s *session) addRun(ctx *cli.Context) error {
	if !ctx.Args().Present() {
		return usageError("give the run a name: rein ledger add NAME")
	}
	report, err := s.countTokens(ctx, ctx.Args().Tail())
	if err != nil {
		return err
	}
	run, err := s.runs().Add(ctx.Args().First(), report, time.Now())
	if err != nil {
		return err
	}
	if s.json {
		return s.printJSON(run)
	}
	s.say(fmt.Sprintf("Recorded %s: %s tokens in %s.", run.Name, withCommas(run.Total.Tokens()), text.Count(int(run.Total.Responses), "response")))
	return nil
}

func (s *session) removeRun(ctx *cli.Context) error {
	if !ctx.Args().Present() {
		return usageError("name the run: rein ledger remove NAME")
	}
	if err := s.runs().Remove(ctx.Args().First()); err != nil {
		return err
	}
	return s.confirmLedger("Removed " + ctx.Args().First() + ".")
}

func (s *session) confirmLedger(line string) error {
	if s.json {
		return s.printJSON(struct {
			OK bool `json:"ok"`
		}{true})
	}
	s.say(line)
	return nil
}
