package ship

import (
	"fmt"
	"slices"

	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

const movedNews = `Other work has reached the branch since the last attempt. Your folder now holds it, with that attempt's work on top.
- What is new on the branch: git diff %s %s
- The work as that attempt left it: git show %s`

// catchUp carries a task's unfinished work onto the branch's tip, and returns what to tell
// its worker. Work that judge will send back as it is stays where it is, for judge to see.
func (s *Shipper) catchUp(p *project.Project, t *Task) (news string, err error) {
	y := s.yards[t.Top]
	tip, err := y.tip()
	if err != nil || tip == t.Base {
		return "", err
	}
	work, err := y.portableWork(p, t)
	if err != nil || work == "" {
		return "", err
	}
	before, err := p.Repo.CommitTree(work, t.Base, "Work so far on "+t.ID)
	if err != nil {
		return "", err
	}
	merged, err := p.Repo.Merge(tip, before)
	if err != nil {
		return "", err
	}
	// A merge may keep only one side of a file, such as a binary one. So the worker's side of a conflict is set aside.
	conflicted := map[string]git.Version{}
	for _, file := range merged.Conflicts {
		conflicted[file] = ""
	}
	carried, err := p.Repo.TreeWithVersions(work, conflicted)
	if err != nil {
		return "", err
	}
	news = fmt.Sprintf(movedNews, t.Base.Short(), tip.Short(), before.Short())
	s.mu.Lock()
	t.Conflicts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Conflicts, merged.Conflicts))))
	s.mu.Unlock()
	if err := s.moveWorkshop(p, t, tip, tip, merged.Tree, carried); err != nil {
		return "", err
	}
	if merged.Clean {
		s.tell("%s: its work is carried onto %s", t.ID, tip.Short())
	} else {
		s.tell("%s: its work is carried onto %s, with conflicts in %s", t.ID, tip.Short(), text.Some(merged.Conflicts, 5))
	}
	return news, nil
}

// portableWork returns the tree of a task's files, without any edit of the plan. It returns ""
// if git cannot hold all of them, or if a move would hide a commit that skipped the hooks.
func (y *yard) portableWork(p *project.Project, t *Task) (git.ID, error) {
	tree, head, untaken := snapshot(p)
	if untaken != nil {
		return "", nil
	}
	if commit, err := unhooked(p, t.Head, head); commit != "" || err != nil {
		return "", err
	}
	base, err := p.Repo.TreeOf(t.Base)
	if err != nil {
		return "", err
	}
	changes, err := p.Repo.Diff(base, tree)
	isRepository := func(c git.Change) bool { return c.New != "" && !c.New.IsBlob() }
	if err != nil || slices.ContainsFunc(changes, isRepository) {
		return "", err
	}
	if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == y.planPath }); i >= 0 {
		return p.Repo.TreeWithVersions(tree, map[string]git.Version{y.planPath: changes[i].Old})
	}
	return tree, nil
}
