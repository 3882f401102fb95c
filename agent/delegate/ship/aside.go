package ship

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/gate/checks"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/trail/plan"
)

// A person may write in any worktree of a run, and rein cannot tell their files from a
// worker's or a check's. So it deletes only what git holds or a tool makes again, and
// sets the rest aside.

// The labels of what is set aside from a worktree that is no task's.
const branchLabel, spareLabel = "branch", "worktree"

// fill makes a worktree hold a tree. A file may be lost only in a version that one of the stored trees has.
func (s *Shipper) fill(y *yard, p *project.Project, label string, tree git.ID, stored ...git.ID) error {
	status, err := mergedStatus(p)
	if err != nil {
		return err
	}
	return s.fillFrom(y, p, status, label, tree, stored...)
}

// fillFrom is fill for a caller that has just asked for the worktree's status.
func (s *Shipper) fillFrom(y *yard, p *project.Project, status git.Status, label string, tree git.ID, stored ...git.ID) error {
	if tree == status.Head && len(status.Staged)+len(status.Unstaged)+len(status.Untracked) == 0 {
		return nil
	}
	paths, err := y.unstored(p, status, tree, stored...)
	if err == nil {
		err = s.setAside(y, p.Top, label, paths)
	}
	if err != nil {
		return err
	}
	return p.Repo.Fill(tree)
}

// unstored lists the files that are in the way of a tree, and in none of the stored ones.
func (y *yard) unstored(p *project.Project, status git.Status, tree git.ID, stored ...git.ID) (paths []string, err error) {
	now, _, err := checks.WorkTree(p.Repo, status)
	if err != nil {
		return nil, err
	}
	if tree, err = p.Repo.TreeOf(tree); err != nil {
		return nil, err
	}
	changes, err := p.Repo.Diff(now, tree)
	for _, c := range changes {
		isStored := func(commit git.ID) bool {
			root, _ := p.Repo.TreeOf(commit)
			v, _ := p.Repo.VersionAt(root, c.Path)
			return v == c.Old
		}
		switch {
		case c.Old == "":
			// The snapshot leaves out what git ignores.
			if c.New.IsBlob() && disk.Exists(filepath.Join(p.Top, c.Path)) {
				paths = append(paths, c.Path)
			}
		case !c.Old.IsBlob() && c.New != "": // a submodule, which stays as it is
		case c.Path == y.planPath && y.isOnlyTicked(p, c):
		case !slices.ContainsFunc(stored, isStored):
			paths = append(paths, c.Path)
		}
	}
	return paths, err
}

func (y *yard) isOnlyTicked(p *project.Project, c git.Change) bool {
	if !c.New.IsBlob() {
		return false
	}
	before, _ := p.Repo.Read(string(c.New.ID()))
	now, _ := p.ReadFile(c.Path)
	return plan.SameButTicks(before.Data, now)
}

// vacate sets aside all that a worktree holds beyond its HEAD, so that it can be removed or used again.
func (s *Shipper) vacate(y *yard, dir, label string) error {
	p, err := open(dir)
	if err != nil {
		return s.setAllAside(y, dir, label)
	}
	defer p.Close()
	_ = p.Trail(y.rules).Flush()
	status, err := mergedStatus(p)
	if err != nil {
		return s.setAllAside(y, dir, label)
	}
	paths, errChanged := y.unstored(p, status, "HEAD")
	left, errLeft := p.Leftovers(y.rules, y.Top)
	if errChanged != nil || errLeft != nil {
		return s.setAllAside(y, dir, label)
	}
	// A worker's sessions are logs, which end with its worktree.
	ignored := slices.DeleteFunc(left.Ignored, func(file string) bool { return disk.Holds(project.SessionsDir, file) })
	// An untracked file has been compared with HEAD already.
	repositories := slices.DeleteFunc(left.Work, func(path string) bool { return !strings.HasSuffix(path, "/") })
	return s.setAside(y, dir, label, slices.Concat(paths, repositories, ignored))
}

// setAllAside is for a folder whose files git cannot judge.
func (s *Shipper) setAllAside(y *yard, dir, label string) error {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, e := range entries {
		if e.Name() != ".git" || e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return s.setAside(y, dir, label, names)
}

// setAside moves files to a new folder beside the branch's worktree, and says so.
func (s *Shipper) setAside(y *yard, dir, label string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	kept := filepath.Join(y.Dir+".ignored", label)
	for n := 2; disk.Exists(kept); n++ {
		kept = filepath.Join(y.Dir+".ignored", fmt.Sprint(label, "-", n))
	}
	var moved []string
	var err error
	for _, path := range paths {
		// A path may be listed twice, or lie in a folder that has gone already.
		if from, to := filepath.Join(dir, path), filepath.Join(kept, path); disk.Exists(from) {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
			moved = append(moved, path)
		}
	}
	s.tell("%s: files that no commit holds (%s) are kept in %s", label, text.Some(moved, 3), kept)
	return err
}
