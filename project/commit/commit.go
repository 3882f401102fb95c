// Package commit takes uncommitted work through all that stands before its commit, in one
// step: the checks, the definition of done, and the review.
//
// It decides nothing that the commit's hooks would not. Until git commits, the index is as it was.
package commit

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/state"
	"rein/project"
	"rein/project/checker"
	"rein/project/tasks"
)

// A Request is what the user asked for.
type Request struct {
	Paragraphs []string // of the message; with none, git opens its editor
	All        bool     // take every change to a tracked file, as git commit -a does
	IsStep     bool     // the work is a step towards its definition, which stays open
	Met        []int    // the criteria to tick first, from 1
	// Options are the rest of the command line, for a refusal to repeat.
	Options string
}

func (r Request) message() string { return strings.TrimSpace(strings.Join(r.Paragraphs, "\n\n")) }

// A Door is how the user is reached.
type Door struct {
	Check checker.Checker
	// Review gets the change approved, given the results of its checks. A rejection is a *gate.Refusal.
	Review func(gate.Change, []checks.Result) error
	// IsSecret names the files that no printed command may add.
	IsSecret func(file string) bool
	// Git and its hooks use these.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Result is how far the work got.
type Result struct {
	OK       bool            `json:"ok"`
	Commit   gate.ID         `json:"commit,omitempty"` // none in a folder without git
	Change   *gate.Change    `json:"change,omitempty"`
	Checks   []checks.Result `json:"checks,omitempty"`
	Criteria *tasks.Report   `json:"dod,omitempty"`
	// LeftOver holds the files of this work that the commit lacks. Its definition stays open for them.
	LeftOver []string       `json:"left_over,omitempty"`
	Problems []gate.Problem `json:"problems,omitempty"`
	// Unverified is set where the problems say that rein cannot tell.
	Unverified bool `json:"-"`
}

// An attempt is one run.
type attempt struct {
	Request
	Door
	Result
	project     *project.Project
	rules       gate.Rules
	definitions tasks.Definitions
	change      gate.Change
	unstaged    []git.Change // what the change leaves out, beside its untracked files
	verdict     gate.Verdict // before any check or review
}

// Run stops at the first step that has a problem.
func Run(p *project.Project, req Request, door Door) (Result, error) {
	a := &attempt{Request: req, Door: door, project: p}
	for _, step := range []func() error{a.begin, a.take, a.judgeForm, a.runChecks, a.runCriteria, a.review, a.commit, a.finish} {
		if err := step(); err != nil || len(a.Problems) > 0 {
			return a.Result, a.withAgain(err)
		}
	}
	a.OK = true
	return a.Result, nil
}

func (a *attempt) begin() (err error) {
	a.rules, err = a.project.Rules()
	if err != nil {
		return err
	}
	a.definitions = tasks.In(a.project, a.rules, a.project.Trail(a.rules))
	if len(a.Met) > 0 {
		return a.definitions.Tick(a.Met)
	}
	return nil
}

func (a *attempt) take() (err error) {
	a.change, err = a.pending()
	if err != nil {
		return err
	}
	a.Change = &a.change
	if a.change.Empty() && !a.project.IsMerging() {
		return a.refuseEmpty()
	}
	return nil
}

// pending returns what git would commit now.
func (a *attempt) pending() (gate.Change, error) {
	asked := a.project.Repo.StartStatus()
	a.project.Gate.Warm()
	status, err := asked()
	if err != nil {
		return gate.Change{}, err
	}
	if len(status.Unmerged) > 0 {
		return gate.Change{}, a.refuseUnmerged(status.Unmerged)
	}
	untracked, unstaged := status.Untracked, status.Unstaged
	if !a.project.Private {
		status.Untracked = nil
	}
	takesAll := a.All || a.project.Private
	if !takesAll && len(status.Staged) == 0 {
		status.Unstaged = nil
	}
	c, err := a.project.Gate.Uncommitted(status, takesAll)
	if !a.project.Private {
		c.LeftOut = untracked
	}
	if !takesAll {
		a.unstaged = unstaged
	}
	return c, err
}

// judgeForm refuses what no check or review could mend, before any time is spent on those.
func (a *attempt) judgeForm() (err error) {
	a.verdict, err = a.project.Check(gate.AtCommit, a.change)
	if err != nil || !a.verdict.Enforced {
		return err
	}
	for _, p := range a.verdict.Problems {
		if p.Code == gate.DoDMissing {
			a.Problems = append(a.Problems, p)
		}
	}
	subject, _, _ := strings.Cut(a.message(), "\n")
	if p := gate.CheckSubject(a.rules.Commit, strings.TrimSpace(subject)); p != nil && subject != "" && !a.project.Private {
		p.Fixes = []gate.Fix{{Label: "give another", Command: a.withoutMessage() + ` -m "MESSAGE"`}}
		a.Problems = append(a.Problems, *p)
	}
	return nil
}

func (a *attempt) runChecks() error {
	report, err := a.Check.BeforeReview(a.change)
	a.Checks = report.Results
	if err == nil && report.StopsCommit() {
		a.stop(report.Problems...)
		a.offerMended()
	}
	return err
}

// runCriteria goes on past an unmet criterion only for a step. The reviewer then weighs it.
func (a *attempt) runCriteria() error {
	task, err := a.definitions.Active()
	if err != nil || !task.Counts() {
		return err
	}
	head, err := a.project.Repo.Resolve("HEAD")
	if err != nil {
		return err
	}
	report, results, err := tasks.CheckOn(a.Check, checker.Subject{Tree: a.change.Tree, Commit: head}, task, false)
	if err != nil {
		return err
	}
	a.Criteria, a.Checks = &report, append(a.Checks, results...)
	if !report.OK && !a.IsStep {
		a.refuseUnmet(report)
	}
	return nil
}

func (a *attempt) review() error {
	if a.change.Empty() {
		return nil
	}
	if needed, err := a.needsReview(); err != nil || !needed {
		return err
	}
	err := a.Review(a.change, a.Checks)
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		a.stop(refusal.Problem)
		a.offerMended()
		return nil
	}
	return err
}

// needsReview is false where the change has its approval, or neither a commit nor a merge will ask for one.
func (a *attempt) needsReview() (bool, error) {
	if !a.verdict.OK() || a.rules.Review.BeforeCommit {
		return !a.verdict.OK(), nil
	}
	if a.rules.Review.BeforeMerge == gate.SensitivePaths {
		files, err := a.project.Repo.Diff(a.change.Base, a.change.Tree)
		if err != nil || !slices.ContainsFunc(files, func(f git.Change) bool { return a.rules.IsSensitive(f.Path) }) {
			return false, err
		}
	}
	approved, err := a.project.Gate.IsApproved(a.change)
	return !approved, err
}

// lock lets one commit at a time run in a work tree. git passes each one's message through the same file.
func (a *attempt) lock() (unlock func(), err error) {
	repo := a.project.Repo
	unlock, err = state.LockWithin(filepath.Join(repo.StateDir(), "commit-"+filepath.Base(repo.GitDir)+".lock"), 0o666, time.Minute)
	if errors.Is(err, state.ErrLocked) {
		err = errors.New("another rein commit is still committing in this work tree; try again when it has ended")
	}
	return unlock, err
}

func (a *attempt) commit() error {
	unlock, err := a.lock()
	if err != nil {
		return err
	}
	defer unlock()
	now, err := a.pending()
	if err != nil {
		return err
	}
	if now.Base != a.change.Base || now.Tree != a.change.Tree {
		return a.refuseMoved(now)
	}
	v, err := a.project.Check(gate.AtCommit, now)
	if err != nil {
		return err
	}
	if v.Blocks() {
		a.stop(v.Problems...)
		offerAgain(a.last(), "and then", a.Again())
		return nil
	}
	if a.project.Private {
		return nil
	}
	if err := a.project.Repo.CommitAsUser(a.message(), a.All, a.Stdin, a.Stdout, a.Stderr); err != nil {
		return a.refuseGit(err)
	}
	a.Commit, err = a.project.Repo.Resolve("HEAD")
	return err
}

// finish comes last, so that a commit which fails leaves a definition to go on under.
func (a *attempt) finish() (err error) {
	if a.Criteria == nil || a.IsStep {
		return nil
	}
	a.LeftOver, err = a.leftOver()
	if err != nil || len(a.LeftOver) > 0 {
		return err
	}
	err = a.definitions.Finish(a.Criteria.Definition, a.change.Tree)
	a.Criteria.Finished = err == nil
	return err
}

// leftOver returns the source that has changed under the definition, and is still uncommitted.
func (a *attempt) leftOver() ([]string, error) {
	if a.project.Private || len(a.unstaged)+len(a.change.LeftOut) == 0 {
		return nil, nil
	}
	files, err := a.project.ChangedSince(a.rules.Policy, a.Criteria.Definition.Started)
	return slices.DeleteFunc(files, a.IsSecret), err
}
