package ship

import (
	"errors"
	"fmt"
	"strings"

	"rein/agent/delegate/worker"
	"rein/internal/git"
	"rein/project"
)

// send readies a job for a worker on another machine: the worktree as a commit, a
// bundle of what the remote lacks of it, and a branch name that no attempt has had.
func (s *Shipper) send(p *project.Project, t *Task, job *worker.Job) error {
	if job.Base = string(t.Base); !s.Worker.Uses("branch") {
		return nil
	}
	tree, base, err := snapshot(p)
	if err != nil {
		return err
	}
	if had, _ := p.Repo.TreeOf(base); had != tree {
		if base, err = p.Repo.CommitTree(tree, t.Base, "Work so far on "+t.ID); err != nil {
			return err
		}
		if err := s.moveWorkshop(p, t, t.Base, base, tree, tree); err != nil {
			return err
		}
	}
	job.Base, job.Bundle = string(base), strings.TrimSuffix(job.Log, ".log")+".bundle"
	job.Branch = fmt.Sprintf("ship-work/%s-%d/%s-%d", s.Run.Name, s.Run.Started.Unix(), t.ID, t.Attempts+1)
	if !s.Worker.Uses("bundle") {
		return nil
	}
	return p.Repo.Bundle(job.Bundle, s.Worker.Remote)
}

// receive puts what such a worker has pushed into the task's worktree, or says why it cannot.
func (s *Shipper) receive(p *project.Project, t *Task, job worker.Job) (failure string, err error) {
	if job.Branch == "" {
		return "", nil
	}
	const ref = "refs/worktree/rein-result"
	if e, ok := errors.AsType[*git.Error](p.Repo.Fetch(s.Worker.Remote, "+refs/heads/"+job.Branch+":"+ref)); ok {
		return "the worker's branch could not be fetched from " + s.Worker.Remote + "\n" + strings.ReplaceAll(e.Stderr, job.Branch, "{branch}"), nil
	}
	pushed, err := p.Repo.Resolve(ref)
	if err != nil {
		return "", err
	}
	if builds, _ := p.Repo.IsAncestor(git.ID(job.Base), pushed); !builds {
		return "the worker's branch does not build on {base}", nil
	}
	tree, err := p.Repo.TreeOf(pushed)
	if err != nil {
		return "", err
	}
	return "", s.moveWorkshop(p, t, t.Base, pushed, tree, git.ID(job.Base))
}

// moveWorkshop gives a task's worktree another HEAD and other files. Until that is
// done the task has no base, so after a kill it starts afresh. stored holds the files as they should be now.
func (s *Shipper) moveWorkshop(p *project.Project, t *Task, base, head, tree, stored git.ID) error {
	if err := s.change(func() { t.State, t.Base = Working, "" }); err != nil {
		return err
	}
	if err := errors.Join(p.Repo.Detach(head), s.fill(s.yards[t.Top], p, t.ID, tree, stored)); err != nil {
		return err
	}
	return s.change(func() { t.Base, t.Head = base, head })
}
