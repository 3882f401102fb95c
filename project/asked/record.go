package asked

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/guard/ledger"
	"rein/internal/git"
	"rein/internal/text"
	"rein/project"
)

const (
	maxPrompt = 8 << 10
	maxFiles  = 300 // in one event
)

// A Session is one conversation of an agent, at work in one place.
type Session struct {
	Place     project.Place
	Agent, ID string
}

func (s Session) event(k kind) *event {
	return &event{Kind: k, Time: time.Now(), Session: digest(s.ID), WorkTree: digest(s.Place.Top)}
}

// Prompted keeps a person's words, without the secrets that can be told by their shape.
func (s Session) Prompted(words string) error {
	words = strings.TrimSpace(text.Decode([]byte(words)))
	if words == "" {
		return nil
	}
	e := s.event(prompted)
	// The first cut bounds the search for secrets, and leaves whole any that the second would split.
	e.Agent, e.Text = s.Agent, shorten(ledger.Redacted(shorten(words, 4*maxPrompt)), maxPrompt)
	return logOf(s.Place.StateDir()).add(e)
}

// shorten leaves out the middle, as a request stands before or after what was pasted.
func shorten(words string, limit int) string {
	if len(words) > limit {
		words = words[:limit/2] + "\n[…]\n" + words[len(words)-limit/2:]
	}
	return strings.ToValidUTF8(words, "")
}

// Edits notes the files that the session is about to write, by their paths in its place.
func (s Session) Edits(files []string) error {
	e := s.event(edited)
	e.Files = files[:min(len(files), maxFiles)]
	return logOf(s.Place.StateDir()).continueWith(e)
}

// Started notes the uncommitted work that a session finds. Any other has been thrown away, and its prompts go with it.
func (s Session) Started(changed project.Changes) error { return s.found(started, changed) }

// Stopped ends the session's turn. The times of the files show what its commands have written.
func (s Session) Stopped(changed project.Changes) error { return s.found(stopped, changed) }

// Idle is Stopped where the files have not been looked at.
func (s Session) Idle() error {
	e := s.event(stopped)
	e.IsPartial = true
	return logOf(s.Place.StateDir()).continueWith(e)
}

func (s Session) found(k kind, changed project.Changes) error {
	e := s.event(k)
	e.Changed = changed
	if len(changed) > maxFiles {
		newestFirst := slices.SortedFunc(maps.Keys(changed), func(a, b string) int { return cmp.Compare(changed[b], changed[a]) })
		e.Changed, e.IsPartial = project.Changes{}, true
		for _, file := range newestFirst[:maxFiles] {
			e.Changed[file] = changed[file]
		}
	}
	return logOf(s.Place.StateDir()).continueWith(e)
}

// Committing ties the prompts of a staged change to its commit. It is for git's commit-msg hook, which is told the author.
func Committing(p *project.Project, c gate.Change) error {
	log := logOf(p.Repo.StateDir())
	stamp, _, _ := strings.Cut(strings.TrimPrefix(p.Repo.Getenv("GIT_AUTHOR_DATE"), "@"), " ")
	authored, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || !log.exists() || git.Underway(p.GitDir) == "rebase" {
		return nil // a rebased commit has its prompts already
	}
	files, err := filesOf(p, c)
	if err != nil {
		return err
	}
	e := draft(p, c, files[:min(len(files), maxFiles)])
	e.IsPartial = len(files) > maxFiles
	e.Commit.Authorship = authorship(p.Repo.Getenv("GIT_AUTHOR_EMAIL"), authored)
	return log.add(e)
}

// authorship is what an amend, a rebase and a cherry-pick leave as it is.
func authorship(email string, when int64) string {
	return digest(strings.ToLower(email) + " " + strconv.FormatInt(when, 10))
}
