package client

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/state"
)

// LinkDir is where the hooks look, in the user's home, when PATH lacks rein.
// Unlike a place in the project, neither a clone nor a sandboxed agent can fill it.
const LinkDir = ".local/share/rein/bin"

// Link lets the hooks find the binary whatever the client's PATH.
func Link(binary string) error {
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	link := filepath.Join(home, LinkDir, "rein")
	if binary == link {
		return nil
	}
	return state.Symlink(binary, link)
}

// FindsBinary reports whether the hooks would find rein from this environment.
func FindsBinary() bool {
	home, _ := os.UserHomeDir()
	_, errLink := exec.LookPath(filepath.Join(home, LinkDir, "rein"))
	_, errPath := exec.LookPath("rein")
	return errLink == nil || errPath == nil
}

// Hooks describes a project's file of hooks, in the nested form that several clients share.
type Hooks struct {
	File    string // from the top of a project
	Entries []Entry
	// Source, if set, returns the plugin that is all of the file, which then has no Entries.
	Source func() string
	// UsesOwnShell is set if the client runs a hook in the user's shell, which need not speak POSIX.
	UsesOwnShell bool
	// Trust, if set, is what each user must do once before the client runs the hooks.
	Trust string
	// Examine, if set, finds what else would keep it from running them.
	Examine func(SetUp) []Problem
}

// An Entry is one of rein's hooks.
type Entry struct {
	Event   string // the client's name for it
	Kind    Kind
	Matcher string
	// Optional is set for one that only makes rein more exact. Its absence is no problem.
	Optional bool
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
	optional bool
}

// hooks returns rein's entries. Users commit them, and a client may ask for trust in each again if it changes.
func (c *Description) hooks() (all []hook) {
	for _, e := range c.Hooks.Entries {
		script := c.script(e.Kind)
		if c.Hooks.UsesOwnShell {
			script = "exec /bin/sh -c '" + script + "'"
		}
		h := handler{Type: "command", Command: script, Timeout: 60}
		if e.Kind == BeforeCall {
			h.OnFailure = "block"
		}
		all = append(all, hook{e.Event, group{e.Matcher, []handler{h}}, e.Optional})
	}
	return all
}

// script starts rein, and says what becomes of the event without it.
func (c *Description) script(kind Kind) string {
	const (
		widen   = `PATH=$PATH:$HOME/` + LinkDir + `; `
		ifFound = `command -v rein >/dev/null && `
		missing = `the rein binary is not found (binary-missing). A person must install rein, then run: rein init`
	)
	run := "rein hook " + c.ID
	start := ifFound + "exec " + run + "; "
	switch kind {
	case Start:
		return start + widen + ifFound + `echo "rein is not on PATH. Run it as: $(command -v rein)"; ` + start + `echo "rein: ` + missing + `"`
	case BeforeCall:
		return widen + start + `echo "rein: tool call blocked: ` + missing + `" >&2; exit 2`
	case Prompt:
		return widen + ifFound + run + " || true" // the exit code of a crash would swallow the prompt
	case Stop:
		return widen + ifFound + run + "; exit 0" // the exit code of a crash would mean "keep going"
	default:
		return widen + start + "exit 0"
	}
}

func (c *Description) requiredHooks() []hook {
	return slices.DeleteFunc(c.hooks(), func(h hook) bool { return h.optional })
}

// owns tells rein's commands, and the bare one, from a user's script that calls rein.
func (c *Description) owns(command string) bool {
	run := "rein hook " + c.ID
	return command == run || strings.Contains(command, run) && strings.Contains(command, LinkDir)
}
