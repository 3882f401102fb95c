package client

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/document"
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

// Hooks describes a project's file of hooks.
type Hooks struct {
	File    string // from the top of a project
	Entries []Entry
	// Source, if set, returns the plugin that is all of the file, which then has no Entries.
	Source func() string
	// Format, if set, reads a file that may hold more than JSON does.
	Format document.Format
	// IsFlat is set if the file has a version, and lists an event's handlers with no groups around them.
	IsFlat bool
	// InMilliseconds is set if a handler's time limit is not in seconds.
	InMilliseconds bool
	// OnlyJSON is set if the agent hears neither a hook's plain text nor its errors. Nor does such a client know "onFailure".
	OnlyJSON bool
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
	optional, isFlat bool
}

// hooks returns rein's entries. Users commit them, and a client may ask for trust in each again if it changes.
func (c *Description) hooks() (all []hook) {
	for _, e := range c.Hooks.Entries {
		h := handler{Type: "command", Command: c.script(e.Kind), Timeout: 60}
		if c.Hooks.OnlyJSON {
			h.Command = c.jsonScript(e)
		} else if e.Kind == BeforeCall {
			h.OnFailure = "block"
		}
		if c.Hooks.UsesOwnShell {
			h.Command = "exec /bin/sh -c '" + h.Command + "'"
		}
		if c.Hooks.InMilliseconds {
			h.Timeout *= 1000
		}
		all = append(all, hook{e.Event, group{e.Matcher, []handler{h}}, e.Optional, c.Hooks.IsFlat})
	}
	return all
}

func (c *Description) requiredHooks() []hook {
	return slices.DeleteFunc(c.hooks(), func(h hook) bool { return h.optional })
}

// owns tells rein's commands, and the bare one, from a user's script that calls rein.
func (c *Description) owns(command string) bool {
	run := "rein hook " + c.ID
	return command == run || strings.Contains(command, run) && strings.Contains(command, LinkDir)
}
