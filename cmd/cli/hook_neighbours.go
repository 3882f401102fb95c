package cli

import (
	"bytes"
	"io"

	"rein/githooks"
)

// These keep rein and other tools' git hooks working side by side.

// prePush judges a push, and then sees to its Git LFS content.
func (s *session) prePush(h githooks.Hook, args []string) error {
	input, err := io.ReadAll(s.stdin)
	if err != nil {
		return err
	}
	if err := s.answerPush(h.PrePush(args[0], bytes.NewReader(input))); err != nil {
		return err
	}
	return githooks.UploadLFS(s.repo, args, input, s.stderr)
}

// standIn answers a hook whose file does not lead to rein.
func (s *session) standIn(h githooks.Hook, name githooks.Name, args []string) error {
	if !githooks.MustStandIn(s.repo, name, s.mendHooks) {
		return nil
	}
	if !githooks.Reaches(s.repo, name) {
		s.warn("another tool has taken over the hooks, so a git older than 2.54 would skip rein; to mend that, run: rein init")
	}
	return s.answerGit(h, name, args)
}

func (s *session) mendHooks() {
	notes, err := githooks.Mend(s.repo, githooks.OwnPath)
	s.warnAll(notes)
	s.warnOf(err)
}

// checkHooks puts back the hooks that another tool has displaced, or else says so.
func (s *session) checkHooks() {
	if !githooks.AreDisplaced(s.repo) {
		return
	}
	if s.mendHooks(); githooks.AreDisplaced(s.repo) {
		s.warn(githooks.Displaced)
	}
}

func (s *session) warnAll(lines []string) {
	for _, line := range lines {
		s.warn(line)
	}
}
