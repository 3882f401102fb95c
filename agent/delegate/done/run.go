package done

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"rein/agent/delegate/ship"
	"rein/gate"
	"rein/internal/disk"
	"rein/internal/text"
	"rein/trail/plan"
)

func (w *Work) store() ship.Store { return ship.StoreOf(w.stateDir, w.Name) }

func (w *Work) fromRun() error {
	run, err := w.store().Load()
	if err == nil {
		w.Delegated = true
		w.take(run)
	}
	return err
}

// isBranchWorktree reports whether the run made the folder for one of its branches.
func (w *Work) isBranchWorktree(dir string) bool {
	return w.run != nil && slices.ContainsFunc(w.run.Repos, func(repo *ship.Repo) bool { return disk.Resolve(repo.Dir) == dir })
}

// take makes the work that of the run, as it stands now.
func (w *Work) take(run *ship.Run) {
	w.run, w.Parts = run, nil
	for _, repo := range run.Repos {
		part := &Part{Top: disk.Resolve(repo.Top), Branch: repo.Branch, From: repo.From, Base: repo.Base, Tip: repo.Reviewed, Dirs: []string{disk.Resolve(repo.Dir)}}
		for _, task := range run.Tasks {
			if task.Top == repo.Top && task.Dir != "" {
				part.Dirs = append(part.Dirs, disk.Resolve(task.Dir))
			}
		}
		// A run that was stopped may have left worktrees that no task has.
		spare, _ := os.ReadDir(repo.Workshops())
		for _, e := range spare {
			part.Dirs = append(part.Dirs, disk.Resolve(filepath.Join(repo.Workshops(), e.Name(), filepath.Base(repo.Dir))))
		}
		slices.Sort(part.Dirs)
		part.Dirs = slices.Compact(part.Dirs)
		w.Parts = append(w.Parts, part)
	}
	if w.Archive == nil && run.Plan != "" && exists(run.Plan) {
		w.Archive = archiveOf(run.Plan)
	}
}

// forget removes the run's state, and those of its folders that are empty.
func (w *Work) forget() error {
	if w.run != nil {
		for _, repo := range w.run.Repos {
			entries, _ := os.ReadDir(repo.Workshops())
			for _, e := range entries {
				_ = syscall.Rmdir(filepath.Join(repo.Workshops(), e.Name()))
			}
			_ = syscall.Rmdir(repo.Workshops())
			_ = syscall.Rmdir(filepath.Dir(repo.Dir))
		}
	}
	return w.store().Forget()
}

// giveUp forgets a run whose branches and worktrees the user has removed.
func (w *Work) giveUp(dryRun bool) (bool, error) {
	if w.run == nil || w.live || w.resumed {
		return false, nil
	}
	var drops []func() error
	for _, part := range w.Parts {
		if slices.ContainsFunc(part.Dirs, exists) {
			return false, nil
		}
		if !exists(part.Top) {
			continue
		}
		p, err := open(part.Top)
		if err != nil {
			return false, err
		}
		defer p.Close()
		if branch, err := branchAmong(p.Repo, part.Branch); branch != "" || err != nil {
			return false, err
		}
		listed, err := p.Repo.Worktrees()
		if err != nil {
			return false, err
		}
		for _, tree := range listed {
			if slices.Contains(part.Dirs, disk.Resolve(tree.Dir)) && !tree.Locked {
				drops = append(drops, func() error { return p.Repo.DropWorktree(tree.Dir) })
			}
		}
	}
	if dryRun {
		return true, nil
	}
	for _, drop := range drops {
		if err := drop(); err != nil {
			return false, err
		}
	}
	return true, w.forget()
}

// examineTasks blocks on a live run and on open tasks, which leave every
// repository unfinished.
func (w *Work) examineTasks(r *Report) error {
	var tasks []plan.Task
	if w.Archive != nil {
		found, err := plan.Read(w.Archive.current())
		if err != nil {
			return err
		}
		tasks = found.Tasks
	}
	var p gate.Problem
	switch pending, name := openTasks(tasks, w.run), text.Shell(w.Name); {
	case w.live:
		p = problem(RunLive, "the run is still at work", "wait for it", "rein watch "+name)
	case len(pending) == 0:
		return nil
	case w.run != nil:
		p = problem(TasksOpen, "tasks are open: "+text.Some(pending, 10), "go on with them", "rein ship "+name)
		p.Details = []gate.Detail{{Label: "to give the run up", Text: "run git worktree remove --force on each worktree above, git branch -D on the branch, and this again"}}
	default:
		p = problem(TasksOpen, "tasks are open: "+text.Some(pending, 10), "take the next", "rein next "+text.Shell(w.Archive.current()))
	}
	r.block(p)
	for i := range r.Repos {
		r.Repos[i].Finished = false
	}
	return nil
}

// openTasks lists what neither the plan nor the run has dealt with.
func openTasks(planned []plan.Task, run *ship.Run) (ids []string) {
	settled := map[string]bool{}
	for _, t := range planned {
		ids, settled[t.ID] = append(ids, t.ID), !t.Required()
	}
	if run != nil {
		for _, t := range run.Tasks {
			done, known := settled[t.ID]
			if settled[t.ID] = done || t.State == ship.Done || t.State == ship.Skipped; !known {
				ids = append(ids, t.ID)
			}
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return settled[id] })
}

// ticked returns a plan's content with the run's finished tasks ticked.
func (w *Work) ticked(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err != nil || w.run == nil {
		return data, err
	}
	found, err := plan.Parse(file, data)
	if err != nil {
		return nil, err
	}
	for _, t := range found.Tasks {
		if ran := w.run.Task(t.ID); !t.Done && ran != nil && ran.State == ship.Done {
			if data, err = plan.Tick(data, t.ID); err != nil {
				return nil, err
			}
		}
	}
	return data, nil
}
