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
	var used spare
	if t.Dir == "" && len(y.spare) > 0 {
		used, y.spare = y.spare[0], y.spare[1:]
		t.Dir = used.dir
	}
	for n := 1; t.Dir == ""; n++ {
		if dir := filepath.Join(y.Workshops(), fmt.Sprint(n), filepath.Base(y.Dir)); !s.Run.uses(dir) && y.spareAt(dir) == nil {
			t.Dir = dir
		}
	}
	t.Base = ""
	s.mu.Unlock()
	var p *project.Project
	if used.dir != "" {
		p, err = s.reuse(y, used, tip)
	}
	if used.dir == "" || err != nil {
		if p, err = s.addWorkshop(y, t.Dir, tip); err != nil {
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

// A spare is the worktree of a finished task. It is vacated when another task takes it, or when it is removed.
type spare struct{ dir, task string }

func (y *yard) spareAt(dir string) *spare {
	if i := slices.IndexFunc(y.spare, func(s spare) bool { return s.dir == dir }); i >= 0 {
		return &y.spare[i]
	}
	return nil
}

func (s *Shipper) addWorkshop(y *yard, dir string, tip git.ID) (*project.Project, error) {
	p, err := s.addWorkTree(y, dir, string(tip))
	if err != nil {
		return nil, err
	}
	if err := y.furnish(p); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (s *Shipper) reuse(y *yard, used spare, tip git.ID) (*project.Project, error) {
	if err := s.vacate(y, used.dir, used.task); err != nil {
		return nil, err
	}
	p, err := open(used.dir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.Repo.Detach(tip), p.Repo.Fill(tip), sweep(p)); err != nil || p.IsMerging() {
		p.Close()
		return nil, errors.Join(err, errors.New("it cannot be used again"))
	}
	return p, nil
}

// release points a finished task's worktree at its result, so that what the result holds is not set aside.
func (y *yard) release(t *Task) error {
	p, err := open(t.Dir)
	if err != nil {
		return nil //nolint:nilerr // all its files will be set aside
	}
	defer p.Close()
	_ = p.Trail(y.rules).Flush()
	return p.Repo.Detach(t.Result)
}

// sweep removes what tools have made in a vacated worktree, but for what they cache.
func sweep(p *project.Project) error {
	return p.Repo.Clean(append([]string{"/.rein/", "/" + huskyHooks}, generated.Excludes()...))
}

// clear removes the worktrees that no task has.
func (s *Shipper) clear(y *yard) (err error) {
	defer func() { y.spare = nil }()
	entries, _ := os.ReadDir(y.Workshops())
	for _, e := range entries {
		dir := filepath.Join(y.Workshops(), e.Name(), filepath.Base(y.Dir))
		if s.Run.uses(dir) {
			continue
		}
		label := spareLabel
		if used := y.spareAt(dir); used != nil {
			label = used.task
		}
		if err := s.vacate(y, dir, label); err != nil {
			return err
		}
		Park(dir, project.ParkedTask)
		err = errors.Join(err, y.owner.Repo.RemoveWorkTree(dir))
		_ = syscall.Rmdir(filepath.Dir(dir)) // stays if it holds anything else
	}
	_ = os.Remove(y.Workshops())
	return err
}
