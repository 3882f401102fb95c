package policy

import (
	"fmt"
	"path"
	"slices"

	"rein/internal/config"
)

// Guard is the [guard] section, of the policy or of the user's own settings.
// Package guard gives it its meaning.
type Guard struct {
	Preset Preset `toml:"preset"` // how readily a call is stopped (default: `"standard"`)
	// Protected are paths that no tool may change unasked: gitignore patterns in the
	// project, or paths that start with ~/ or //.
	Protected []string          `toml:"protected"` // paths that no tool may change unasked
	Actions   map[string]Action `toml:"actions"`   // what becomes of a call, by rule id or by pack, such as `cloud`
	Rules     []GuardRule       `toml:"rules"`     // rules of your own, each with one of `command`, `path` and `tool`
}

// An Action is what becomes of a tool call.
type Action string

// The actions, from the mildest.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// UnmarshalText accepts the name of an action.
func (a *Action) UnmarshalText(text []byte) error { return config.OneOf(a, text, Allow, Ask, Deny) }

// Above reports whether a is stricter than b.
func (a Action) Above(b Action) bool {
	order := []Action{Allow, Ask, Deny}
	return slices.Index(order, a) > slices.Index(order, b)
}

// A Preset says how readily the guard stops a call.
type Preset string

// UnmarshalText accepts the name of a preset.
func (p *Preset) UnmarshalText(text []byte) error {
	return config.OneOf(p, text, "permissive", "standard", "strict")
}

// A GuardRule is a user's own rule. It has one of Command, Path and Tool.
type GuardRule struct {
	ID      string `toml:"id"`      // the rule's name in verdicts and the log
	Command string `toml:"command"` // a program and words that follow it, each a pattern
	Path    string `toml:"path"`    // a path as in `guard.protected`, for any read or change
	Tool    string `toml:"tool"`    // a pattern for a tool's name
	Action  Action `toml:"action"`  // what becomes of a call that matches
	Reason  string `toml:"reason"`  // what the agent is told
}

// Fault returns the first setting that cannot work, and why.
func (g Guard) Fault() (setting, message string) {
	for _, r := range g.Rules {
		_, badCommand := path.Match(r.Command, "")
		_, badTool := path.Match(r.Tool, "")
		switch set := slices.DeleteFunc([]string{r.Command, r.Path, r.Tool}, func(s string) bool { return s == "" }); {
		case len(set) != 1:
			return "guard.rules", "each rule needs exactly one of command, path and tool"
		case badCommand != nil || badTool != nil || r.Path != "" && !validPattern(r.Path):
			return "guard.rules", fmt.Sprintf("%q is not a valid pattern", set[0])
		}
	}
	for _, pattern := range g.Protected {
		if !validPattern(pattern) {
			return "guard.protected", fmt.Sprintf("%q is not a valid pattern", pattern)
		}
	}
	return "", ""
}

func validPattern(pattern string) bool {
	if len(pattern) > 2 && pattern[:2] == "//" {
		pattern = pattern[1:]
	}
	return new(Pattern).UnmarshalText([]byte(pattern)) == nil
}

// IsZero reports whether the section sets nothing.
func (g Guard) IsZero() bool {
	return g.Preset == "" && len(g.Protected)+len(g.Actions)+len(g.Rules) == 0
}
