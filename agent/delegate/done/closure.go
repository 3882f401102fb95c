// Package done closes finished work. It proves that the work is validated,
// integrated and finished in every repository, and only then removes its worktrees
// and branches and archives its plan. Each step can be repeated after a kill.
package done

import (
	"errors"
	"os"
	"slices"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/project"
)

// An Error is a request that names no work, or cannot be met.
type Error string

func (e Error) Error() string { return string(e) }

// The reasons why work is not closed, beside the gate's.
const (
	NotIntegrated    gate.Code = "not-integrated"
	RunLive          gate.Code = "run-live"
	TasksOpen        gate.Code = "tasks-open"
	GitUnderway      gate.Code = "git-underway"
	BranchMissing    gate.Code = "branch-missing"
	BranchProtected  gate.Code = "branch-protected"
	MainCheckout     gate.Code = "main-checkout"
	WorktreeInUse    gate.Code = "worktree-in-use"
	WorktreeLocked   gate.Code = "worktree-locked"
	WorktreeNested   gate.Code = "worktree-nested"
	WorktreeUnknown  gate.Code = "worktree-unknown"
	Uncommitted      gate.Code = "work-uncommitted"
	IgnoredFiles     gate.Code = "ignored-files"
	PlanUncommitted  gate.Code = "plan-uncommitted"
	PlanBehind       gate.Code = "plan-behind"
	PlanDetached     gate.Code = "plan-detached"
	PushUpstream     gate.Code = "push-upstream"
	PushOtherCommits gate.Code = "push-other-commits"
)

// The reasons why closing stops half way.
const (
	ArchiveRefused gate.Code = "archive-refused"
	PushRejected   gate.Code = "push-rejected"
)

// Options say how to close.
type Options struct {
	DryRun, Push bool
	Yes          bool     // ignored files may be lost
	Here         []string // the folders that the user is in
	Again        string   // the command that repeats this one
	Now          time.Time
	// Approve signs the archive's move by hand. It is not called in an agent's session.
	Approve func(*project.Project, gate.Change) error
}

// A Report says how the work stands, and what was done about it.
type Report struct {
	OK     bool   `json:"ok"`
	Name   string `json:"name"`
	DryRun bool   `json:"dry_run"`
	// Forgotten is set for a run that was given up, of which nothing is proved.
	Forgotten bool           `json:"forgotten,omitempty"`
	Repos     []Facts        `json:"repositories"`
	Archive   *Archived      `json:"archive,omitempty"`
	Problems  []gate.Problem `json:"problems"`
	Next      []gate.Fix     `json:"next,omitempty"`
}

// Facts are how the work stands in one repository.
type Facts struct {
	Top        string   `json:"path"`
	Branch     string   `json:"branch,omitempty"`
	Commit     git.ID   `json:"commit,omitempty"`
	Target     string   `json:"target"`
	Worktrees  []string `json:"worktrees,omitempty"`
	Validated  bool     `json:"validated"`
	Integrated bool     `json:"integrated"`
	Finished   bool     `json:"finished"`
	Cleaned    bool     `json:"cleaned"`
}

// Close closes the work, unless the report has problems. An error means that it
// cannot tell, or had to stop; another call goes on from there.
func (w *Work) Close(o Options) (Report, error) {
	r := Report{Name: w.Name, DryRun: o.DryRun, Repos: []Facts{}, Problems: []gate.Problem{}}
	release, err := w.hold(o.DryRun)
	if err != nil {
		return r, err
	}
	defer release()
	if r.Forgotten, err = w.giveUp(o.DryRun); r.Forgotten || err != nil {
		r.OK = err == nil
		return r, err
	}
	if err := w.examine(o, &r); err != nil || len(r.Problems) > 0 {
		return r, err
	}
	if !o.DryRun {
		err = w.carryOut(o, &r)
	}
	r.OK = err == nil && len(r.Problems) == 0
	return r, err
}

func (w *Work) examine(o Options, r *Report) error {
	// What a worker has in hand is no use to report.
	if w.live {
		return w.examineTasks(r)
	}
	var sites []*site
	for _, part := range w.Parts {
		s, err := w.inspect(part, o, true)
		if err != nil {
			return err
		}
		defer s.Close()
		part.Tip, part.Base = s.facts.Commit, s.started
		sites, r.Repos = append(sites, s), append(r.Repos, s.facts)
		r.block(s.problems...)
	}
	if err := w.examineTasks(r); err != nil || w.Archive == nil {
		return err
	}
	return w.examinePlan(sites, o, r)
}

func (w *Work) carryOut(o Options, r *Report) error {
	if err := w.saveJournal(); err != nil {
		return err
	}
	for i, part := range w.Parts {
		s, err := w.inspect(part, o, false)
		if err != nil {
			return err
		}
		defer s.Close()
		r.Repos[i] = s.facts
		if r.block(s.problems...); len(r.Problems) > 0 {
			return nil
		}
		if err := s.clean(w); err != nil {
			return err
		}
		r.Repos[i].Cleaned = true
	}
	if w.Archive != nil {
		if err := w.archive(o, r); err != nil {
			return err
		}
	}
	if w.Delegated {
		if err := w.forget(); err != nil {
			return err
		}
	}
	return os.Remove(w.journal)
}

// block adds the problems that the report does not have yet.
func (r *Report) block(problems ...gate.Problem) {
	for _, p := range problems {
		if !slices.ContainsFunc(r.Problems, func(old gate.Problem) bool { return old.Error() == p.Error() }) {
			r.Problems = append(r.Problems, p)
		}
	}
}

func problem(code gate.Code, summary, label, command string) gate.Problem {
	return gate.Problem{Code: code, Summary: summary, Fixes: []gate.Fix{{Label: label, Command: command}}}
}

// exists is also true for what cannot be looked at, which must not pass for gone.
func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, os.ErrNotExist)
}

func open(top string) (*project.Project, error) {
	place, ok := project.Find(top)
	if !ok || place.Top != top || place.Private {
		return nil, Error(top + " is not the top of a git work tree")
	}
	return place.Open()
}
