package commit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project/tasks"
)

// The reasons why only this command stops.
const (
	Nothing gate.Code = "nothing-to-commit"
	Moved   gate.Code = "change-moved"
	Refused gate.Code = "commit-failed"
)

// Again is the request as a command. It leaves out the ticks, which are kept.
func (r Request) Again() string {
	command := r.withoutMessage()
	for paragraph := range strings.SplitSeq(r.message(), "\n\n") {
		if paragraph != "" {
			command += " -m " + onOneLine(paragraph)
		}
	}
	return command
}

// onOneLine quotes a paragraph so that a command which holds it can be printed on one line, and pasted.
func onOneLine(paragraph string) string {
	lines := strings.Split(paragraph, "\n")
	if len(lines) == 1 {
		return text.Shell(paragraph)
	}
	for i, line := range lines {
		lines[i] = text.Shell(line)
	}
	return `"$(printf '%s\n' ` + strings.Join(lines, " ") + `)"`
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
func (a *attempt) offerAgain(label string) {
	isPartOfIt := func(f gate.Fix) bool {
		return strings.HasPrefix(f.Command, "rein gate") || strings.HasPrefix(f.Command, "rein commit")
	}
	a.last().Fixes = slices.DeleteFunc(slices.Clone(a.last().Fixes), isPartOfIt)
	a.last().Offer(label, a.Again())
}

func (a *attempt) refuseEmpty() error {
	a.stop(gate.Problem{Code: Nothing, Summary: "there is nothing to commit"})
	all := a.Request
	all.All = true
	switch {
	case len(a.unstaged) > 0:
		a.last().Offer("commit the tracked files", all.Again())
	case len(a.change.LeftOut) > 0:
		a.last().Offer("commit all the new files", "git add --all && "+a.Again())
	case !a.project.Private:
		a.last().Offer("see what is next", "rein status")
	}
	return nil
}

func (a *attempt) refuseUnmet(r tasks.Report) {
	a.Unverified = r.Unverified
	a.stop(r.Problems...)
	label, ticks := "mend it, then", ""
	for n, c := range r.Criteria {
		if !c.Met && c.Command == "" {
			label, ticks = "once all are true", ticks+fmt.Sprintf(" --met %d", n+1)
		}
	}
	step := a.Request
	step.IsStep = true
	a.last().Fixes = []gate.Fix{{Label: label, Command: a.Again() + ticks}, {Label: "or commit a step towards it", Command: step.Again()}}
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
	a.last().Offer("mend it, then", a.Again())
	return nil
}
