package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/internal/git"
	"rein/internal/identity"
)

// A session is one run of rein: its streams and, once opened, its repository.
type session struct {
	stdin, stdout, stderr *os.File
	json                  bool
	progressShown         bool

	repo *git.Repo
	gate *gate.Gate
	user *identity.User
}

func (s *session) open() (err error) {
	if s.repo, err = git.Open("."); err != nil {
		return err
	}
	s.gate, s.user = gate.New(s.repo), identity.Of(s.repo)
	s.gate.IsLocal = s.user.Owns
	s.gate.Reviews().Progress = s.progress("reading records")
	return nil
}

func (s *session) close() {
	s.clearProgress()
	if s.repo != nil {
		s.repo.Close()
	}
}

// inRepo wraps an action that needs the repository.
func (s *session) inRepo(action cli.ActionFunc) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		if err := s.open(); err != nil {
			return err
		}
		return action(ctx)
	}
}

// rules returns the rules in force or, until any are committed, the work tree's.
func (s *session) rules() (gate.Rules, error) {
	rules, err := s.gate.Current()
	if rules == nil && err == nil {
		rules, err = s.draftRules()
	}
	if rules == nil && err == nil {
		err = gate.ErrNoPolicy
	}
	if err != nil {
		return gate.Rules{}, err
	}
	return *rules, nil
}

// draftRules reads the work tree's policy, and returns nil if it has none.
func (s *session) draftRules() (*gate.Rules, error) {
	policy, err := s.readFile(gate.PolicyFile)
	if policy == nil || err != nil {
		return nil, err
	}
	signers, err := s.readFile(gate.SignersFile)
	if err != nil {
		return nil, err
	}
	return gate.ParseRules(policy, signers)
}
