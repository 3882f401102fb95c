// Package forge is a forge for tests: one model of accounts, pull requests, reviews and statuses over a
// real bare repository, served on loopback as GitHub, GitLab or Gitea would serve it.
//
// Its clock starts at the real time and jumps by Step before each event, so no two events tie and no test sleeps.
package forge

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Repository is the path of the one repository that is served.
const Repository = "ann/shop"

// Step is how far the clock jumps before each event.
const Step = 15 * time.Second

// A Kind is the software that the server plays.
type Kind string

// The kinds of forge.
const (
	Gitea  Kind = "gitea"
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

type account struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

type state string

const (
	open   state = "open"
	merged state = "merged"
	closed state = "closed"
)

type pull struct {
	number            int
	title             string
	author            *account
	state             state
	target, source    string
	fork              string // the folder of the repository that holds source, if that is another
	head, landed      string
	button            string // the one that merged it
	updated, mergedAt time.Time
	events            []*event
}

type eventKind int

const (
	opened eventKind = iota
	pushed
	forcePushed
	retargeted
	approved
	rejected
	dismissed
	commented
)

// An event is one thing that happened to a pull request.
type event struct {
	id   int64
	kind eventKind
	time time.Time
	by   *account
	// head is the pull request's head after the event, or the commit that a review or a comment is about.
	head string
	body string

	// These are set where the head or the target moved. from and to are the commits or the branches.
	from, to  string
	targetTip string
	added     []string

	// parent is the review that a dismissal or a comment belongs to, if any.
	parent      *event
	isDismissed bool
	// driftedTo is the commit that GitHub now reports for a review, if that has moved.
	driftedTo string

	line       Line
	isResolved bool
}

// A Line is the place of a comment.
type Line struct {
	Path      string
	Number    int
	IsRemoved bool
}

func (e *event) isReview() bool { return e.kind == approved || e.kind == rejected }

// A Status is a named result on a commit.
type Status struct {
	Name, State, Description string // State is pending, success, failure or skipped
	// IsJob makes it the result of a CI job with that name.
	IsJob bool

	id     int64
	commit string
}

func (s *Server) now() time.Time { return time.Now().Add(s.ahead).UTC() }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// account finds a login, and registers it if it is free.
func (s *Server) account(login string) *account {
	if a := s.findAccount(login); a != nil {
		return a
	}
	a := &account{int64(100 + len(s.accounts) + 1), login}
	s.accounts = append(s.accounts, a)
	return a
}

func (s *Server) findAccount(login string) *account {
	if i := slices.IndexFunc(s.accounts, func(a *account) bool { return a.Login == login }); i >= 0 {
		return s.accounts[i]
	}
	return nil
}

// touch moves the clock on for something that happens to a pull request, and returns the time.
func (s *Server) touch(p *pull, isNote bool) time.Time {
	if !s.isHurried {
		s.ahead += Step
	}
	s.isHurried = false
	now := s.now()
	if s.kind != GitLab {
		now = now.Truncate(time.Second)
	}
	// GitLab lets a note move the time only once a minute.
	if s.kind != GitLab || !isNote || now.Sub(p.updated) > time.Minute {
		p.updated = now
	}
	return now
}

func (s *Server) record(p *pull, e event) *event {
	e.id, e.time = s.nextID(), s.touch(p, e.targetTip == "")
	p.events = append(p.events, &e)
	return &e
}

var errOwnReview = errors.New("you cannot review your own pull request")

func (s *Server) review(p *pull, by *account, kind eventKind, commit, body string) (*event, error) {
	// GitLab leaves this to a setting.
	if by == p.author && s.kind != GitLab {
		return nil, errOwnReview
	}
	return s.record(p, event{kind: kind, by: by, head: commit, body: body}), nil
}

// standing returns a person's latest review, unless it was dismissed.
func (p *pull) standing(by *account) *event {
	for _, e := range slices.Backward(p.events) {
		if e.isReview() && e.by == by && !e.isDismissed {
			return e
		}
		if e.isReview() && e.by == by {
			break
		}
	}
	return nil
}

func (s *Server) dismiss(p *pull, reviewer *account) error {
	review := p.standing(reviewer)
	if review == nil {
		return fmt.Errorf("%s has no review of #%d", reviewer.Login, p.number)
	}
	review.isDismissed = true
	s.record(p, event{kind: dismissed, by: reviewer, parent: review})
	return nil
}

// thread returns the first comment on the same line of the same commit.
func (p *pull) thread(comment *event) *event {
	return p.events[slices.IndexFunc(p.events, func(e *event) bool {
		return e.kind == commented && e.line == comment.line && e.head == comment.head
	})]
}

func (s *Server) setStatus(commit string, status Status) {
	status.id, status.commit = s.nextID(), commit
	s.statuses = append(s.statuses, status)
}

// latestStatuses returns the last result under each name on a commit.
func (s *Server) latestStatuses(commit string) (latest []Status) {
	for _, status := range s.statuses {
		if status.commit == commit {
			latest = slices.DeleteFunc(latest, func(old Status) bool { return old.Name == status.Name && old.IsJob == status.IsJob })
			latest = append(latest, status)
		}
	}
	return latest
}

// byUpdate lists the pull requests, the last to be updated first.
func (s *Server) byUpdate(isOpenOnly bool) []*pull {
	pulls := slices.DeleteFunc(slices.Clone(s.pulls), func(p *pull) bool { return isOpenOnly && p.state != open })
	slices.SortStableFunc(pulls, func(a, b *pull) int { return b.updated.Compare(a.updated) })
	return pulls
}

func (s *Server) pullsAt(commit string) []*pull {
	return slices.DeleteFunc(slices.Clone(s.pulls), func(p *pull) bool { return p.head != commit })
}
