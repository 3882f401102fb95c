package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/agent/client/all"
	"rein/agent/reviewer"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/config"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/project/identity"
	"rein/trail/dod"
)

func (s *session) reviewRunCommand() *cli.Command {
	return &cli.Command{
		Name: "run", ArgsUsage: changeArgument, Usage: "run the checks, then have a fresh model review the change",
		Description: "The reviewer is " + join(all.Titles(all.Headless())) + ", a command from your own settings, or rein's own agent. It can take minutes.\n" +
			"Exit codes: 0 approved, 1 rejected or a check failed, 126 no verdict.",
		Flags: changeFlags(
			&cli.StringFlag{Name: "reviewer", Usage: "ask this one alone: `NAME` is " + text.Either(choices("--reviewer"))},
			&cli.StringFlag{Name: "plan", Usage: "review the plan or spec in `FILE`; this approves no code"}),
		Action: s.inRepo(s.reviewRun),
	}
}

func (s *session) reviewRun(ctx *cli.Context) error {
	settings, err := identity.ReadSettings()
	if err != nil {
		return err
	}
	if ctx.IsSet("reviewer") {
		if err := settings.Reviewer.Use.UnmarshalText([]byte(ctx.String("reviewer"))); err != nil {
			return usagef("--reviewer: %v", err)
		}
	}
	runner := &reviewer.Runner{Project: s.project, Settings: settings.Reviewer, Env: os.Environ(), Say: s.warn, BuiltIn: s.reader}
	if runner.BuiltIn == nil {
		runner.BuiltIn = func() (builtin.Reader, error) { return builtin.NewReader(settings) }
	}
	if ctx.IsSet("plan") {
		return s.reviewPlan(ctx, runner)
	}
	// Even naming the staged change writes a tree.
	if !s.repo.IsWritable() {
		p := s.readOnly(errors.New("the verdict could not be recorded"))
		p.Fixes = nil // a reviewer needs more than that folder
		return &p
	}
	c, err := s.change(ctx)
	if err != nil {
		return err
	}
	rules, err := s.gate.RulesFor(c)
	if err != nil {
		return err
	}
	if c.Empty() {
		return usageError(project.NothingToReview + "; name a commit or a range, as in: rein review run HEAD")
	}
	signer, _, err := s.project.Signer()
	if err != nil {
		return err
	}
	todo, err := s.gate.Assign(c, signer.Key())
	if err != nil {
		return err
	}
	run := modelRun{Change: &c, Verdict: notes.Approve}
	if len(todo.Obstacles) > 0 {
		run.standsRejected(s.repo.StateDir(), todo.Obstacles[0])
	} else if run.Cached = len(todo.Steps) == 0; !run.Cached {
		if err := s.reviewSteps(runner, rules, todo.Steps, &run); err != nil {
			return err
		}
	}
	return s.printModelRun(run)
}

func (s *session) reviewSteps(runner *reviewer.Runner, rules gate.Rules, steps []gate.Step, run *modelRun) error {
	if err := runner.Ready(); err != nil {
		return err
	}
	jobs := make([]reviewer.Job, len(steps))
	var pending []*dod.Task
	for i, step := range steps {
		tasks, err := runner.Tasks(rules, *run.Change, step)
		if err != nil {
			return err
		}
		if run.Change.Tip == "" && step.Commit == "" {
			pending = tasks
		}
		if jobs[i], err = runner.Prepare(step, rules, tasks); err != nil {
			return err
		}
	}
	report, err := s.checkBeforeReview(*run.Change)
	if err != nil {
		return err
	}
	if run.Checks = report.Results; report.Outcome == checks.Fail {
		run.Verdict, run.Problems = "", report.Problems
		return nil
	}
	// An unmet criterion is for the reviewer to weigh: the change may be one step towards it.
	for _, task := range pending {
		head, err := s.repo.Resolve("HEAD")
		if err != nil {
			return err
		}
		results, err := s.runCriteria(gateSubject{tree: run.Change.Tree, commit: head}, task, false)
		if err != nil {
			return err
		}
		run.Checks = append(run.Checks, results...)
	}
	ctx, stop := untilInterrupted()
	defer stop()
	for _, job := range jobs {
		o, err := runner.Review(ctx, job, run.Checks)
		if err != nil {
			return err
		}
		if run.Verdict, run.Reviews = o.Verdict, append(run.Reviews, o); o.Verdict == notes.Reject {
			break
		}
	}
	return nil
}

func untilInterrupted() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)
}

func (s *session) reviewPlan(ctx *cli.Context, runner *reviewer.Runner) error {
	if ctx.Args().Present() || ctx.Bool("all") {
		return usageError("--plan reviews one file, so it goes with no change and no --all")
	}
	file := ctx.String("plan")
	plan, err := readPlan(file)
	if err != nil {
		return err
	}
	if err := runner.Ready(); err != nil {
		return err
	}
	// Untracked files stay out, as they do for a change.
	status, err := s.repo.StartStatus()()
	if err != nil {
		return err
	}
	tree, err := s.repo.WorkTreeOf(status, nil)
	if err != nil {
		return err
	}
	name := filepath.Base(file)
	if full, err := filepath.Abs(file); err == nil {
		if inside, ok := strings.CutPrefix(full, s.repo.WorkTree+"/"); ok {
			name = inside
		}
	}
	running, stop := untilInterrupted()
	defer stop()
	o, err := runner.Plan(running, tree, name, plan)
	if err != nil {
		return err
	}
	return s.printModelRun(modelRun{Plan: name, Verdict: o.Verdict, Reviews: []reviewer.Outcome{o}})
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
