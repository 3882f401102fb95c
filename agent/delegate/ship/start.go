package ship

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

// An Order is a change to ship.
type Order struct {
	Project *project.Project
	Plan    *plan.Plan
	// Base names the commit to start from in the project's own repository; "" is HEAD.
	Base string
	// Budget, if not 0, replaces the run's, and that the default.
	Budget, DefaultBudget int64
}

// Store returns the store of the order's run.
func (o Order) Store() Store { return StoreOf(o.Project.StateDir(), o.Plan.Name) }

// Prepare returns the run that the order starts or resumes. It changes nothing.
// A resumed run takes the plan's present text for each unfinished task, and tries
// the failed ones again.
func (o Order) Prepare() (*Run, error) {
	run, err := o.Store().Load()
	if errors.Is(err, ErrNoRun) {
		run, err = &Run{Version: Version, Name: o.Plan.Name, Plan: o.Plan.File, Started: time.Now().UTC()}, nil
	}
	if err != nil {
		return nil, err
	}
	if own := run.repo(o.Project.Top); own != nil && o.Base != "" {
		if base, err := o.Project.Gate.Commit(o.Base); err != nil || base != own.Base {
			return nil, cmp.Or[error](err, Error(run.Name+" has started from "+own.Base.Short()+", and --base cannot change that"))
		}
	}
	o.Store().applyAnswers(run)
	before := run.Tasks
	run.Status, run.Problem, run.Preamble, run.Budget, run.Tasks = Running, nil, o.Plan.Preamble, cmp.Or(o.Budget, run.Budget, o.DefaultBudget), nil
	for _, planned := range o.Plan.Tasks {
		t := &Task{State: Pending}
		if i := slices.IndexFunc(before, func(t *Task) bool { return t.ID == planned.ID }); i >= 0 {
			t = before[i]
			before = slices.Delete(before, i, i+1)
		}
		if err := o.update(run, t, planned); err != nil {
			return nil, err
		}
		run.Tasks = append(run.Tasks, t)
	}
	for _, t := range before {
		if t.resumeUnplanned() {
			run.Tasks = append(run.Tasks, t)
		}
	}
	for _, repo := range run.Repos {
		repo.Rounds = 0
	}
	if len(run.Repos) == 0 {
		return nil, Error("every task of " + run.Name + " is ticked or optional; to close it: rein done " + run.Name)
	}
	return run, nil
}

func (o Order) update(run *Run, t *Task, planned plan.Task) error {
	// A stored title may start with the star of an optional task.
	if t.State == Done && strings.TrimPrefix(t.Title, "* ") != planned.Title && t.Commit != "" {
		return Error(fmt.Sprintf("an earlier run named %s finished another %s, %q; give this plan another title, or close that run: rein done %[1]s", run.Name, t.ID, t.Title))
	}
	t.resume(planned)
	if t.State == Done || t.Dir != "" || (t.State == Skipped && t.Optional) {
		return nil
	}
	top, err := plan.RepoDir(o.Project.Top, planned.Repo)
	if err != nil {
		return Error(t.ID + ": " + err.Error())
	}
	if t.Top = top; run.repo(top) != nil {
		return nil
	}
	repo, err := o.newRepo(top)
	if err != nil {
		return err
	}
	// Another worktree of the same repository shares its branch.
	if i := slices.IndexFunc(run.Repos, func(r *Repo) bool { return r.Dir == repo.Dir }); i >= 0 {
		t.Top = run.Repos[i].Top
		return nil
	}
	if repo.Base == "" {
		return Error(fmt.Sprintf("%s has a branch %s already; rename or delete it, or give the change another name", top, repo.Branch))
	}
	run.Repos = append(run.Repos, repo)
	return nil
}

// newRepo leaves Base empty if the branch is taken.
func (o Order) newRepo(top string) (*Repo, error) {
	p, err := open(top)
	if err != nil {
		return nil, err
	}
	defer p.Close()
	from := "HEAD"
	if top == o.Project.Top {
		from = cmp.Or(o.Base, from)
	}
	base, err := p.Gate.Commit(from)
	if err != nil {
		return nil, err
	}
	if rules, err := p.Gate.RulesAt(base); rules == nil || p.Private {
		return nil, cmp.Or(err, fmt.Errorf("%s: %w", top, gate.ErrNoPolicy))
	}
	work, err := p.WorkDir()
	if err != nil {
		return nil, err
	}
	// Some tools take a project's name from its folder.
	name := filepath.Base(work)
	repo := &Repo{Top: top, Branch: "ship/" + o.Plan.Name, Dir: filepath.Join(work, o.Plan.Name, name[:strings.LastIndexByte(name, '-')]), Base: base}
	if from == "HEAD" && p.Branch() != "HEAD" {
		repo.From = p.Branch()
	}
	if taken, err := p.Repo.Resolve("refs/heads/" + repo.Branch); taken != "" || err != nil {
		repo.Base = ""
		return repo, err
	}
	return repo, nil
}

func open(dir string) (*project.Project, error) {
	place, ok := project.Find(dir)
	if !ok || place.Top != dir {
		return nil, Error(dir + " is not a git work tree")
	}
	return place.Open()
}

func (r *Run) repo(top string) *Repo {
	if i := slices.IndexFunc(r.Repos, func(repo *Repo) bool { return repo.Top == top }); i >= 0 {
		return r.Repos[i]
	}
	return nil
}

// QuickPlan returns a plan of one task, under a name that no run or branch has.
func QuickPlan(p *project.Project, sentence string, verify, config []string) *plan.Plan {
	title := text.Cut(strings.Join(strings.Fields(sentence), " "), 72)
	name := plan.Slug(title)
	for n := 2; isTaken(p.Repo, name); n++ {
		name = fmt.Sprint(plan.Slug(title), "-", n)
	}
	return &plan.Plan{Name: name, Title: title, Tasks: []plan.Task{{ID: "T1", Title: title, Line: 1, Text: sentence, Verification: verify, GateConfig: config}}}
}

func isTaken(repo *git.Repo, name string) bool {
	branch, _ := repo.Resolve("refs/heads/ship/" + name)
	return branch != "" || slices.Contains(Names(repo.StateDir()), name)
}

// AsPlan returns the plan of a quick run, which has no file.
func (r *Run) AsPlan() *plan.Plan {
	p := &plan.Plan{Name: r.Name, Preamble: r.Preamble}
	for _, t := range r.Tasks {
		if t.Line > 0 {
			p.Tasks = append(p.Tasks, t.Task)
		}
	}
	return p
}

// Waves groups the unfinished tasks by how early they can start.
func (r *Run) Waves() (waves [][]*Task) {
	placed := map[string]bool{}
	for _, t := range r.Tasks {
		placed[t.ID] = t.State == Done || t.State == Skipped
	}
	for {
		wave := slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool {
			return placed[t.ID] || slices.ContainsFunc(t.DependsOn, func(id string) bool { return !placed[id] })
		})
		if len(wave) == 0 {
			return waves
		}
		for _, t := range wave {
			placed[t.ID] = true
		}
		waves = append(waves, wave)
	}
}
