package cli

import (
	"os"
	"path/filepath"

	"rein/agent/adapter"
	"rein/agent/client"
	"rein/agent/client/openclaw"
	"rein/internal/text"
)

func (s *session) hookOpenClaw(args []string) error {
	switch {
	case len(args) == 0:
		return exitStatus(adapter.RunOpenClaw(s.stdin, s.stdout, s.stderr))
	case len(args) == 1 && args[0] == "install":
		return s.installOpenClaw()
	default:
		return usageError("this reads an event on standard input; to set up OpenClaw, run: rein hook openclaw install")
	}
}

// installOpenClaw prints a script, and leaves OpenClaw's settings to its own commands.
func (s *session) installOpenClaw() error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	binary, err := ownPath()
	if err != nil {
		return err
	}
	dir := filepath.Join(home, ".local/share/rein/openclaw")
	if err := openclaw.Write(dir); err != nil {
		return err
	}
	if err := client.Link(binary); err != nil {
		return err
	}
	s.say("# The plugin is written. To switch it on, run these, then restart OpenClaw's gateway:")
	s.say("openclaw plugins install --link --force --accept-capabilities " + text.Shell(dir))
	s.say("openclaw config set plugins.entries.rein.hooks.allowConversationAccess true")
	return nil
}
