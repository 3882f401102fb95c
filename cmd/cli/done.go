package cli

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"rein/agent/delegate/done"
	"rein/gate"
	"rein/internal/text"
	"rein/project"
	"rein/project/approval"
)

func (s *session) doneCommand() *cli.Command {
	return &cli.Command{
		Name: "done", ArgsUsage: "[CHANGE]",
		Usage: "remove landed work's worktrees and branch, and archive its plan",
		Description: "CHANGE is a run, a plan or a local branch. Nothing is removed until the work is\n" +
			"validated, integrated and finished in every repository. If it is stopped, run it again.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "native", Usage: "close the branches that a TOML `FILE` lists"},
			switchFlag("dry-run", "only say what would happen"),
			switchFlag("push", "push the archive's commit, unless its branch is protected"),
			switchFlag("yes", "let the worktrees' ignored files be lost", "y"),
			jsonFlag(),
		},
		Action: s.done,
	}
}

func (s *session) done(ctx *cli.Context) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	o := done.Options{DryRun: ctx.Bool("dry-run"), Push: ctx.Bool("push"), Yes: ctx.Bool("yes"), Now: time.Now(), Approve: approveMove}
	o.Here = []string{here, os.Getenv("PWD")} // after -C, the shell is elsewhere
	var work *done.Work
	switch name, file := ctx.Args().First(), ctx.String("native"); {
	case (name == "") == (file == ""):
		return usageError("name one run, plan or branch, or else give --native FILE; see: rein done --help")
	case file != "" && o.Push:
		return usageError("--native archives no plan, so there is nothing for --push to send")
	case file != "":
		o.Again = "rein done --native " + text.Shell(file)
		work, err = done.Listed(file)
	default:
		o.Again = "rein done " + text.Shell(name)
		if err = s.open(); err == nil {
			work, err = done.Find(s.project, here, name)
		}
	}
	if err != nil {
		return err
	}
	for _, flag := range []string{"dry-run", "push", "yes"} {
		if ctx.Bool(flag) {
			o.Again += " --" + flag
		}
	}
	report, err := work.Close(o)
	if err != nil {
		return err
	}
	if o.Push && report.Archive != nil && report.Archive.Moved && !report.Archive.Pushed {
		report.Archive.NotPushed = cmp.Or(report.Archive.NotPushed, "there is no commit to send")
	}
	return s.printClosure(report)
}

// approveMove signs a plan's move as the person who asked for it.
func approveMove(p *project.Project, c gate.Change) error {
	return approval.SignUnasked(p, c, "rein done")
}

func (s *session) printClosure(r done.Report) error {
	var answer error
	if !r.OK {
		answer = errNo
	}
	if s.json {
		return errors.Join(answer, s.printJSON(r))
	}
	switch {
	case r.Forgotten && r.DryRun:
		s.say(r.Name + " would be forgotten, as its branch and worktrees are gone.")
	case r.Forgotten:
		s.say(r.Name + " is forgotten, as its branch and worktrees are gone. No plan was archived.")
	case !r.OK:
		s.say(r.Name + " is not closed.")
	case r.DryRun:
		s.say(r.Name + " can be closed. Nothing was changed.")
	default:
		s.say(r.Name + " is closed.")
	}
	var t table
	for _, f := range r.Repos {
		t.add("repository", f.Top)
		t.add("work", cmp.Or(f.Branch, f.Commit.Short())+" into "+f.Target)
		for _, dir := range f.Worktrees {
			t.add("worktree", dir)
		}
		t.add("facts", text.Join([]string{fact("validated", f.Validated), fact("integrated", f.Integrated),
			fact("finished", f.Finished), fact("cleaned", f.Cleaned)}))
	}
	if a := r.Archive; a != nil && r.OK {
		t.add("archive", a.To)
		if a.Staged {
			t.add("commit", "none yet; the move is staged")
		} else if a.Commit != "" {
			t.add("commit", a.Commit.Short())
		}
		if a.Pushed {
			t.add("pushed", "that commit alone")
		} else if a.NotPushed != "" {
			t.add("not pushed", a.NotPushed)
		}
	}
	for _, next := range r.Next {
		t.add(next.Label, next.Command)
	}
	t.print(s.stdout, "  ")
	for _, p := range r.Problems {
		s.printProblem("closing blocked", p)
	}
	return answer
}

func fact(name string, holds bool) string {
	if holds {
		return name
	}
	return "not " + name
}
