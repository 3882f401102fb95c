package enforce

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/trail/dod"
)

// Stop records the work since the last stop, with the agent's own last words. If
// mayRemind, it returns what is left undone: once for each definition of done, so
// that it can never hold an agent in a loop. Work that has vanished, and each new comment, is told of once too.
func (s Session) Stop(lastWords string, mayRemind bool) (reminder string, err error) {
	lost := make(chan string, 1)
	go func() {
		defer close(lost)
		if snapshots, on := s.snapshots(); on {
			lost <- snapshots.Stop(mayRemind)
		}
	}()
	reminder, err = s.recordWork(lastWords, mayRemind)
	return paragraphs(<-lost, reminder), err
}

func (s Session) recordWork(lastWords string, mayRemind bool) (reminder string, err error) {
	place, policy, err := s.here()
	if policy == nil || err != nil {
		return "", err
	}
	p, err := place.Open()
	if err != nil {
		return "", err
	}
	defer p.Close()
	asked := p.Repo.StartStatus()
	rules, err := p.Rules()
	if err != nil {
		return "", err
	}
	t := p.Trail(rules)
	task, err := p.Task(rules, t.Tasks)
	if err := errors.Join(err, t.Flush(), t.RecordTask(task, place.Branch(), s.Agent)); err != nil {
		return "", err
	}
	m := s.recall(place)
	w, err := workSince(p, m, asked)
	if err != nil {
		return "", err
	}
	_ = s.asking(place).Stopped(w.changed)
	p.User.ActAs(s.Agent)
	var feedback string
	looked := m.Looked
	if mayRemind {
		feedback = m.feedback(p, feedbackLimit)
	}
	hasWorked := len(w.files)+len(w.commits) > 0
	if !hasWorked && feedback == "" && m.Looked == looked {
		return "", nil
	}
	if hasWorked {
		entry := w.entry(task, lastWords)
		entry.Branch, entry.Agent, entry.Session = place.Branch(), s.Agent, s.ID
		if err := t.Add(entry, time.Now()); err != nil {
			return "", err
		}
		m.Head, m.Recorded = w.head, w.changed
	}
	about := "-"
	if task != nil {
		about = task.Name
	}
	if mayRemind && !place.Is(project.Workshop) && m.Reminded != about && len(policy.Source(w.files))+len(w.commits) > 0 {
		if reminder, err = leftUndone(p, asked, task); reminder != "" {
			m.Reminded = about
		}
	}
	// A reminder that is not remembered would come again at every stop.
	if err := errors.Join(err, m.save()); err != nil {
		return "", err
	}
	return paragraphs(feedback, reminder), nil
}

// work is what a session has done since it last stopped.
type work struct {
	head    git.ID
	changed project.Changes
	files   []string
	commits []git.Commit
}

func workSince(p *project.Project, m memory, asked func() (git.Status, error)) (w work, err error) {
	if w.changed, err = p.Changed(asked); err != nil {
		return w, err
	}
	status, _ := asked()
	w.head, w.files = status.Head, news(w.changed, m.Recorded)
	if known, err := p.Repo.Has(m.Head); !known || w.head == "" || w.head == m.Head {
		return w, err
	}
	// Commits that a pull or a switch brought in are not this session's work.
	w.commits, err = p.Repo.FirstParents(w.head, m.Head, 20)
	me, _ := p.User.Email()
	w.commits = slices.DeleteFunc(w.commits, func(c git.Commit) bool {
		return !strings.EqualFold(c.Committer, me) || c.Time < m.Started.Unix()
	})
	return w, err
}

func (w work) entry(task *dod.Task, lastWords string) notes.Text {
	entry := notes.Text{Topic: notes.Work}
	var lines []string
	for _, c := range slices.Backward(w.commits) {
		entry.Title, lines = c.Subject, append(lines, "Committed "+c.ID.Short()+" "+c.Subject)
	}
	if len(w.files) > 0 {
		lines = append(lines, "Uncommitted: "+text.Some(w.files, 30))
	}
	if entry.Title = cmp.Or(entry.Title, "Changed "+text.Some(w.files, 3)); task.Counts() || task != nil && time.Since(task.Ended) < time.Hour {
		entry.Title, entry.Name = task.Title, task.Name
	}
	entry.Body = strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + text.Cut(strings.TrimSpace(lastWords), 2000))
	return entry
}

func leftUndone(p *project.Project, asked func() (git.Status, error), task *dod.Task) (string, error) {
	standing, err := p.Standing(asked, true)
	if err != nil {
		return "", err
	}
	var lines []string
	if task.Counts() {
		lines = append(lines, text.Safe("- The definition of done \""+task.Title+"\" is open. If the work is complete: rein dod finish"))
	}
	if standing.Uncommitted != nil {
		for _, problem := range standing.Uncommitted.Problems {
			if problem.Code != gate.ReviewRejected && len(problem.Fixes) > 0 {
				fix := problem.Fixes[len(problem.Fixes)-1]
				if problem.Code == gate.DoDMissing {
					fix = problem.Fixes[0]
				}
				lines = append(lines, text.Safe("- Uncommitted work: "+problem.Summary+". "+fix.Command))
			}
		}
	}
	if len(lines) == 0 {
		return "", nil
	}
	return "rein: before you stop:\n" + strings.Join(lines, "\n") +
		"\nIf the work is not complete, or you are waiting for the user, say so and stop. This reminder comes once.", nil
}
