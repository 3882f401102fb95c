package status

import (
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"rein/agent/delegate/ship"
	"rein/agent/undo"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/identity"
)

// A Worktree is how the work stands in one checkout of the repository.
type Worktree struct {
	Dir     string `json:"dir"`
	On      string `json:"on,omitempty"` // the branch, unless it is detached
	Head    git.ID `json:"head,omitempty"`
	Current bool   `json:"current,omitempty"`
	Locked  bool   `json:"locked,omitempty"`
	Missing bool   `json:"missing,omitempty"` // its folder is gone
	// Fault says why it cannot be read.
	Fault string `json:"fault,omitempty"`
	// Delegated is set for a worktree of rein ship's. The run says how that stands, so it is not judged.
	Delegated *Delegation `json:"delegated,omitempty"`
	project.Standing
	Landed *Landing      `json:"landed,omitempty"`
	Task   string        `json:"dod,omitempty"`
	Undo   undo.Standing `json:"undo,omitzero"`
	// Next works from the folder in which the report was asked for.
	Next string `json:"next,omitempty"`
}

// A Delegation is what a worktree is to a run: a task's, the branch's, or with no Run a spare one.
type Delegation struct {
	Run   string     `json:"run,omitempty"`
	Task  string     `json:"task,omitempty"`
	State ship.State `json:"state,omitempty"`
}

// Worktrees returns every checkout of the repository, the main one first. own is the project's
// whole report. A worktree that cannot be read says so, and costs the others nothing.
func Worktrees(p *project.Project, own Report, settings identity.Undo) ([]Worktree, error) {
	listed, err := p.Repo.Worktrees()
	if err != nil {
		return nil, err
	}
	listed = slices.DeleteFunc(listed, func(w git.Worktree) bool { return w.Bare })
	runs := ship.Summaries(p.Repo.StateDir())
	all := make([]Worktree, len(listed))
	var readers sync.WaitGroup
	turns := make(chan struct{}, runtime.NumCPU())
	for i, entry := range listed {
		w := &all[i]
		*w = Worktree{Dir: folderOf(p, entry), On: entry.Branch, Head: entry.Head, Locked: entry.Locked}
		w.Current = p.Top != "" && disk.Resolve(w.Dir) == disk.Resolve(p.Top)
		switch {
		case w.takeRun(runs):
		case !disk.Exists(w.Dir):
			w.markMissing()
		case w.Current:
			w.take(p, own)
		default:
			turns <- struct{}{}
			readers.Go(func() {
				defer func() { <-turns }()
				w.visit(settings)
			})
		}
	}
	readers.Wait()
	return all, nil
}

// folderOf knows that git lists a main worktree by its git folder where that lies elsewhere, as a submodule's does.
func folderOf(p *project.Project, w git.Worktree) string {
	if w.Main && p.Top != "" && p.GitDir == p.CommonDir() {
		return p.Top
	}
	return w.Dir
}

// takeRun reports whether the worktree belongs to a run.
func (w *Worktree) takeRun(runs []ship.Summary) bool {
	for _, run := range runs {
		if task, ok := run.Worktrees[w.Dir]; ok {
			w.Delegated, w.Next, w.Missing = &Delegation{Run: run.Name}, run.Next, !disk.Exists(w.Dir)
			if task != nil {
				w.Delegated.Task, w.Delegated.State = task.ID, task.State
			}
			return true
		}
	}
	return false
}

// markMissing offers no command for a locked worktree, which may be on a disk that is not mounted.
func (w *Worktree) markMissing() {
	w.Missing = true
	if !w.Locked {
		w.Next = "git worktree remove " + text.Shell(w.Dir)
	}
}

// visit reads a worktree other than the current one.
func (w *Worktree) visit(settings identity.Undo) {
	place, ok := project.Find(w.Dir)
	switch {
	case !ok || place.Top != w.Dir || !disk.Exists(filepath.Join(place.GitDir, "HEAD")):
		w.Fault, w.Next = "its link to the repository is broken", "git worktree repair"
		return
	case place.Is(project.Workshop):
		w.Delegated = &Delegation{}
		return
	}
	if err := w.read(place, settings); err != nil {
		w.Fault = err.Error()
		if _, isGit := errors.AsType[*git.Error](err); isGit {
			w.Next = w.inside("git status")
		}
	}
}

func (w *Worktree) read(place project.Place, settings identity.Undo) error {
	if tree, err := undo.At(w.Dir, settings); err == nil {
		w.Undo = tree.Standing()
	}
	p, err := place.Open()
	if err != nil {
		return err
	}
	defer p.Close()
	r, err := readWorktree(p)
	if err != nil {
		return err
	}
	r.Undo = w.Undo
	w.take(p, r)
	return nil
}

// take leaves out the queue and the runs, which are the whole repository's.
func (w *Worktree) take(p *project.Project, r Report) {
	r.Queue, r.Delegated, w.Landed = nil, nil, r.Landed
	w.Standing, w.Task, w.Undo, w.Next = r.Standing, r.Task, r.Undo, w.inside(nextCommand(p, r))
}

// inside returns a command that runs in the worktree.
func (w *Worktree) inside(command string) string {
	if command == "" || w.Current {
		return command
	}
	return "cd " + text.Shell(w.Dir) + " && " + command
}
