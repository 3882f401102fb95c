package ship

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/project"
	"rein/internal/text"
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
		p, err = reuse(t.Dir, tip)
	}
	if !spare || err != nil {
		if p, err = y.addWorkTree(t.Dir, string(tip)); err != nil {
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

func reuse(dir string, tip git.ID) (*project.Project, error) {
	p, err := open(dir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(p.Repo.Detach(tip), p.Repo.Fill(tip), sweep(p, "-x", "--exclude=/.rein/", "--exclude=/"+huskyHooks)); err != nil || p.IsMerging() {
		p.Close()
		return nil, errors.Join(err, errors.New("it cannot be used again"))
	}
	return p, nil
}

// ignored lists what a worker has made that git ignores, but for what tools make again.
func ignored(p *project.Project) (paths []string) {
	made := gate.NewPaths(append(slices.Clone(git.Caches), "/.rein/", "/"+huskyHooks+"/", "dist/", "build/", "target/", "out/", "coverage/", ".cache/", ".next/", "*.pyc", "*.log", "*.tsbuildinfo", ".coverage")...)
	out, _ := p.Repo.Command("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory").Output()
	for path := range strings.SplitSeq(string(out), "\x00") {
		if path != "" && !made.Match(path) && (!strings.HasSuffix(path, "/") || !made.Match(path+"x")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// keepIgnored moves a finished task's ignored files out of the next task's way.
func (s *Shipper) keepIgnored(y *yard, t *Task) (err error) {
	id, dir, paths := t.ID, t.Dir, t.Ignored
	kept := filepath.Join(y.Dir+".ignored", id)
	for _, path := range paths {
		to := filepath.Join(kept, path)
		if _, gone := os.Lstat(filepath.Join(dir, path)); gone == nil {
			err = errors.Join(err, os.RemoveAll(to), os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(filepath.Join(dir, path), to))
		}
	}
	if len(paths) > 0 {
		s.tell("%s made files that git ignores (%s); they are kept in %s", id, text.Some(paths, 3), kept)
	}
	return err
}

// sweep removes a worktree's untracked files, but for what tools cache.
func sweep(p *project.Project, options ...string) error {
	for _, cache := range git.Caches {
		options = append(options, "--exclude="+cache)
	}
	return p.Repo.Command(append([]string{"clean", "-ffdq"}, options...)...).Run()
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
		if p, err := open(dir); err == nil {
			_ = p.Trail(y.rules).Flush()
			p.Close()
		}
		err = errors.Join(err, y.owner.Repo.RemoveWorkTree(dir), os.RemoveAll(filepath.Dir(dir)))
	}
	_ = os.Remove(y.Workshops())
	return err
}
