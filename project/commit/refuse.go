package commit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/generated"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/tasks"
)

// The reasons why only this command stops.
const (
	Nothing  gate.Code = "nothing-to-commit"
	Unmerged gate.Code = "conflicts-unresolved"
	Moved    gate.Code = "change-moved"
	Refused  gate.Code = "commit-failed"
)

// Again is the request as a command. It leaves out the ticks, which are kept.
func (r Request) Again() string {
	command := r.withoutMessage()
	for paragraph := range strings.SplitSeq(r.message(), "\n\n") {
		if paragraph != "" {
			command += " -m " + text.ShellLine(paragraph)
		}
	}
	return command
}

func (r Request) withoutMessage() string {
	command := "rein commit"
	if r.All {
		command += " -a"
	}
	if r.IsStep {
		command += " --step"
	}
	return command + r.Options
}

// stop ends the attempt. It names the files that the change leaves out, which are often the cause.
func (a *attempt) stop(problems ...gate.Problem) {
	a.Problems = slices.Clone(problems)
	if len(a.change.LeftOut) > 0 {
		a.last().Add("untracked, and left out", text.Some(a.change.LeftOut, 5)+" (git add takes them in)")
	}
	if len(a.unstaged) > 0 {
		a.last().Add("not staged, and left out", text.Some(verify.Paths(a.unstaged), 5)+" (-a takes them in)")
	}
}

func (a *attempt) last() *gate.Problem { return &a.Problems[len(a.Problems)-1] }

// offerAgain takes the place of the commands that run only one of the steps again.
func offerAgain(p *gate.Problem, label, command string) {
	isPartOfIt := func(f gate.Fix) bool {
		return strings.HasPrefix(f.Command, "rein gate") || strings.HasPrefix(f.Command, "rein commit")
	}
	p.Fixes = slices.DeleteFunc(slices.Clone(p.Fixes), isPartOfIt)
	p.Offer(label, command)
}

// withAgain does that for the reason why a step could not tell.
func (a *attempt) withAgain(err error) error {
	if p, ok := errors.AsType[*gate.Problem](err); ok && a.Commit == "" {
		offerAgain(p, "to try again", a.Again())
	}
	return err
}

// mended returns the command that takes the change with the edits that mend it, and its label.
func (a *attempt) mended() (label string, r Request) {
	if len(a.unstaged) > 0 {
		return "mend it, stage that, then", a.Request
	}
	r = a.Request
	r.All = true // nothing is unstaged now, so this takes in those edits alone
	return "mend it, then", r
}

func (a *attempt) offerMended() {
	label, r := a.mended()
	offerAgain(a.last(), label, r.Again())
}

// mostNamed is how many files a printed command adds.
const mostNamed = 30

// AddCommand stages the files, from any folder. Where they are too many to read, it has git ask.
func AddCommand(p *project.Project, files []string) string {
	if len(files) > mostNamed {
		return "git add --interactive"
	}
	command := "git add --"
	for _, file := range files {
		command += " " + text.Shell(p.PathFromHere(file))
	}
	return command
}

func (a *attempt) refuseUnmerged(files []string) error {
	p := gate.Problem{Code: Unmerged, Summary: "some conflicts are not marked as resolved", Files: files}
	p.Add("in", text.Some(files, 5))
	p.Offer("resolve them, then", AddCommand(a.project, files)+" && "+a.Again())
	return &gate.Refusal{Outcome: "not committed", Problem: p}
}

func (a *attempt) refuseEmpty() error {
	a.stop(gate.Problem{Code: Nothing, Summary: "there is nothing to commit"})
	if len(a.unstaged) > 0 {
		all := a.Request
		all.All = true
		a.last().Offer("commit the tracked files", all.Again())
		return nil
	}
	files, err := a.project.Repo.Untracked(generated.Excludes())
	if len(files) <= mostNamed {
		files = slices.DeleteFunc(files, a.IsSecret)
	}
	if len(files) > 0 && !a.project.Private {
		a.last().Offer("commit the new files", AddCommand(a.project, files)+" && "+a.Again())
	} else {
		a.last().Offer("see what is next", "rein status")
	}
	return err
}

func (a *attempt) refuseUnmet(report tasks.Report) {
	a.Unverified = report.Unverified
	a.stop(report.Problems...)
	label, r := a.mended()
	ticks := ""
	for n, c := range report.Criteria {
		if !c.Met && c.Command == "" {
			label, ticks = "once all are true", ticks+fmt.Sprintf(" --met %d", n+1)
		}
	}
	if a.project.PathFromHere(".") != "." {
		a.last().Add("note", "a criterion's command runs at the top of the work tree")
	}
	step := a.Request
	step.IsStep = true
	a.last().Fixes = []gate.Fix{{Label: label, Command: r.Again() + ticks}, {Label: "or commit a step towards it", Command: step.Again()}}
}

func (a *attempt) refuseMoved(now gate.Change) error {
	files, err := a.project.Repo.Diff(a.change.Tree, now.Tree)
	a.Problems = []gate.Problem{{Code: Moved, Summary: "the change moved while it was checked and reviewed", Files: verify.Paths(files)}}
	if len(files) > 0 {
		a.last().Add("changed meanwhile", text.Some(verify.Paths(files), 5))
	}
	a.last().Offer("take it as it is now", a.Again())
	return err
}

// refuseGit adds nothing to what git, or one of its hooks, has printed.
func (a *attempt) refuseGit(err error) error {
	if _, saidNo := errors.AsType[*git.Error](err); !saidNo {
		return err
	}
	a.Problems = []gate.Problem{{Code: Refused, Summary: "git did not make the commit, and has said why"}}
	a.offerMended()
	return nil
}
