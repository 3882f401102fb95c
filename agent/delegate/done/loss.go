package done

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
	"rein/internal/state"
	"rein/project"
)

// losses lists what removing a worktree would destroy.
func (s *site) losses(p *project.Project) (uncommitted, ignored []string, err error) {
	status, err := p.Repo.StartStatus()()
	if err != nil {
		return nil, nil, err
	}
	uncommitted = status.Unmerged
	for _, c := range slices.Concat(status.Staged, status.Unstaged) {
		uncommitted = append(uncommitted, c.Path)
	}
	unwatched, err := p.Repo.Unwatched()
	if err != nil {
		return nil, nil, err
	}
	for _, file := range unwatched {
		if exists(filepath.Join(p.Top, file)) && !p.HasCopy(s.home, file) {
			uncommitted = append(uncommitted, file)
		}
	}
	// Git does not look into a submodule's folder, which may hold loose files or a whole repository.
	submodules, err := p.Repo.Gitlinks()
	if err != nil {
		return nil, nil, err
	}
	for _, dir := range submodules {
		if entries, _ := os.ReadDir(filepath.Join(p.Top, dir)); len(entries) > 0 {
			uncommitted = append(uncommitted, dir+"/")
		}
	}
	left, err := p.Leftovers(s.rules, s.home)
	if err != nil {
		return nil, nil, err
	}
	isRescued := func(file string) bool {
		return disk.Holds(project.SessionsDir, file) && !exists(filepath.Join(s.home, file))
	}
	uncommitted = append(uncommitted, left.Work...)
	slices.Sort(uncommitted)
	return slices.Compact(uncommitted), slices.DeleteFunc(left.Ignored, isRescued), nil
}

// rescue records a worktree's trail, and copies its sessions to the main checkout.
func (s *site) rescue(dir string) error {
	p, err := open(dir)
	if err != nil {
		return err
	}
	defer p.Close()
	t := p.Trail(s.rules)
	if err := t.Flush(); err != nil {
		return err
	}
	names, err := t.Files.List("dod", ".md")
	if err != nil {
		return err
	}
	for _, name := range names {
		task, err := t.Tasks.Load(name)
		if err == nil {
			err = t.RecordTask(task, s.part.Branch, "")
		}
		if err != nil {
			return err
		}
	}
	if !exists(filepath.Join(dir, project.SessionsDir)) {
		return nil
	}
	return filepath.WalkDir(filepath.Join(dir, project.SessionsDir), func(from string, d fs.DirEntry, err error) error {
		to := filepath.Join(s.home, strings.TrimPrefix(from, dir))
		if err != nil || !d.Type().IsRegular() || exists(to) {
			return err
		}
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return state.Write(to, data, 0o600)
	})
}
