package checks

import (
	"context"
	"path/filepath"

	"rein/gate/checks/outcome"
)

// runCommand runs a job's command. One that runs tests is set up so that its runners name them.
func (s *session) runCommand(ctx context.Context, job Job, dir string, env []string, command string) (ending, error) {
	if !job.Slot.RunsTests() {
		ended, err := s.shell(ctx, dir, env, command, nil)
		ended.List = outcome.List{}
		return ended, err
	}
	capture, err := outcome.NewCapture(ctx, outcome.Setup{
		Root: s.space.dir, Dir: dir, Files: s.space.files, Command: command, Env: env,
		StateDir: filepath.Join(s.space.toolsDir(s.Repo), "runners"), InsistsOnNames: job.insistsOnNames,
	})
	if err != nil {
		return ending{}, err
	}
	defer capture.Close()
	ended, err := s.shellInto(ctx, capture.Reader(), dir, capture.Env, command, nil)
	ended.List.IsComplete = ended.List.IsComplete && !ended.timedOut
	return ended, err
}
