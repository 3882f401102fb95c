package ship

import (
	"fmt"
	"slices"

	"rein/gate"
	"rein/internal/disk"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

// FindRun returns the run with that name or plan or, for "", the one that is most in play.
func FindRun(p *project.Project, here, name string) (Store, *Run, error) {
	names := Names(p.Repo.StateDir())
	if name != "" && !slices.Contains(names, name) {
		if file, err := plan.Find(p.Repo.WorkTree, here, name); err == nil {
			if found, err := plan.Read(file); err == nil {
				name = NameOf(p.Repo.StateDir(), found)
			}
		}
	}
	if name == "" && len(names) > 1 {
		live := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !StoreOf(p.Repo.StateDir(), n).IsLive() })
		if len(live) != 1 {
			return Store{}, nil, Error("name one of the changes: " + text.Some(names, 10))
		}
		names = live
	}
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	if name == "" {
		return Store{}, nil, Error("no change has been shipped here; see: rein ship --help")
	}
	if !slices.Contains(names, name) {
		return Store{}, nil, Error("no change named " + name + " has been shipped here; see: rein ship --help")
	}
	store := StoreOf(p.Repo.StateDir(), name)
	run, err := store.Look()
	return store, run, err
}

// FindPlan returns the plan to ship: that of the run with this name, or else the one with this
// name or file. It refuses a plan that has a blocking fault.
func FindPlan(p *project.Project, here, name string) (*plan.Plan, error) {
	if run, err := StoreOf(p.Repo.StateDir(), name).Load(); err == nil && run.Plan == "" {
		return run.AsPlan(), nil
	} else if err == nil && disk.Exists(run.Plan) {
		name = run.Plan
	}
	file, err := plan.Find(p.Repo.WorkTree, here, name)
	if err != nil {
		return nil, err
	}
	found, err := plan.Read(file)
	if err != nil {
		return nil, err
	}
	problem := gate.Problem{Code: "plan-invalid", Summary: "the plan has faults that block it"}
	problem.Offer("see them all", "rein plan-check "+text.Shell(file))
	for _, f := range found.Check(p.Repo.WorkTree) {
		if f.Blocking && len(problem.Details) < 10 {
			problem.Add(fmt.Sprint("line ", f.Line), f.Message)
		}
	}
	if len(problem.Details) > 0 {
		return nil, &gate.Refusal{Outcome: "not shipped", Problem: problem}
	}
	found.Name = NameOf(p.Repo.StateDir(), found)
	return found, nil
}

// NameOf returns the name of a plan's run. That is the plan's own, unless this very file
// has a run under its title.
func NameOf(stateDir string, p *plan.Plan) string {
	byTitle := plan.Slug(p.Title)
	if byTitle == p.Name || slices.Contains(Names(stateDir), p.Name) {
		return p.Name
	}
	if run, err := StoreOf(stateDir, byTitle).Load(); err == nil && disk.Resolve(run.Plan) == disk.Resolve(p.File) {
		return byTitle
	}
	return p.Name
}
