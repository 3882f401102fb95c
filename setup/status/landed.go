package status

import (
	"slices"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
	"rein/project/queue"
)

// A Landing is the protected branch that has taken the user's branch by a rebase or a squash.
type Landing struct {
	Branch string `json:"branch"`
	// On names its tip: the remote's branch, where there is one.
	On string `json:"on"`
}

// landingOf returns nil for a branch that has yet to land.
func landingOf(p *project.Project, branch *project.Judged) (*Landing, error) {
	if branch == nil || branch.Change.Tip == "" {
		return nil, nil
	}
	name, tip, err := p.Gate.Upstream()
	if err != nil || tip == "" {
		return nil, err
	}
	if landed, err := queue.HasLanded(p, branch.Change.Committed(), tip); !landed {
		return nil, err
	}
	remotes, err := p.Repo.Remotes()
	for _, remote := range remotes {
		if local, isRemote := strings.CutPrefix(name, remote+"/"); isRemote {
			return &Landing{Branch: local, On: name}, nil
		}
	}
	return &Landing{Branch: name, On: name}, err
}

// leave is the command that takes the user from their branch to the protected one, as it is now.
func (l Landing) leave(p *project.Project) string {
	worktrees, _ := p.Repo.Worktrees()
	switch {
	case p.Branch() == l.Branch:
		return "git reset --keep " + text.Shell(l.On)
	case slices.ContainsFunc(worktrees, func(w git.Worktree) bool { return w.Branch == l.Branch }):
		return "git switch --detach " + text.Shell(l.On) // git checks a branch out only once
	case l.On == l.Branch:
		return "git switch " + text.Shell(l.Branch)
	default:
		return "git switch " + text.Shell(l.Branch) + " && git merge --ff-only " + text.Shell(l.On)
	}
}
