package cli

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin/terminal"
	"rein/agent/delegate/ship"
	"rein/internal/text"
	"rein/internal/tokens"
)

func (s *session) watchCommand() *cli.Command {
	return &cli.Command{
		Name: "watch", ArgsUsage: "[CHANGE]", Usage: "follow delegated work until it ends",
		Description: "It changes nothing. It exits as rein ship does or, with --once or --next, with 0.",
		Flags: []cli.Flag{
			switchFlag("once", "print how the work stands, and exit"),
			switchFlag("next", "the same, once a question is open or the work has ended"),
			jsonFlag(),
		},
		Action: s.inRepo(s.watch),
	}
}

func (s *session) findRun(name string) (ship.Store, *ship.Run, error) {
	here, _ := workingDir()
	return ship.FindRun(s.project, here, name)
}

func (s *session) watch(ctx *cli.Context) error {
	store, run, err := s.findRun(ctx.Args().First())
	var last *ship.Run
	for seen := 0; err == nil; run, err = store.Look() {
		over := run.Status != ship.Running && run.Status != ship.Waiting && !store.IsLive()
		open := store.Open(run)
		if ctx.Bool("once") || ctx.Bool("next") && (over || len(open) > 0) {
			return s.printRun(store, run)
		}
		events := store.Events()
		switch {
		case ctx.Bool("next"):
		case s.json && !over && !reflect.DeepEqual(run, last):
			err = s.printRun(store, run)
		case !s.json:
			for _, line := range events[min(seen, len(events)):] {
				s.say(line)
			}
			for _, t := range open {
				if !over && (last == nil || last.Task(t.ID) == nil || !reflect.DeepEqual(last.Task(t.ID).Question, t.Question)) {
					s.printQuestion(run, t)
				}
			}
			s.showProgress(tally(store, run))
		}
		if over || err != nil {
			return errors.Join(err, s.printEnding(store, run))
		}
		seen, last = len(events), run
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

func tally(store ship.Store, run *ship.Run) string {
	var working []string
	for _, t := range run.Tasks {
		if t.State == ship.Working || t.State == ship.Checking {
			working = append(working, t.ID)
		}
	}
	line := store.Summarise(run).String()
	if len(working) > 0 && run.Status == ship.Running {
		line += "; at work on " + text.Some(working, 5)
	}
	if spent := run.Usage().Total(); spent > 0 {
		line += "; " + terminal.Amount(spent) + " tokens"
	}
	return line
}

func (s *session) printRun(store ship.Store, run *ship.Run) error {
	if s.json {
		return s.printJSON(struct {
			OK bool `json:"ok"`
			*ship.Run
			Usage     tokens.Usage        `json:"usage"`
			Questions []ship.OpenQuestion `json:"questions"`
		}{run.Status == ship.Approved, run, run.Usage(), store.Summarise(run).Questions})
	}
	var rows table
	for _, t := range run.Tasks {
		remark := ""
		if t.Attempts > 1 {
			remark = text.Count(t.Attempts, "attempt")
		} else if t.Optional {
			remark = "optional"
		}
		rows = append(rows, []string{t.ID, string(t.State), text.Cut(t.Title, 60), remark})
	}
	s.say(tally(store, run))
	rows.print(s.stdout, "  ")
	for _, t := range store.Open(run) {
		s.printQuestion(run, t)
	}
	switch run.Status {
	case ship.Stopped:
		s.say("To go on: rein ship " + run.Name)
	case ship.Approved:
		for _, repo := range run.Repos {
			if repo.Reviewed == repo.Base {
				s.say("Nothing has changed in " + repo.Top + ".")
				continue
			}
			s.say(fmt.Sprintf("Checked and approved: %s in %s. Read it with: git -C %s log -p %s..%[1]s", repo.Branch, repo.Top, text.Shell(repo.Top), repo.Base.Short()))
			for _, p := range repo.Needs {
				s.printProblem("a merge will still be refused", p.In(repo.Top))
			}
		}
		s.say("Nothing was pushed or merged. Once it has landed: rein done " + run.Name)
	default:
		if run.Problem != nil {
			s.printProblem("", *run.Problem)
		}
	}
	return nil
}

func (s *session) printEnding(store ship.Store, run *ship.Run) error {
	switch err := s.printRun(store, run); {
	case err != nil || run.Status == ship.Approved:
		return err
	case run.Status == ship.CannotTell || run.Status == ship.Stopped:
		return errCannotTell
	default:
		return errNo
	}
}

func (s *session) printQuestion(run *ship.Run, t *ship.Task) {
	s.say(fmt.Sprintf("%s %s (%s):", t.ID, map[ship.State]string{ship.Asking: "waits for you", ship.Broken: "failed"}[t.State], t.Question.Kind))
	for line := range strings.Lines(t.Question.Text) {
		s.say("  │ " + strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	var rows table
	if t.Log != "" {
		rows.add("its log", t.Log)
		rows.add("its files", t.Dir)
	}
	rows.add("answer", fmt.Sprintf(`rein answer %s --task %s "WORDS FOR THE WORKER"   (or: %s)`, run.Name, t.ID, strings.Join(t.Question.Choices(), ", ")))
	rows.print(s.stdout, "  ")
}
