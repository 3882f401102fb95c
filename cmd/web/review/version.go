package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"rein/gate"
	"rein/notes"
	"rein/project"
	"rein/project/comments"
	"rein/project/pulls"
)

// A version is a change as it was when the page was shown it.
type version struct {
	// name is what the page asked for, and "" is the change that the server was started for.
	name   string
	change gate.Change
}

func (v version) id() string {
	c := v.change
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s %s", c.Base, c.Tree, c.Tip, v.name)))
}

// A place is what a request is about: a version, and one of its commits or, with none, all of it.
type place struct {
	Version string  `json:"version"`
	Commit  gate.ID `json:"commit"`
}

// current returns what a name stands for now, in what the clone has.
func (s *Server) current(p *project.Project, name string) (gate.Change, error) {
	name = cmp.Or(name, s.options.Name)
	if pull, ok := pulls.NameIn(name); ok {
		return pulls.Take(p, pull)
	}
	if name != "" {
		return p.Gate.Select(name)
	}
	return p.Gate.Default(s.options.All)
}

// latest is current, after fetching the pull request if the name is one's.
func (s *Server) latest(name string, warn func(line string)) (gate.Change, error) {
	if pull, ok := pulls.NameIn(cmp.Or(name, s.options.Name)); ok {
		s.writing.Lock()
		defer s.writing.Unlock()
		if err := pulls.Bring(context.Background(), s.project(), pull.Number, warn); err != nil {
			return gate.Change{}, err
		}
	}
	return s.current(s.project(), name)
}

func (s *Server) remember(name string, c gate.Change) version {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := version{name, c}
	s.versions[v.id()] = v
	return v
}

func (s *Server) recall(id string) (version, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v, ok := s.versions[id]
	if !ok {
		return v, errors.New("this page has not shown that version of the change; reload it")
	}
	return v, nil
}

// trees returns the two sides of the whole change, or of one of its commits.
func (v version) trees(p *project.Project, commit gate.ID) (from, to gate.ID, err error) {
	if commit == "" {
		return v.change.Base, v.change.Tree, nil
	}
	for _, c := range v.change.Committed() {
		if c.ID == commit {
			own, err := p.Gate.Select(string(c.ID))
			return own.Base, own.Tree, err
		}
	}
	return "", "", errors.New("that commit is no part of the change")
}

type news struct {
	// MovedOn is set once the version's name stands for another.
	MovedOn bool `json:"moved_on"`
	// Records changes with each new comment, verdict and check.
	Records string `json:"records"`
}

func (s *Server) news(at place) (news, error) {
	v, err := s.recall(at.Version)
	if err != nil {
		return news{}, err
	}
	records, err := s.records()
	if err != nil {
		return news{}, err
	}
	// A name that stands for nothing now, as in the middle of a conflict, has moved on too.
	c, err := s.current(s.project(), v.name)
	return news{err != nil || version{v.name, c}.id() != v.id(), records}, nil
}

func (s *Server) records() (string, error) {
	tips, err := s.repo.ResolveAll(gate.ID(notes.Reviews), gate.ID(notes.Comments), gate.ID(notes.Evidence))
	return fmt.Sprint(tips) + comments.ForgeStamp(s.repo.CommonDir), err
}
