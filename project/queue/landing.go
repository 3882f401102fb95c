package queue

import (
	"rein/gate"
	"rein/gate/history"
	"rein/internal/git"
	"rein/project"
)

// HasLanded reports whether a target has taken the work of some commits, which come parents first, by a rebase or a squash.
func HasLanded(p *project.Project, commits []git.Commit, targetTip gate.ID) (bool, error) {
	outer := outerParents(commits)
	if len(outer) == 0 || outer[len(outer)-1] == targetTip {
		return false, nil
	}
	bases, err := p.Repo.Describe(outer)
	if err != nil {
		return false, err
	}
	b := &branch{commits: commits, target: &target{ref: git.Ref{ID: targetTip}}}
	for _, base := range bases {
		if base.Committed >= b.base.Committed {
			b.base = base
		}
	}
	if b.base.Tree == b.tip().Tree {
		return false, nil
	}
	s := &survey{Project: p, history: history.New(p.Repo, p.Gate.Reviews())}
	open, err := s.dropLanded([]*branch{b}, recall(p.Repo))
	return len(open) == 0 && err == nil, err
}
