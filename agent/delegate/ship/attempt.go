package ship

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rein/agent/delegate/worker"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

// attempt has a worker take one turn at a task.
func (s *Shipper) attempt(ctx context.Context, t *Task) error {
	s.mu.Lock()
	left, isSpent := s.Run.tokensLeft()
	s.mu.Unlock()
	overBudget := fmt.Sprintf("the workers have spent the budget of %d tokens; a retry grants as many again", s.Run.Budget)
	if isSpent {
		return s.halt(t, OverBudget, overBudget)
	}
	y := s.yards[t.Top]
	p, err := s.workshop(t)
	if err != nil {
		return err
	}
	defer p.Close()
	news, err := s.catchUp(p, t)
	if err != nil {
		return err
	}
	stem := s.Store.file(fmt.Sprintf("%s.%d", t.ID, t.Attempts+1))
	job := worker.Job{Change: s.Run.Name, Task: t.ID, Dir: t.Dir, PromptFile: stem + ".prompt", Log: stem + ".log", Env: s.environment(y, t.Dir),
		Owner: y.Top, Budget: left, Run: s.Store.run, Progress: func() string { return progress(p) }}
	_, err = y.define(p, t)
	if err := errors.Join(err, os.WriteFile(job.PromptFile, []byte(s.prompt(t, news)), 0o600), s.send(p, t, &job),
		s.change(func() { t.begin(job.Log) })); err != nil {
		return err
	}
	s.tell("%s started (%s, attempt %d): %s", t.ID, s.Worker.Use, t.Attempts, t.Title)
	before, hooks := s.checkouts(), hookState(p)
	report, err := s.Worker.Do(ctx, job)
	if err != nil {
		return errors.Join(err, s.change(func() { t.Usage = t.Usage.Plus(report.Usage) }))
	}
	s.mu.Lock()
	t.Usage = t.Usage.Plus(report.Usage)
	s.mu.Unlock()
	if hookState(p) != hooks {
		return s.halt(t, SkippedHooks, "git's hooks, or the setting that names them, changed while the worker ran; "+
			"look at them, and see: rein doctor")
	}
	if written := s.trespass(before, job.Log); len(written) > 0 {
		return s.halt(t, WroteOutside, "another checkout changed while the worker ran: "+text.Some(written, 5)+
			"\nIf that was the owner's own work, the answer accept keeps what the worker did.")
	}
	switch report.Ending {
	case worker.Asks:
		return s.halt(t, Asked, report.Words)
	case worker.Stalled:
		return s.halt(t, Stalled, report.Words)
	case worker.OverBudget:
		return s.halt(t, OverBudget, overBudget)
	case worker.Limited:
		return s.halt(t, ProviderLimit, strings.Replace(report.Words, "\n", ": ", 1))
	case worker.Crashed:
		return s.retry(t, report.Words)
	case worker.Finished:
	}
	if failure, err := s.receive(p, t, job); err != nil {
		return err
	} else if failure != "" {
		return s.retry(t, failure)
	}
	if err := s.change(t.submit); err != nil {
		return err
	}
	return s.judge(ctx, p, t)
}

func progress(p *project.Project) string {
	if changed, _ := p.Changed(p.Repo.StartStatus()); len(changed) > 0 {
		return fmt.Sprint(changed)
	}
	return ""
}

// check judges the work that a task's worktree holds.
func (s *Shipper) check(ctx context.Context, t *Task) error {
	p, err := s.workshop(t)
	if err != nil {
		return err
	}
	defer p.Close()
	return s.judge(ctx, p, t)
}

// snapshot returns the tree of a worktree's files, and its HEAD.
func snapshot(p *project.Project) (tree, head git.ID, err error) {
	status, err := mergedStatus(p)
	if err == nil {
		tree, _, err = checks.WorkTree(p.Repo, status)
	}
	return tree, status.Head, err
}

// mergedStatus returns a worktree's status, once each file with a conflict is staged as it is.
func mergedStatus(p *project.Project) (git.Status, error) {
	status, err := p.Repo.StartStatus()()
	if err != nil || len(status.Unmerged) == 0 {
		return status, err
	}
	if err := p.Repo.Stage(status.Unmerged...); err != nil {
		return status, err
	}
	return mergedStatus(p)
}

func (s *Shipper) judge(ctx context.Context, p *project.Project, t *Task) error {
	y := s.yards[t.Top]
	tree, head, err := snapshot(p)
	if e, ok := errors.AsType[*git.Error](err); ok {
		return s.retry(t, "git cannot take the worktree's files as they are\n"+e.Stderr)
	} else if errors.Is(err, git.ErrEmptyNested) {
		return s.retry(t, err.Error())
	} else if err != nil {
		return err
	}
	base, err := p.Repo.TreeOf(t.Base)
	if err != nil {
		return err
	}
	changes, err := p.Repo.Diff(base, tree)
	if err != nil {
		return err
	}
	// The plan is the owner's: a worker's ticks and edits are left out.
	work := tree
	if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Path == y.planPath }); i >= 0 {
		if work, err = p.Repo.TreeWithVersions(tree, map[string]git.Version{y.planPath: changes[i].Old}); err != nil {
			return err
		}
		changes = slices.Delete(changes, i, i+1)
		s.tell("%s: the worker's edit of the plan is left out", t.ID)
	}
	if i := slices.IndexFunc(changes, func(c git.Change) bool { return c.Old == "" && !c.New.IsBlob() }); i >= 0 &&
		!slices.ContainsFunc(changes, func(c git.Change) bool { return c.Path == ".gitmodules" }) {
		return s.retry(t, changes[i].Path+" is a git repository of its own, so its files would not be committed; remove its .git folder")
	}
	if inner, err := workInSubmodules(p, changes); err != nil {
		return err
	} else if len(inner) > 0 {
		return s.retry(t, "the work in the submodule "+text.Some(inner, 5)+" is on no remote, and would be lost with the worktree; undo it, or ask the owner")
	}
	if files, err := y.undeclared(p, t, changes); err != nil {
		return err
	} else if len(files) > 0 {
		return s.halt(t, ChangedConfig, "the worker changed the policy or a check's settings, which the task does not declare: "+
			text.Some(files, 5)+"\nUndo that change. The owner can allow it with the task's \"Gate config\" field.")
	}
	if commit, err := unhooked(p, t.Head, head); err != nil {
		return err
	} else if commit != "" {
		return s.halt(t, SkippedHooks, "the worker made the commit "+commit.Short()+" without git's hooks")
	}
	if left := slices.DeleteFunc(slices.Clone(t.Conflicts), func(file string) bool { return !hasMarkers(filepath.Join(t.Dir, file)) }); len(left) > 0 {
		return s.retry(t, "conflict markers are left in: "+text.Some(left, 20))
	}
	if len(changes) == 0 && len(t.Verification) == 0 && !t.HumanReview {
		return s.retry(t, "the worker changed nothing")
	}
	if failure, err := s.verify(ctx, y, p, tree, t.Verification, false); err != nil {
		return err
	} else if failure != "" {
		return s.retry(t, failure)
	}
	result, err := p.Repo.CommitTree(work, t.Base, t.ID+" "+t.Title)
	if err != nil {
		return err
	}
	s.mu.Lock()
	t.Result, t.Conflicts = result, nil
	s.mu.Unlock()
	question := fmt.Sprintf("the task needs a person's review; see it with: git -C %s show %s", text.Shell(y.Top), result.Short())
	return s.move(t, "verified", func() { s.Run.pass(t, question) })
}

func hasMarkers(file string) bool {
	data, _ := os.ReadFile(file)
	return bytes.Contains(append([]byte("\n"), data...), []byte("\n<<<<<<< ")) || bytes.Contains(data, []byte("\n>>>>>>> "))
}
