package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/enforce"
	"rein/cmd/web/report"
	"rein/internal/text"
)

func (s *session) reportCommand() *cli.Command {
	return &cli.Command{
		Name: "report", ArgsUsage: "[A..B]", Usage: "write a page for a lead or an auditor on how history was reviewed",
		Description: "It fetches the records first. With no range or period, it takes the last 90 days\nof the protected branch.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "start at `WHEN`: a date, or an age such as 30d"},
			&cli.StringFlag{Name: "until", Usage: "end with `WHEN`"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the page to `FILE`", DefaultText: ".git/rein/report.html"},
			switchFlag("no-fetch", "use the local records alone"),
			&cli.BoolFlag{Name: "json", Usage: "print the figures as JSON, and write a page only with -o", DisableDefaultText: true},
		},
		Action: s.inRepo(s.writeReport),
	}
}

func (s *session) writeReport(ctx *cli.Context) error {
	q, err := report.NewQuery(s.gate, ctx.Args().First(), ctx.String("since"), ctx.String("until"), time.Now())
	if err == nil && !ctx.Bool("no-fetch") {
		err = s.gate.FetchFor(q.Target, q.Tip)
	}
	if err != nil {
		return err
	}
	l, err := enforce.Ledger()
	if err != nil {
		return err
	}
	r, err := report.Build(s.project, l, q)
	if err != nil {
		return err
	}
	file := ctx.String("output")
	if file == "" && !s.json {
		file = filepath.Join(s.repo.StateDir(), "report.html")
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
	}
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasPrefix(strings.ToLower(filepath.Ext(file)), ".htm") {
		return usagef("%s exists and is no HTML page; name another file with -o", file)
	}
	if file != "" {
		var page bytes.Buffer
		if err := r.WriteHTML(&page); err != nil {
			return err
		}
		if err := os.WriteFile(file, page.Bytes(), 0o666); err != nil {
			return usagef("cannot write %s: %v; name another file with -o", file, errors.Unwrap(err))
		}
	}
	if s.json {
		return s.printJSON(r)
	}
	t := r.Totals
	reviewed := fmt.Sprintf("%d reviewed", t.Reviewed())
	if t.ByModel > 0 {
		reviewed += fmt.Sprintf(" (%d by a model alone)", t.ByModel)
	}
	figures := fmt.Sprintf("%s, %d in a range only, %d unreviewed, %d rejected", reviewed, t.InRange, t.Unreviewed, t.Rejected)
	if t.ByBot > 0 {
		figures += fmt.Sprintf(", %d by a bot", t.ByBot)
	}
	if t.Overridden > 0 {
		figures += fmt.Sprintf(", %d overridden with the review still owed", t.Overridden)
	}
	if t.Late > 0 {
		figures += fmt.Sprintf(", %d approved late", t.Late)
	}
	if rest := t.Commits - t.NeedReview - t.ByBot; rest > 0 {
		figures += fmt.Sprintf(", %d that needed no review", rest)
	}
	if t.Weakening > 0 {
		figures += fmt.Sprintf(", %d with weakened tests", t.Weakening)
	}
	s.say(r.Name + ", " + text.Count(t.Commits, "commit") + ": " + figures + ".")
	s.say("Wrote " + file)
	return nil
}
