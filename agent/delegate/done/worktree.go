package done

import (
	"path/filepath"
	"slices"

	"rein/agent/delegate/ship"
	"rein/gate"
	"rein/gate/checks/clean"
	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// examineWorktrees finds the part's worktrees, and what forbids removing them.
func (s *site) examineWorktrees(w *Work, o Options) error {
	if s.part.Branch == "" {
		return nil
	}
	all, err := s.Repo.Worktrees()
	if err != nil {
		return err
	}
	if s.home = s.Top; !all[0].Bare && exists(filepath.Join(all[0].Dir, ".git")) {
		s.home = disk.Resolve(all[0].Dir)
	}
	for i := range all {
		tree := &all[i]
		tree.Dir = disk.Resolve(tree.Dir)
		if place, ok := project.Find(tree.Dir); ok && place.Top == tree.Dir && tree.Branch == "" {
			tree.Branch = place.Branch() // that of a rebase
		}
		if tree.Branch == s.part.Branch || slices.Contains(s.part.Dirs, tree.Dir) {
			s.trees, s.facts.Worktrees = append(s.trees, *tree), append(s.facts.Worktrees, tree.Dir)
		}
	}
	for _, dir := range s.part.Dirs {
		if exists(dir) && !slices.Contains(s.facts.Worktrees, dir) {
			s.block(unknownWorktree(dir, "git worktree repair "+text.Shell(dir)))
		}
	}
	for _, tree := range s.trees {
		if p := s.forbids(tree, all, w, o); p != nil {
			s.problems = append(s.problems, p.In(s.home))
		} else if exists(tree.Dir) {
			if err := s.examineFiles(tree.Dir, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func unknownWorktree(dir, repair string) gate.Problem {
	summary := "git does not know " + dir + " as a worktree, so what is in it cannot be judged"
	return problem(WorktreeUnknown, summary, "reconnect it, or else delete it", repair)
}

// forbids returns why a worktree must stay, whatever its files hold, or nil.
func (s *site) forbids(tree git.Worktree, all []git.Worktree, w *Work, o Options) *gate.Problem {
	dir := text.Shell(tree.Dir)
	place, _ := project.Find(tree.Dir)
	inner := slices.IndexFunc(all, func(t git.Worktree) bool { return t.Dir != tree.Dir && disk.Holds(tree.Dir, t.Dir) && exists(t.Dir) })
	switch {
	case tree.Main:
		return new(problem(MainCheckout, s.part.Branch+" is checked out in the main checkout, "+tree.Dir, "leave the branch", "git switch "+text.Shell(s.target.branch)))
	case tree.Locked:
		return new(problem(WorktreeLocked, tree.Dir+" is locked", "unlock it", "git worktree unlock "+dir))
	case slices.ContainsFunc(o.Here, func(here string) bool { return disk.Holds(tree.Dir, disk.Resolve(here)) }):
		return new(problem(WorktreeInUse, "you are in "+tree.Dir+", which would be removed", "leave it", "cd "+text.Shell(s.home)))
	case disk.Holds(tree.Dir, s.Top) || w.Archive != nil && disk.Holds(tree.Dir, w.Archive.From):
		return new(problem(WorktreeInUse, tree.Dir+" would be removed; name the plan or the repository in another checkout", "see them", "git worktree list"))
	case !exists(tree.Dir):
		return nil
	case place.Top != tree.Dir:
		// Git lists this one. Given its path, it would mend the link and fail all the same.
		return new(unknownWorktree(tree.Dir, "git worktree repair"))
	case inner >= 0:
		return new(problem(WorktreeNested, tree.Dir+" holds another worktree", "remove that first", "git worktree remove "+text.Shell(all[inner].Dir)))
	case exists(filepath.Join(place.GitDir, "modules")):
		return new(problem(WorktreeNested, tree.Dir+" holds submodules, whose commits may be nowhere else", "once they are pushed, remove it", "git worktree remove --force "+dir))
	}
	return nil
}

func (s *site) examineFiles(dir string, o Options) error {
	p, err := open(dir)
	if err != nil {
		return err
	}
	defer p.Close()
	s.requireAtRest(p.Place)
	uncommitted, ignored, err := s.losses(p)
	if len(uncommitted) > 0 {
		blocker := problem(Uncommitted, dir+" has uncommitted work: "+text.Some(uncommitted, 5), "commit it, or put it aside", "git stash --include-untracked")
		blocker.Files = uncommitted
		s.problems = append(s.problems, blocker.In(dir))
	}
	if len(ignored) > 0 && !o.Yes {
		blocker := problem(IgnoredFiles, "untracked or ignored files in "+dir+" would be lost: "+text.Some(ignored, 5), "copy what you need, and run", o.Again+" --yes")
		blocker.Files = ignored
		s.problems = append(s.problems, blocker)
	}
	return err
}

// clean removes the worktrees, and then the branch by which a rerun finds them.
func (s *site) clean(w *Work) error {
	for _, tree := range s.trees {
		if exists(tree.Dir) {
			if err := s.rescue(tree.Dir); err != nil {
				return err
			}
			if w.isBranchWorktree(tree.Dir) {
				ship.Park(tree.Dir, project.ParkedBranch)
			}
		}
		if err := s.Repo.DropWorktree(tree.Dir); err != nil {
			return err
		}
	}
	clean.Sweep(s.Repo)
	if s.branch == "" {
		return nil
	}
	return s.Repo.DropBranch(s.part.Branch, s.branch)
}
