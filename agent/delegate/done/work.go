package done

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"rein/agent/delegate/ship"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/project"
	"rein/trail/plan"
)

// Work is what there is to close. It says where to look, and proves nothing.
type Work struct {
	Name      string   `json:"name"`
	Asked     string   `json:"asked"` // the name that the user gave
	Delegated bool     `json:"delegated"`
	Parts     []*Part  `json:"parts"`
	Archive   *Archive `json:"archive,omitempty"`

	stateDir, journal string
	resumed           bool // an earlier call had begun to remove things
	run               *ship.Run
	live              bool
}

// A Part is the work in one repository.
type Part struct {
	Top string `json:"top"`
	// Branch is "" for work that was done on the branch that Top has checked out.
	Branch string `json:"branch,omitempty"`
	Target string `json:"target,omitempty"`
	// From is the branch that the work started from. If protected, it is the target.
	From string   `json:"from,omitempty"`
	Base git.ID   `json:"base,omitempty"`
	Tip  git.ID   `json:"tip,omitempty"`  // stands in for a branch that is gone
	Dirs []string `json:"dirs,omitempty"` // worktrees, beside those that are on the branch
}

// Find returns the work that a name stands for, seen from dir: a run, or else a
// plan, a branch or both.
func Find(p *project.Project, dir, name string) (*Work, error) {
	if p.Top == "" || p.Private {
		return nil, git.ErrNoWorkTree
	}
	state := p.Repo.StateDir()
	if w, err := unfinished(state, name); w != nil || err != nil {
		return w, err
	}
	w := &Work{Name: name, Asked: name, stateDir: state}
	if slices.Contains(ship.Names(state), name) {
		return w, w.fromRun()
	}
	branch, err := branchAmong(p.Repo, name)
	if err != nil {
		return nil, err
	}
	found, err := findPlan(p.Top, dir, name)
	if _, none := errors.AsType[plan.Error](err); none && branch != "" {
		w.Parts = []*Part{{Top: p.Top, Branch: branch}}
		return w, nil
	} else if none {
		return nil, Error(fmt.Sprintf("there is no run or local branch %q, and %v", name, err))
	} else if err != nil {
		return nil, err
	}
	found.Name = ship.NameOf(state, found)
	if begun, err := unfinished(state, found.Name); begun != nil || err != nil {
		return begun, err
	}
	if w.Name = found.Name; slices.Contains(ship.Names(state), w.Name) {
		if run, err := w.store().Load(); err != nil || disk.Resolve(run.Plan) == disk.Resolve(found.File) {
			return w, w.fromRun()
		}
	}
	return w, w.fromPlan(p.Top, found)
}

func findPlan(top, dir, name string) (*plan.Plan, error) {
	file, err := plan.Find(top, dir, name)
	if err != nil {
		return nil, err
	}
	found, err := plan.Read(file)
	switch {
	case err != nil:
		return nil, err
	case len(found.Tasks) == 0:
		return nil, plan.Error(file + " has no tasks")
	case filepath.Base(filepath.Dir(archiveOf(found.File).From)) == archiveFolder:
		return nil, plan.Error(file + " is archived already")
	}
	return found, nil
}

// branchAmong returns the first of the names that a local branch has, or "".
func branchAmong(repo *git.Repo, names ...string) (string, error) {
	refs, err := repo.Refs(heads)
	for _, name := range names {
		if slices.ContainsFunc(refs, func(r git.Ref) bool { return r.Name == heads+name }) {
			return name, err
		}
	}
	return "", err
}

func (w *Work) fromPlan(top string, found *plan.Plan) error {
	w.Archive = archiveOf(found.File)
	if place, ok := project.Find(w.Archive.From); ok {
		top = place.Top
	}
	for _, task := range found.Tasks {
		dir, err := plan.RepoDir(top, task.Repo)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(w.Parts, func(p *Part) bool { return p.Top == dir }) {
			continue
		}
		p, err := open(dir)
		if err != nil {
			return err
		}
		branch, err := branchAmong(p.Repo, w.Asked, w.Name)
		if p.Close(); err != nil {
			return err
		}
		w.Parts = append(w.Parts, &Part{Top: dir, Branch: branch})
	}
	return nil
}
