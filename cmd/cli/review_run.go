package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/agent/client/all"
	"rein/agent/reviewer"
	"rein/internal/config"
	"rein/internal/text"
	"rein/project/identity"
)

func (s *session) reviewRunCommand() *cli.Command {
	return &cli.Command{
		Name: "run", ArgsUsage: changeArgument, Usage: "run the checks, then have a fresh model review the change",
		Description: "The reviewer is " + text.Join(all.Titles(all.Headless())) +
			", a command from your own settings, or rein's own agent. It can take minutes.\n" +
			"Exit codes: 0 approved, 1 rejected or a check failed, 126 no verdict.",
		Flags: changeFlags(append(authorFlags(), reviewerFlag(),
			&cli.StringFlag{Name: "plan", Usage: "review the plan or spec in `FILE`; this approves no code"})...),
		Action: s.inRepo(s.reviewRun),
	}
}

func reviewerFlag() cli.Flag {
	return &cli.StringFlag{Name: "reviewer", Usage: "ask this model alone: `NAME` is " + text.Either(choices("--reviewer"))}
}

func (s *session) modelReviewer(ctx *cli.Context) (*reviewer.Runner, error) {
	settings, err := identity.ReadSettings()
	if err != nil {
		return nil, err
	}
	if ctx.IsSet("reviewer") {
		if err := settings.Reviewer.Use.UnmarshalText([]byte(ctx.String("reviewer"))); err != nil {
			return nil, usagef("--reviewer: %v", err)
		}
	}
	runner := &reviewer.Runner{Project: s.project, Settings: settings.Reviewer, Env: os.Environ(), Say: s.warn, BuiltIn: s.reader}
	if runner.BuiltIn == nil {
		runner.BuiltIn = func() (builtin.Reader, error) { return builtin.NewReader(settings) }
	}
	return runner, nil
}

// cannotRecord is the refusal of a review where git's folder is read-only.
func (s *session) cannotRecord(outcome string) error {
	p := s.readOnly(errors.New(outcome))
	p.Fixes = nil // a reviewer needs more than that folder
	return &p
}

func (s *session) reviewRun(ctx *cli.Context) error {
	runner, err := s.modelReviewer(ctx)
	if err != nil {
		return err
	}
	if ctx.IsSet("plan") {
		return s.reviewPlan(ctx, runner)
	}
	// Even naming the staged change writes a tree.
	if !s.repo.IsWritable() {
		return s.cannotRecord("the verdict could not be recorded")
	}
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	running, stop := untilInterrupted()
	defer stop()
	run, err := runner.ReviewChange(running, c, withAuthorsWord(s.checkerUntil(running), ctx))
	if err != nil {
		return err
	}
	return s.printModelRun(run)
}

// untilInterrupted ends the context at a signal that asks rein to stop. SIGPIPE does not: any write to a closed pipe or socket
// raises it. It is caught so that the write fails and rein goes on; if it were ignored, checks and workers would inherit that.
func untilInterrupted() (context.Context, context.CancelFunc) {
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return ctx, func() {
		stop()
		signal.Stop(brokenPipes)
	}
}

func (s *session) reviewPlan(ctx *cli.Context, runner *reviewer.Runner) error {
	if ctx.Args().Present() || ctx.Bool("all") || ctx.IsSet("pr") {
		return usageError("--plan reviews one file, so it goes with no change and no --all")
	}
	file := ctx.String("plan")
	plan, err := readPlan(file)
	if err != nil {
		return err
	}
	running, stop := untilInterrupted()
	defer stop()
	run, err := runner.ReviewPlan(running, file, plan)
	if err != nil {
		return err
	}
	return s.printModelRun(run)
}

func readPlan(file string) (string, error) {
	data, err := config.ReadFile(file)
	if err != nil {
		return "", usagef("--plan: %v", err)
	}
	plan, err := config.Text(file, data)
	if err == nil && strings.TrimSpace(plan) == "" {
		err = usagef("--plan: %s is empty", file)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(plan, "\r\n", "\n"), "\ufffd"), err
}
