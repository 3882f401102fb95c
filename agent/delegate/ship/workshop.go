package ship

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"rein/internal/generated"
	"rein/internal/git"
	"rein/project"
)

// Workshops is the folder of the tasks' worktrees. Checking a tree out costs more than all
// else, so a finished task's goes to the next.
func (r *Repo) Workshops() string { return r.Dir + ".tasks" }

// workshop opens a task's worktree, readying one at the branch's tip if it has none.
func (s *Shipper) workshop(t *Task) (*project.Project, error) {
	if p, err := open(t.Dir); t.Base != "" && err == nil {
		// No other process can be using it now.
		return p, os.RemoveAll(filepath.Join(p.GitDir, "index.lock"))
	}
	y := s.yards[t.Top]
	tip, err := y.tip()
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	spare := t.Dir == "" && len(y.spare) > 0
	if spare {
		t.Dir, y.spare = y.spare[0], y.spare[1:]
	}
	for n := 1; t.Dir == ""; n++ {
		if dir := filepath.Join(y.Workshops(), fmt.Sprint(n), filepath.Base(y.Dir)); !s.Run.uses(dir) && !slices.Contains(y.spare, dir) {
			t.Dir = dir
		}
	}
	t.Base = ""
	s.mu.Unlock()
	var p *project.Project
	if spare {
		p, err = s.reuse(y, t.Dir, tip)
	}
	if !spare || err != nil {
		if p, err = s.addWorkTree(y, t.Dir, string(tip)); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(p.Set(project.Workshop, true), s.change(func() { t.Base, t.Head, t.Conflicts = tip, tip, nil })); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (r *Run) uses(dir string) bool {
	return slices.ContainsFunc(r.Tasks, func(t *Task) bool { return t.Dir == dir })
}

func (s *Shipper) reuse(y *yard, dir string, tip git.ID) (*project.Project, error) {
	if err := s.vacate(y, dir, spareLabel); err != nil {
		return nil, err
	}
	p, err := open(dir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.Repo.Detach(tip), p.Repo.Fill(tip), sweep(p)); err != nil || p.IsMerging() {
		p.Close()
		return nil, errors.Join(err, errors.New("it cannot be used again"))
	}
	return p, nil
}

// release readies a finished task's worktree for another: what the task's result holds
// may go, and the rest is set aside.
func (s *Shipper) release(y *yard, t *Task) error {
	if p, err := open(t.Dir); err == nil {
		defer p.Close()
		if err := p.Repo.Detach(t.Result); err != nil {
			return err
		}
	}
	return s.vacate(y, t.Dir, t.ID)
}

// sweep removes what tools have made in a vacated worktree, but for what they cache.
func sweep(p *project.Project) error {
	return p.Repo.Clean(append([]string{"/.rein/", "/" + huskyHooks}, generated.Excludes()...))
}

// clear removes the worktrees that no task has.
func (s *Shipper) clear(y *yard) (err error) {
	y.spare = nil
	entries, _ := os.ReadDir(y.Workshops())
	for _, e := range entries {
		dir := filepath.Join(y.Workshops(), e.Name(), filepath.Base(y.Dir))
		if s.Run.uses(dir) {
			continue
		}
		if err := s.vacate(y, dir, spareLabel); err != nil {
			return err
		}
		y.park(dir)
		err = errors.Join(err, y.owner.Repo.RemoveWorkTree(dir))
		_ = syscall.Rmdir(filepath.Dir(dir)) // stays if it holds anything else
	}
	_ = os.Remove(y.Workshops())
	return err
}
