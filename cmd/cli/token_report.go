package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/client/all"
	"rein/agent/oversight/usage"
	"rein/internal/git"
	"rein/internal/text"
)

func (s *session) tokenReportCommand() *cli.Command {
	return &cli.Command{
		Name: "token-report", Usage: "count the tokens that agents have spent", ArgsUsage: "[PATH...]",
		Description: "Reads this project's sessions of " + text.Join(all.Titles(all.WithTranscripts())) +
			" and rein's agent, or the files and folders given.",
		Flags:  append(tokenFlags(), &cli.StringFlag{Name: "record", Usage: "also keep the totals in the ledger as `NAME`"}),
		Action: s.tokenReport,
	}
}

func tokenFlags() []cli.Flag {
	return []cli.Flag{
		switchFlag("all", "take every project's sessions"),
		&cli.StringFlag{Name: "since", Usage: "start at `WHEN`: a date, or an age such as 7d"},
		&cli.StringFlag{Name: "until", Usage: "end with `WHEN`"},
		&cli.StringFlag{Name: "dod", Usage: "take only the work on the definition of done `NAME`"},
		jsonFlag(),
	}
}

func (s *session) tokenReport(ctx *cli.Context) error {
	needsProject := ctx.IsSet("record") || !ctx.Bool("all") && !ctx.Args().Present()
	if err := s.open(); err != nil && (needsProject || !errors.Is(err, git.ErrNoRepository)) {
		return err
	}
	report, err := s.countTokens(ctx, ctx.Args().Slice())
	if err != nil {
		return err
	}
	if ctx.IsSet("record") {
		if _, err := s.runs().Add(ctx.String("record"), report, time.Now()); err != nil {
			return err
		}
	}
	if s.json {
		return s.printTokenJSON(report)
	}
	t := table{tokenHeadings(""), tokenCells("total", report.Total)}
	for _, part := range []struct {
		title  string
		groups []usage.Group
	}{{"by model", report.Models}, {"by agent", report.Agents}, {"by definition of done", report.Definitions}} {
		t = append(t, nil, []string{part.title})
		for _, g := range part.groups {
			t = append(t, tokenCells("  "+text.Cut(g.Name, 80), g.Totals))
		}
	}
	t.print(s.stdout, "")
	if ctx.IsSet("record") {
		s.say("")
		s.say("Recorded as " + ctx.String("record") + ".")
	}
	return nil
}

func (s *session) printTokenJSON(r usage.Report) error {
	return s.printJSON(struct {
		OK bool `json:"ok"`
		usage.Report
	}{r.Total.Responses > 0, r})
}

// countTokens reads what the flags choose, warns of damage, and says no if there is no usage.
func (s *session) countTokens(ctx *cli.Context, paths []string) (report usage.Report, err error) {
	q := usage.Query{Paths: paths, All: ctx.Bool("all"), Definition: ctx.String("dod")}
	if q.All && len(paths) > 0 {
		return report, usageError("give either --all or paths")
	}
	if q.Since, q.Until, err = usage.ParsePeriod(ctx.String("since"), ctx.String("until"), time.Now()); err != nil {
		return report, err
	}
	reading, err := usage.Read(s.project, q)
	if err != nil {
		return report, err
	}
	if report = reading.Report(); report.DamagedLines > 0 {
		s.warn("left out " + text.Count(report.DamagedLines, "damaged line") + " in " + text.Count(len(report.Damaged), "file"))
		var t table
		for _, d := range report.Damaged[:min(len(report.Damaged), 5)] {
			t.add(fmt.Sprint(d.File, ":", d.First), d.Reason)
		}
		t.print(s.stderr, "  ")
	}
	if report.Total.Responses > 0 {
		return report, nil
	}
	switch {
	case q.Definition != "" || ctx.IsSet("since") || ctx.IsSet("until"):
		s.warn("no token usage was found that passes the filters")
	case len(paths) > 0:
		s.warn("no token usage was found in " + text.Some(paths, 3))
	case q.All:
		s.warn("no token usage was found")
	default:
		s.warn("no token usage was found for this project; for every project: rein token-report --all")
	}
	if s.json {
		err = s.printTokenJSON(report)
	}
	return report, errors.Join(errNo, err)
}

func tokenHeadings(first string) []string {
	return []string{first, "responses", "input", "cache read", "cache write", "output", "peak context", "wall time"}
}

func tokenCells(name string, t usage.Totals) []string {
	return []string{name, withCommas(t.Responses), withCommas(t.Input), withCommas(t.CacheRead), withCommas(t.CacheWrite),
		withCommas(t.Output), withCommas(t.PeakContext), wallTime(t.WallMillis)}
}

func withCommas(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func wallTime(millis int64) string {
	d := time.Duration(millis) * time.Millisecond
	if d.Abs() >= time.Second {
		d = d.Round(time.Second)
	}
	return d.String()
}
