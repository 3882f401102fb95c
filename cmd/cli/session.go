package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"rein/agent/builtin"
	"rein/gate"
	"rein/internal/git"
	"rein/project"
	"rein/project/identity"
)

// A session is one run of rein: its streams and, once opened, its repository.
type session struct {
	stdin, stderr *os.File
	stdout        *output
	json          bool
	verbose       bool // checks show their output as it comes
	progressShown bool
	// reader is the built-in reviewer, where a session of the agent runs the command.
	reader func() (builtin.Reader, error)
	// asker, if set, asks a question in that session's own way.
	asker func(question string) bool

	project *project.Project
	repo    *git.Repo
	gate    *gate.Gate
	user    *identity.User
}

func (s *session) open() error {
	p, err := project.Here()
	if err == nil {
		s.use(p)
	}
	return err
}

func (s *session) use(p *project.Project) {
	s.project, s.repo, s.gate, s.user = p, p.Repo, p.Gate, p.User
	s.gate.Reviews().Progress = s.progress("reading records")
}

func (s *session) close() {
	s.clearProgress()
	if s.repo != nil {
		s.project.Close()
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
