package cli

import (
	"cmp"
	"errors"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/text"
	"rein/project/checker"
)

func (s *session) gateCommand() *cli.Command {
	return &cli.Command{
		Name: "gate", Usage: "run the checks, and record the result on the tree that ran",
		Description: "It checks the files as they are, untracked ones included. A command that has passed\n" +
			"on the same tree is not run again. Exit codes: 0 pass, 1 fail, 126 cannot verify.",
		Flags: append(authorFlags(),
			&cli.StringSliceFlag{Name: "only", Usage: "run these `SLOTS` alone: " + text.Join(detect.Slots())},
			switchFlag("staged", "check what is staged"),
			&cli.StringFlag{Name: "rev", Usage: "check this commit or `TREE`"},
			switchFlag("affected", "run only the tests that the change can reach; this is no evidence"),
			&cli.StringFlag{Name: "since", Usage: "the change starts at this commit or `TREE`", DefaultText: "the protected branch"},
			&cli.StringFlag{Name: "policy", Usage: "take the commands from this `COMMIT`'s policy", DefaultText: "the tree's own"},
			switchFlag("force", "run what has passed already, and subprojects that did not change"),
			switchFlag("probe", "only say whether each command can start; this certifies nothing"),
			switchFlag("verbose", "show the commands' output as it comes", "v"),
			jsonFlag(),
		),
		Action: s.inRepo(s.runGate),
	}
}

func (s *session) runGate(ctx *cli.Context) error {
	only, err := parseSlots(ctx.StringSlice("only"))
	switch {
	case err != nil:
		return err
	case ctx.Bool("staged") && ctx.IsSet("rev"):
		return usageError("--staged and --rev each name a tree; give one")
	case ctx.Bool("probe") && (ctx.Bool("staged") || ctx.IsSet("rev") || ctx.Bool("affected")):
		return usageError("--probe looks at the work tree's commands, so it goes with no --staged, --rev or --affected")
	case ctx.Bool("probe"):
		return s.probe(only)
	}
	o := checker.Options{Staged: ctx.Bool("staged"), Rev: ctx.String("rev"), Only: only, Since: ctx.String("since"),
		Policy: ctx.String("policy"), Force: ctx.Bool("force"), Affected: ctx.Bool("affected")}
	s.verbose = ctx.Bool("verbose")
	r, err := withAuthorsWord(s.checker(), ctx).Gate(o)
	if err != nil {
		return err
	}
	// The exit code is the answer, even if whoever reads the output has stopped, as head does.
	signal.Ignore(syscall.SIGPIPE)
	r.Repeats(sameSubject(ctx))
	if len(r.Untracked) > 0 && !s.json {
		s.warn("the tree that passed holds untracked files, so commit them with the rest or ignore them: " + text.Some(r.Untracked, 5))
	}
	if warning := r.Unchecked.Warning(); warning != "" && !s.json {
		s.warn(warning)
	}
	return s.printReport(r.Report, r.Unchecked, o.Affected)
}

// sameSubject returns the options that make another run check what this one did.
func sameSubject(ctx *cli.Context) (options string) {
	if ctx.Bool("staged") {
		options = " --staged"
	}
	for _, name := range []string{"rev", "since", "policy"} {
		if ctx.IsSet(name) {
			options += " --" + name + " " + text.Shell(ctx.String(name))
		}
	}
	return options
}

func parseSlots(names []string) ([]detect.Slot, error) {
	var chosen gate.Checks
	for _, name := range names {
		var slot gate.Slot
		if err := slot.UnmarshalText([]byte(name)); err != nil {
			return nil, usagef("--only: %v", err)
		}
		chosen.Require = append(chosen.Require, slot)
	}
	return chosen.Required(), nil
}

func (s *session) probe(only []detect.Slot) error {
	found, err := checker.SurveyProject(s.project)
	if err != nil {
		return err
	}
	probe, err := found.Probe(s.project, only)
	if err != nil {
		return err
	}
	report := checks.NewReport("", probe.Results, probe.Gaps)
	if s.json {
		return errors.Join(answerOf(report), s.printJSON(reportJSON{report.Outcome == checks.Pass, false, report, found.Unchecked}))
	}
	var t table
	for _, r := range probe.Results {
		t = append(t, []string{r.Name(), cmp.Or(map[checks.Outcome]string{checks.Pass: "can start"}[r.Outcome], "cannot start"), strings.TrimSpace(r.Run)})
	}
	t.print(s.stdout, "")
	for _, p := range report.Problems {
		s.printProblem("cannot verify", p)
	}
	s.say("No check ran, so this certifies nothing.")
	return answerOf(report)
}
