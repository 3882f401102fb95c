package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/text"
	"rein/notes"
)

func (s *session) logCommand() *cli.Command {
	return &cli.Command{
		Name: "log", ArgsUsage: "[COMMIT|A..B]", Usage: "show each commit with its state and reviewers",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "n", Value: 20, Usage: "show the newest `N` commits, or all with 0", DefaultText: "20, or all of a range"},
			jsonFlag(),
		},
		Action: s.inRepo(s.log),
	}
}

func (s *session) log(ctx *cli.Context) (err error) {
	var target, tip gate.ID
	n, arg := ctx.Int("n"), ctx.Args().First()
	switch {
	case n < 0:
		return usageError("-n cannot be negative")
	case strings.Contains(arg, ".."):
		if target, tip, err = s.gate.Ends(arg); !ctx.IsSet("n") {
			n = 0
		}
	case arg != "":
		tip, err = s.gate.Commit(arg)
	default:
		tip, err = s.repo.Resolve("HEAD")
	}
	findings := []gate.Finding{}
	if err == nil && tip != "" {
		findings, err = s.gate.Log(target, tip, n)
	}
	if err != nil {
		return err
	}
	if len(findings) > 0 {
		s.warnOfNoRecords()
	}
	if slices.Reverse(findings); s.json {
		return s.printJSON(findings)
	}
	var t table
	for _, f := range findings {
		subject := f.Subject
		if len(f.Weakened) > 0 {
			subject = "[weakens " + text.Count(len(f.Weakened), "test") + "] " + subject
		}
		if o := f.Override; o != nil {
			subject = "[override by " + o.Signer() + ": " + text.OneLine(o.Reason, 80) + "] " + subject
		}
		state := string(f.State)
		if f.IsModelOnly() {
			state = "model-only"
		}
		t = append(t, []string{f.ID.Short(), state, strings.Join(names(f.Reviewers), ", "), subject})
	}
	t.print(s.stdout, "")
	return nil
}

func (s *session) warnOfNoRecords() {
	tips, _ := s.repo.ResolveAll(gate.ID(notes.Reviews), gate.ID(notes.Evidence), gate.ID(notes.Comments), gate.ID(notes.Trail))
	if cmp.Or(tips...) != "" {
		return
	}
	if remotes, _ := s.repo.Remotes(); len(remotes) > 0 {
		s.warn("this clone has no records yet; fetch them with: rein sync")
	}
}
