package ship

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/process"
	"rein/internal/text"
	"rein/project"
	"rein/project/asked"
	"rein/project/identity"
	"rein/trail/plan"
)

// integrate puts a verified task on the branch, as one commit that the project's own
// hooks have seen.
func (s *Shipper) integrate(ctx context.Context, t *Task) error {
	y := s.yards[t.Top]
	status, err := y.cleanStatus()
	if err != nil {
		return err
	}
	tip := status.Head
	merged, err := y.owner.Repo.Merge(tip, t.Result)
	if err != nil {
		return err
	}
	var failure string
	if merged.Clean {
		if err := s.change(func() { y.Integrating, y.Before = t.ID, tip }); err != nil {
			return err
		}
		failure, err = s.commit(ctx, y, t, status, merged.Tree)
		if err := errors.Join(err, s.settle(y)); err != nil {
			return err
		}
	} else {
		failure = "the task conflicts with work that was integrated meanwhile, in: " + text.Some(merged.Conflicts, 20) +
			"\nThat work is now in your folder too."
	}
	if t.State == Done {
		s.tell("%s done (%s)", t.ID, t.Commit.Short())
		return nil
	}
	p, err := s.workshop(t)
	if err != nil {
		return err
	}
	defer p.Close()
	s.mu.Lock()
	t.Conflicts = merged.Conflicts
	s.mu.Unlock()
	if err := s.moveWorkshop(p, t, tip, tip, merged.Tree, t.Result); err != nil {
		return err
	}
	return s.retry(t, failure)
}

// cleanStatus returns the status of the branch's worktree, unless someone has left work there.
func (y *yard) cleanStatus() (git.Status, error) {
	if err := y.awaitFiles(); err != nil {
		return git.Status{}, err
	}
	status, err := y.assembly.Repo.StartStatus()()
	if err != nil {
		return status, err
	}
	if len(status.Staged)+len(status.Unstaged)+len(status.Unmerged) > 0 || y.assembly.Branch() != y.Branch {
		return status, fmt.Errorf("%s must be on %s, with nothing uncommitted; commit or undo what is there, and ship again",
			y.Dir, y.Branch)
	}
	return status, nil
}

// commit returns why the merged tree could not be committed, or "".
func (s *Shipper) commit(ctx context.Context, y *yard, t *Task, status git.Status, tree git.ID) (failure string, err error) {
	p, tip := y.assembly, status.Head
	if err := s.fillFrom(y, p, status, branchLabel, tree, tip); err != nil {
		return "", err
	}
	if tip != t.Base {
		if failure, err = s.verify(ctx, y, p, tree, t.Verification, false); failure != "" || err != nil {
			return "together with the work that was integrated meanwhile, " + failure, err
		}
	}
	task, err := y.define(p, t)
	if err := errors.Join(err, y.tick(t), p.Set(project.Assembly, true)); err != nil {
		return "", err
	}
	asking := asked.Session{Place: p.Place, Agent: string(s.Worker.Use), ID: s.trailer(t.ID) + string(tree)}
	defer func() { _ = asking.Idle() }()
	for _, words := range slices.Concat([]string{cmp.Or(t.Text, t.Title)}, t.Answers) {
		_ = asking.Prompted(words) // the task does not fail for want of them
	}
	var said bytes.Buffer
	cmd := git.CommitCommand(ctx, p.Top, append(s.environment(y, p.Top), identity.Marker(s.Worker.Use)), s.message(y, t))
	cmd.Stdout = process.Listener(func(p []byte) { said.Write(p[:min(len(p), max(0, 8000-said.Len()))]) })
	cmd.Stderr = cmd.Stdout
	if err := s.Store.run(cmd); err != nil {
		return "the project's commit hooks refused the work, or the task's title as its subject\n" + said.String(), ctx.Err()
	}
	return "", p.Tasks(y.rules.Policy).Finish(task, tree, time.Now())
}

func (s *Shipper) message(y *yard, t *Task) string {
	subject := text.Safe(t.Title)
	// A project whose commits are conventional is likely to have a hook that insists.
	conventional := gate.Message{Conventional: true}
	recent, _ := y.owner.Repo.FirstParents(y.Base, "", 10)
	usual := len(slices.DeleteFunc(slices.Clone(recent), func(c git.Commit) bool {
		return gate.CheckSubject(conventional, c.Subject) != nil || !strings.Contains(c.Subject, ": ")
	}))
	if first, size := utf8.DecodeRuneInString(subject); gate.CheckSubject(conventional, subject) != nil && (y.rules.Commit.Conventional || 2*usual >= len(recent)) {
		subject = "feat: " + string(unicode.ToLower(first)) + subject[size:]
	}
	return subject + "\n\n" + s.trailer(t.ID)
}

func (s *Shipper) trailer(id string) string { return "Rein-Task: " + s.Run.Name + "/" + id + "\n" }

// tick marks the task in the branch's copy of the plan, where that has this very task.
func (y *yard) tick(t *Task) error {
	if !y.ticks || t.Line == 0 {
		return nil
	}
	data, err := y.assembly.ReadFile(y.planPath)
	if err != nil {
		return err
	}
	ticked, err := plan.Tick(data, t.ID)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(y.Dir, y.planPath), ticked, 0o666), y.assembly.Repo.Stage(y.planPath))
}

// settle ends an integration, however far it came: the task is done if the branch has
// its commit, and the worktree is clean either way.
func (s *Shipper) settle(y *yard) error {
	if err := y.assembly.Set(project.Assembly, false); err != nil || y.Integrating == "" {
		return err
	}
	y.owner.Repo.BreakStaleLock("refs/heads/"+y.Branch, 0)
	tip, err := y.tip()
	if err != nil {
		return err
	}
	message, err := y.owner.Repo.Message(tip)
	for _, lock := range []string{"index.lock", "HEAD.lock"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(y.assembly.GitDir, lock)))
	}
	if err != nil {
		return err
	}
	t := s.Run.Task(y.Integrating)
	landed := t != nil && tip != y.Before && strings.Contains(message, s.trailer(t.ID))
	var merged git.Merged
	if t != nil && !landed {
		if merged, err = y.owner.Repo.Merge(y.Before, t.Result); err != nil {
			return err
		}
	}
	if err := s.fill(y, y.assembly, branchLabel, tip, merged.Tree); err != nil {
		return err
	}
	if landed && t.Dir != "" {
		if err := y.release(t); err != nil {
			return err
		}
	}
	return s.change(func() {
		if landed {
			if t.Dir != "" {
				y.spare = append(y.spare, spare{t.Dir, t.ID})
			}
			t.land(tip)
		}
		y.Integrating, y.Before = "", ""
	})
}
