package forge

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// act does something that a person does on the forge's pages.
func (s *Server) act(do func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.noticePushes(); err != nil {
		return err
	}
	return do()
}

func (s *Server) actOn(number int, do func(*pull) error) error {
	return s.act(func() error {
		if number < 1 || number > len(s.pulls) {
			return fmt.Errorf("there is no pull request #%d", number)
		}
		return do(s.pulls[number-1])
	})
}

// Token returns a user's token, and registers them if they are new. It stays with the account through a rename.
func (s *Server) Token(user string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := "forge-token-of-" + user
	if s.tokens[token] == nil {
		s.tokens[token] = s.account(user)
	}
	return token
}

// Register returns the id of the account with a login, and makes one if the login is free.
func (s *Server) Register(login string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.account(login).ID
}

// Rename changes a login, and leaves the old one free.
func (s *Server) Rename(from, to string) error {
	return s.act(func() error {
		if s.findAccount(from) == nil || s.findAccount(to) != nil {
			return fmt.Errorf("%s cannot be renamed to %s", from, to)
		}
		s.findAccount(from).Login = to
		return nil
	})
}

// A Proposal is a pull request to open.
type Proposal struct {
	Author, Source string
	Target, Title  string // main and the source, if left out
	// Fork is the folder of the repository that holds Source, if that is not the forge's own.
	Fork string
}

// Open opens a pull request, and returns its number. They count from 1.
func (s *Server) Open(o Proposal) (number int, err error) {
	err = s.act(func() error {
		tip := s.tip(cmp.Or(o.Fork, s.dir), o.Source)
		if tip == "" {
			return fmt.Errorf("there is no branch %s", o.Source)
		}
		number = len(s.pulls) + 1
		p := &pull{
			number: number, title: cmp.Or(o.Title, o.Source), author: s.account(o.Author), state: open,
			target: cmp.Or(o.Target, "main"), source: o.Source, fork: o.Fork,
		}
		s.pulls = append(s.pulls, p)
		return s.takePush(p, tip)
	})
	return number, err
}

// Retarget changes the branch that a pull request is for.
func (s *Server) Retarget(number int, branch string) error {
	return s.actOn(number, func(p *pull) error {
		e := event{kind: retargeted, by: p.author, from: p.target, to: branch}
		p.target = branch
		return s.recordVersion(p, e)
	})
}

// Merge presses a button: merge, squash or rebase. The author presses it, if nobody else is named.
func (s *Server) Merge(number int, button, by string) error {
	return s.actOn(number, func(p *pull) error { return s.merge(p, button, s.account(cmp.Or(by, p.author.Login))) })
}

// ClosePull closes a pull request without merging it.
func (s *Server) ClosePull(number int) error {
	return s.actOn(number, func(p *pull) error {
		p.state = closed
		s.touch(p, false)
		return nil
	})
}

// Approve approves a pull request's head.
func (s *Server) Approve(number int, by, body string) error {
	return s.give(number, by, approved, body)
}

// Reject requests changes to a pull request's head.
func (s *Server) Reject(number int, by, body string) error { return s.give(number, by, rejected, body) }

func (s *Server) give(number int, by string, kind eventKind, body string) error {
	return s.actOn(number, func(p *pull) error {
		_, err := s.review(p, s.account(by), kind, p.head, body)
		return err
	})
}

// Dismiss takes back a reviewer's latest review.
func (s *Server) Dismiss(number int, reviewer string) error {
	return s.actOn(number, func(p *pull) error {
		if s.kind == GitLab && !p.hasApproved(s.account(reviewer)) {
			return errors.New("on GitLab, only an approval can be taken back")
		}
		return s.dismiss(p, s.account(reviewer))
	})
}

// Drift has GitHub report the present head as the commit of each approval, as it may after a force push.
func (s *Server) Drift(number int) error {
	return s.actOn(number, func(p *pull) error {
		for _, e := range p.events {
			if e.kind == approved {
				e.driftedTo = p.head
			}
		}
		return nil
	})
}

// Comment remarks on a line of the head. The comments on one line of one commit are a thread.
func (s *Server) Comment(number int, by string, line Line, body string) error {
	return s.actOn(number, func(p *pull) error {
		s.record(p, event{kind: commented, by: s.account(by), head: p.head, line: line, body: body})
		return nil
	})
}

// Resolve marks the threads on a line as resolved.
func (s *Server) Resolve(number int, line Line) error {
	return s.actOn(number, func(p *pull) error {
		err := fmt.Errorf("#%d has no comment on %v", number, line)
		for _, e := range p.events {
			if e.kind == commented && e.line == line {
				p.thread(e).isResolved, err = true, nil
			}
		}
		return err
	})
}

// SetStatus puts a result on a revision of the forge's repository.
func (s *Server) SetStatus(revision string, status Status) error {
	return s.act(func() error {
		commit, err := s.resolve(revision)
		if err == nil {
			s.setStatus(commit, status)
		}
		return err
	})
}

// Wait moves the clock on.
func (s *Server) Wait(d time.Duration) error {
	return s.act(func() error {
		s.ahead += d
		return nil
	})
}

// Hurry lets the next event happen with no jump of the clock, so that it all but ties with the last.
func (s *Server) Hurry() error {
	return s.act(func() error {
		s.isHurried = true
		return nil
	})
}

// Statuses describes the latest results on a revision, one to a line.
func (s *Server) Statuses(revision string) (string, error) {
	var out strings.Builder
	err := s.act(func() error {
		commit, err := s.resolve(revision)
		for _, status := range s.latestStatuses(commit) {
			fmt.Fprintln(&out, strings.TrimSpace(status.Name+" "+status.State+" "+status.Description))
		}
		return err
	})
	return out.String(), err
}

// Reviews describes a pull request's reviews, dismissals and comments, one to a line.
func (s *Server) Reviews(number int) (string, error) {
	var out strings.Builder
	err := s.actOn(number, func(p *pull) error {
		for _, e := range p.events {
			var what string
			switch e.kind {
			case approved:
				what = "approved " + e.head
			case rejected:
				what = "rejected " + e.head
			case dismissed:
				what = "dismissed"
			case commented:
				what = strings.TrimSuffix("commented "+e.line.String(), " :0") // GitLab keeps a review's text on no line
			default:
				continue
			}
			fmt.Fprintln(&out, strings.TrimSpace(e.by.Login+" "+what+" "+e.body))
		}
		return nil
	})
	return out.String(), err
}

// String writes FILE:LINE, with a minus before the number of a removed line.
func (l Line) String() string {
	if l.IsRemoved {
		return fmt.Sprint(l.Path, ":-", l.Number)
	}
	return fmt.Sprint(l.Path, ":", l.Number)
}
