package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/delegate/ship"
	"rein/agent/delegate/worker"
	"rein/agent/oversight/usage"
	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/identity"
	"rein/trail/plan"
)

const shipExits = "Exit codes: 0 approved, 1 a task, the checks or the review failed, 126 cannot tell."

func workerFlags(more ...cli.Flag) []cli.Flag {
	return append(more,
		&cli.StringFlag{Name: "worker", Usage: "`NAME` is " + text.Either(choices("--worker")), DefaultText: "the first that can run"},
		&cli.StringFlag{Name: "model", Usage: "have the worker ask the model `NAME`"},
		&cli.StringFlag{Name: "base", Usage: "start from this `COMMIT`", DefaultText: "HEAD"},
		&cli.Int64Flag{Name: "budget", Usage: "wait for you once the workers have spent `N` tokens", DefaultText: "none"},
		switchFlag("detach", "go on in the background"),
		switchFlag("no-wait", "exit with 1 when all that is left needs your answer"),
		switchFlag("dry-run", "say what would be done"),
		jsonFlag())
}

func (s *session) shipCommand() *cli.Command {
	return &cli.Command{
		Name: "ship", ArgsUsage: "[CHANGE]", Usage: "have workers carry out a plan, then check and review the result",
		Description: "CHANGE is a plan's file or name. The work ends on the branch ship/CHANGE: nothing is pushed or merged.\n" +
			"Run it again to resume. " + shipExits,
		Flags:  workerFlags(&cli.IntFlag{Name: "jobs", Usage: "run `N` workers at a time", DefaultText: "3"}),
		Action: s.inRepo(s.ship),
	}
}

func (s *session) quickCommand() *cli.Command {
	return &cli.Command{
		Name: "quick", ArgsUsage: "SENTENCE...", Usage: "have one worker make a small change, then check and review it",
		Description: "It is rein ship with one task and no plan. " + shipExits,
		Flags: workerFlags(
			&cli.GenericFlag{Name: "verify", Value: &repeated{}, Usage: "a `COMMAND` that must pass"},
			&cli.GenericFlag{Name: "allow-config", Value: &repeated{}, Usage: "let the worker change the policy or check settings in `PATH`"}),
		Action: s.inRepo(s.quick),
	}
}

func (s *session) quick(ctx *cli.Context) error {
	sentence := strings.TrimSpace(strings.Join(ctx.Args().Slice(), " "))
	if sentence == "" {
		return usageError(`this needs a sentence, as in: rein quick "Rename total to sum in the cart"`)
	}
	return s.deliver(ctx, ship.QuickPlan(s.project, sentence, valuesOf(ctx, "verify"), valuesOf(ctx, "allow-config")))
}

func (s *session) ship(ctx *cli.Context) error {
	here, err := workingDir()
	if err != nil {
		return err
	}
	p, err := ship.FindPlan(s.project, here, ctx.Args().First())
	if err != nil {
		return err
	}
	return s.deliver(ctx, p)
}

func workerSettings(ctx *cli.Context) (identity.Settings, error) {
	settings, err := identity.ReadSettings()
	w := &settings.Worker
	switch {
	case err != nil:
		return settings, err
	case ctx.Int("jobs") < 0 || ctx.IsSet("jobs") && ctx.Int("jobs") == 0 || ctx.Int64("budget") < 0:
		return settings, usageError("--jobs and --budget need a number above 0")
	}
	if name := ctx.String("worker"); name != "" {
		if err := w.Use.UnmarshalText([]byte(name)); err != nil {
			return settings, usagef("--worker: %v", err)
		}
	}
	w.Model, w.Parallel = cmp.Or(ctx.String("model"), w.Model), cmp.Or(gate.Count(ctx.Int("jobs")), w.Parallel)
	return settings, nil
}

func (s *session) deliver(ctx *cli.Context, p *plan.Plan) error {
	if s.repo.WorkTree == "" {
		return git.ErrNoWorkTree
	}
	if err := ship.MayStart(); err != nil {
		return err
	}
	settings, err := workerSettings(ctx)
	if err != nil {
		return err
	}
	order := ship.Order{Project: s.project, Plan: p, Base: ctx.String("base"), Budget: ctx.Int64("budget"), DefaultBudget: int64(settings.Worker.Budget)}
	store := order.Store()
	run, err := order.Prepare()
	if err != nil {
		return err
	}
	settings.Worker = run.KeepWorker(settings.Worker, ctx.IsSet("worker"), ctx.String("model"))
	w, err := worker.Choose(settings)
	if ctx.Bool("dry-run") {
		return s.printWaves(run, w, err)
	} else if err != nil {
		return err
	}
	release, err := store.Hold()
	if err != nil {
		return err
	}
	defer release()
	// Another process may have moved the run on before the lock was taken.
	if run, err = order.Prepare(); err != nil {
		return err
	}
	run.Worker, run.Model = w.Use, w.Model
	s.warnAll(ship.Warnings(s.project, settings, run))
	if ctx.Bool("detach") {
		if err := store.Save(run); err != nil {
			return err
		}
		release()
		return s.detach(ctx, store, run, w)
	}
	running, stop := untilInterrupted()
	defer stop()
	shipper := ship.Shipper{Store: store, Run: run, Worker: w, NoWait: ctx.Bool("no-wait"), Say: func(event string) { _, _ = fmt.Fprintln(s.stderr, event) }}
	if err := shipper.Ship(running); running.Err() != nil {
		s.warn("stopped; to go on: rein ship " + run.Name)
		return exitStatus(exitInterrupted)
	} else if err != nil {
		return err
	}
	if work, err := s.project.WorkDir(); err == nil && run.Usage().Total() > 0 {
		if err := usage.Record(s.project, run.Name, usage.Query{Under: filepath.Join(work, run.Name), Since: run.Started}); err != nil {
			s.warn("the run is not in the ledger: " + err.Error())
		}
	}
	return s.printEnding(store, run)
}

// detach starts the stored run in a process of its own, and waits until that holds it.
func (s *session) detach(ctx *cli.Context, store ship.Store, run *ship.Run, w worker.Worker) error {
	log, err := os.OpenFile(filepath.Join(store.Dir, "ship.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.Command(w.Self, "ship", fmt.Sprint("--jobs=", w.Parallel), fmt.Sprint("--no-wait=", ctx.Bool("no-wait")), "--", run.Name)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for waiting := true; waiting && !store.IsLive(); {
		select {
		case <-ended:
			if now, err := store.Look(); err != nil || now.Status == ship.Stopped {
				said, _ := os.ReadFile(log.Name())
				return errors.Join(err, fmt.Errorf("the run did not start: %s", said))
			}
			waiting = false
		case <-time.After(5 * time.Millisecond):
		}
	}
	if s.json {
		return s.printJSON(struct {
			OK   bool   `json:"ok"`
			Name string `json:"name"`
			PID  int    `json:"pid"`
		}{true, run.Name, cmd.Process.Pid})
	}
	s.say(fmt.Sprintf("Shipping %s in process %d. Follow it with: rein watch %[1]s", run.Name, cmd.Process.Pid))
	return nil
}

func (s *session) printWaves(run *ship.Run, w worker.Worker, unready error) error {
	waves := [][]string{}
	var t table
	for i, wave := range run.Waves() {
		waves = append(waves, nil)
		for _, task := range wave {
			waves[i] = append(waves[i], task.ID)
			t = append(t, []string{fmt.Sprint("wave ", i+1), task.ID, text.Cut(task.Title, 50), filepath.Base(task.Top), text.Cut(strings.Join(task.Verification, "; "), 60)})
		}
	}
	if s.json && unready == nil {
		return s.printJSON(struct {
			OK     bool             `json:"ok"`
			Name   string           `json:"name"`
			Worker identity.Program `json:"worker"`
			Repos  []*ship.Repo     `json:"repos"`
			Waves  [][]string       `json:"waves"`
		}{true, run.Name, w.Use, run.Repos, waves})
	}
	if !s.json {
		t.print(s.stdout, "")
		for _, repo := range run.Repos {
			s.say(fmt.Sprintf("The work would end on %s in %s, from %s.", repo.Branch, repo.Top, repo.Base.Short()))
		}
	}
	if unready == nil {
		s.say(fmt.Sprintf("The worker is %s, %d at a time. Nothing was started.", w.Use, w.Parallel))
	}
	return unready
}
