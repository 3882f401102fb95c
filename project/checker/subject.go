package checker

import (
	"rein/gate/checks"
	"rein/internal/git"
)

// A Subject is the tree to check.
type Subject struct {
	Tree, Commit git.ID
	InPlace      bool     // the files on disk are that tree
	Untracked    []string // the files of the tree that git does not track
}

// Named returns a commit or tree. It is always checked out, so that no ignored
// file can stand in for one that it lacks.
func (c Checker) Named(rev string) (Subject, error) {
	tree, commit, err := c.Project.Gate.Tree(rev)
	return Subject{Tree: tree, Commit: commit}, err
}

// WorkTree returns the files as they are, untracked ones included.
func (c Checker) WorkTree() (Subject, error) {
	status, err := c.status()
	if err != nil {
		return Subject{}, err
	}
	tree, untracked, err := checks.WorkTree(c.Project.Repo, status)
	return Subject{Tree: tree, Commit: status.Head, InPlace: true, Untracked: untracked}, err
}

// Staged returns what is staged.
func (c Checker) Staged() (Subject, error) {
	status, err := c.status()
	if err != nil {
		return Subject{}, err
	}
	tree, err := c.Project.Repo.StagedTreeOf(status)
	return Subject{Tree: tree, Commit: status.Head}, err
}

func (c Checker) status() (git.Status, error) {
	p := c.Project
	asked := p.Repo.StartStatus()
	// While git looks at the files, get ready for the usual answer.
	if head, _ := p.Repo.Resolve("HEAD^{tree}"); head != "" {
		_, _ = p.Gate.RulesAt(head)
		_ = p.Gate.Runs().Load(head)
	}
	status, err := asked()
	if err == nil && len(status.Unmerged) > 0 {
		err = git.ErrUnmerged
	}
	return status, err
}
