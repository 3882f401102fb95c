package client

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"rein/agent/adapter"
)

// linkDir, in the user's home, is where the hooks look when PATH lacks rein.
// Unlike a place in the project, neither a clone nor a sandboxed agent can fill it.
const linkDir = ".local/share/rein/bin"

// Link lets the hooks find the binary whatever the client's PATH.
func Link(binary string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	link := filepath.Join(home, linkDir, "rein")
	if binary == link {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	return renameio.Symlink(binary, link)
}

// FindsBinary reports whether the hooks would find rein from this environment.
func FindsBinary() bool {
	home, _ := os.UserHomeDir()
	_, errLink := exec.LookPath(filepath.Join(home, linkDir, "rein"))
	_, errPath := exec.LookPath("rein")
	return errLink == nil || errPath == nil
}

type handler struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

type hook struct {
	event string
	group
	// optional is set for one that only makes rein more exact. Its absence is no problem.
	optional bool
}

// hooks returns rein's entries. Users commit them, and Codex's trust is a hash of
// each, so any change here switches them off until every user trusts them again.
func (c Client) hooks() []hook {
	const (
		widen   = `PATH=$PATH:$HOME/` + linkDir + `; `
		ifFound = `command -v rein >/dev/null && `
		missing = `the rein binary is not found (binary-missing). A person must install rein, then run: rein init`
		tools   = "Bash|mcp__.*"
	)
	run := "rein hook " + string(c.ID)
	start := ifFound + "exec " + run + "; "
	entry := func(event, matcher, script, onFailure string) hook {
		if c.ID == adapter.Codex {
			// Codex uses the user's shell, which need not speak POSIX.
			script = "exec /bin/sh -c '" + script + "'"
		}
		return hook{event: event, group: group{matcher, []handler{{"command", script, 60, onFailure}}}}
	}
	all := []hook{
		entry("SessionStart", "", start+widen+ifFound+`echo "rein is not on PATH. Run it as: $(command -v rein)"; `+start+`echo "rein: `+missing+`"`, ""),
		entry("PreToolUse", "", widen+start+`echo "rein: tool call blocked: `+missing+`" >&2; exit 2`, "block"),
		entry("PostToolUse", tools, widen+start+"exit 0", ""),
	}
	if c.ID == adapter.Claude {
		all = append(all, entry("PostToolUseFailure", tools, widen+start+"exit 0", ""))
	}
	// At Stop, the exit code of a crash means "keep going", so none gets through.
	all = append(all, entry("Stop", "", widen+ifFound+run+"; exit 0", ""))
	if c.ID != adapter.Claude {
		return all
	}
	// Without this one, an edit's step ends only at the next event. In Codex, every user would have to trust it.
	afterEdit := entry("PostToolUse", "Edit|Write|MultiEdit|NotebookEdit", widen+start+"exit 0", "")
	afterEdit.optional = true
	return append(all, afterEdit)
}

func (c Client) requiredHooks() []hook {
	return slices.DeleteFunc(c.hooks(), func(h hook) bool { return h.optional })
}

// owns tells rein's commands, and the bare one, from a user's script that calls rein.
func (c Client) owns(command string) bool {
	run := "rein hook " + string(c.ID)
	return command == run || strings.Contains(command, run) && strings.Contains(command, linkDir)
}
