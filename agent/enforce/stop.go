package enforce

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"rein/gate/guard/ledger"
	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
	"rein/project"
	"rein/trail/dod"
)

// Stop records the work since the last stop, with the agent's own last words. If
// mayRemind, it returns what is left undone, unless the agent has just said so: once for each definition
// of done, so that it can never hold an agent in a loop.
// Work that has vanished, and each new comment, is told of once too.
func (s Session) Stop(lastWords string, mayRemind bool) (reminder string, err error) {
	// The first cut bounds the search for secrets, and leaves whole any that a later one would split.
	lastWords = ledger.Redacted(text.CutMiddle(lastWords, 8*mostWords))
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
	w, err := workSince(p, &m, asked)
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
	if m.Said != "" && !hasWorked && lastWords != "" {
		// The answer to a reminder belongs to the hand-off that went before.
		w.files, lastWords = slices.Sorted(maps.Keys(w.changed)), m.Said+"\n\n"+lastWords
		hasWorked, mayRemind = true, false
	}
	wasInTurn := !m.TurnBegan.IsZero()
	m.Said, m.TurnBegan, m.Head = "", time.Time{}, w.head
	if !hasWorked && !wasInTurn && feedback == "" && m.Looked == looked {
		return "", nil
	}
	if hasWorked {
		entry := w.entry(task, lastWords)
		entry.Branch, entry.Agent, entry.Session = place.Branch(), s.Agent, s.ID
		if err := t.Add(entry, time.Now()); err != nil {
			return "", err
		}
		m.Recorded = w.changed
	}
	about := "-"
	if task != nil {
		about = task.Name
	}
	mayRemind = mayRemind && !place.Is(project.Workshop) && m.Reminded != about
	if mayRemind && len(policy.Source(w.files))+len(w.commits) > 0 && !admitsToMore(lastWords) {
		hasOwnWork := len(news(w.changed, m.Found)) > 0
		if reminder, err = leftUndone(p, asked, task, hasOwnWork); reminder != "" {
			m.Reminded, m.Said = about, text.CutMiddle(lastWords, mostWords)
		}
	}
	// A reminder that is not remembered would come again at every stop.
	if err := errors.Join(err, m.save()); err != nil {
		return "", err
	}
	return paragraphs(feedback, reminder), nil
}

const uncommitted = "Uncommitted: "

// mostWords is how many bytes of an agent's last words the trail keeps.
const mostWords = 2000

// work is what a session has done since it last stopped.
type work struct {
	head    git.ID
	changed project.Changes
	files   []string
	commits []git.Commit
}

func workSince(p *project.Project, m *memory, asked func() (git.Status, error)) (w work, err error) {
	if w.changed, err = p.Changed(asked); err != nil {
		return w, err
	}
	m.setAsideOthersWork(p.Top, w.changed)
	status, _ := asked()
	w.head, w.files = status.Head, news(w.changed, m.Recorded)
	if known, err := p.Repo.Has(m.Head); !known || w.head == "" || w.head == m.Head {
		return w, err
	}
	// Commits that a pull or a switch brought in, or that were made before the turn, are not this session's work.
	w.commits, err = p.Repo.FirstParents(w.head, m.Head, 20)
	me, _ := p.User.Email()
	w.commits = slices.DeleteFunc(w.commits, func(c git.Commit) bool {
		return !strings.EqualFold(c.Committer, me) || c.Time < m.Started.Unix() || c.Committed < m.TurnBegan.Unix()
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
		lines = append(lines, uncommitted+text.Some(w.files, 30))
	}
	if entry.Title = cmp.Or(entry.Title, "Changed "+text.Some(w.files, 3)); task.Counts() || task != nil && time.Since(task.Ended) < time.Hour {
		entry.Title, entry.Name = task.Title, task.Name
	}
	entry.Body = strings.TrimSpace(strings.Join(lines, "\n") + "\n\n" + text.CutMiddle(strings.TrimSpace(lastWords), mostWords))
	return entry
}
