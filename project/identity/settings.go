package identity

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/forge/api"
	"rein/internal/config"
	"rein/internal/known"
)

// Settings are the user's own. No repository can change them.
type Settings struct {
	Reviewer Reviewer     `toml:"reviewer"`
	Guard    gate.Guard   `toml:"guard"`
	Agent    BuiltIn      `toml:"agent"`
	Worker   Worker       `toml:"worker"`
	Notify   Notify       `toml:"notify"`
	Browser  Browser      `toml:"browser"`
	Audit    Audit        `toml:"audit"`
	Undo     Undo         `toml:"undo"`
	Forge    api.Settings `toml:"forge"`
}

// Undo bounds the store of uncommitted work.
type Undo struct {
	Off    bool          `toml:"off"`     // take no snapshots of uncommitted work
	MaxMiB gate.Count    `toml:"max_mib"` // the most that the store holds, for all your work trees (default: 4096)
	MaxAge gate.Duration `toml:"max_age"` // how long a step is kept (default: `"30d"`)
}

// Browser says whether the sign-ins that browser tools show are kept, and for how long.
type Browser struct {
	KeepSignIns bool          `toml:"keep_sign_ins"` // keep the sign-ins that browser tools show, encrypted
	Expiry      gate.Duration `toml:"expiry"`        // how long a sign-in is kept (default: `"12h"`)
}

// Notify says where a call that waits for a person is announced.
type Notify struct {
	Command string        `toml:"command"` // a shell command that announces a waiting call
	Webhook string        `toml:"webhook"` // a Slack incoming webhook, or a topic on ntfy
	Wait    gate.Duration `toml:"wait"`    // how long a call waits for the answer
	Always  bool          `toml:"always"`  // file a request even where the client could prompt you
}

// IsSet reports whether there is a notifier.
func (n Notify) IsSet() bool { return n.Command != "" || n.Webhook != "" }

// Worker says who does delegated work, and within which limits.
type Worker struct {
	Use      Program       `toml:"use"`      // who does delegated work (default: the first that can run)
	Command  string        `toml:"command"`  // a shell command that does a task
	Remote   string        `toml:"remote"`   // where a command's `{branch}` is fetched from
	Model    string        `toml:"model"`    // the model to ask for (default: the worker's own)
	Parallel gate.Count    `toml:"parallel"` // how many workers run at a time
	Retries  uint8         `toml:"retries"`  // further attempts at a task that fails
	Budget   gate.Count    `toml:"budget"`   // the tokens that workers may spend before they wait for you
	Stall    gate.Duration `toml:"stall"`    // a worker that prints and writes nothing for this long is stopped
	Timeout  gate.Duration `toml:"timeout"`  // the most time for one attempt
}

// BuiltIn is the [agent] section, on rein's own agent.
type BuiltIn struct {
	gate.Tuning
	Provider    Provider      `toml:"provider"`     // whose API the agent speaks
	BaseURL     string        `toml:"base_url"`     // where requests go; the default depends on the provider
	KeyVariable string        `toml:"key_variable"` // the key's name, in the environment and in `credentials.toml`; the default depends on the provider
	Approval    Approval      `toml:"approval"`     // whether the guard's questions are put to you, granted or refused
	IdleTimeout gate.Duration `toml:"idle_timeout"` // how long the server may be silent
}

// Approval says who answers when the guard puts a call to a person.
type Approval string

// The choices.
const (
	Prompt Approval = "ask"
	Yes    Approval = "yes"
	Never  Approval = "never"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Approval) UnmarshalText(text []byte) error { return config.OneOf(a, text, Prompt, Yes, Never) }

// Reviewer says who reviews for rein review run.
type Reviewer struct {
	Use           Program       `toml:"use"`            // who reviews for `rein review run` (default: the first that can run)
	Command       string        `toml:"command"`        // a shell command that reviews
	CodexModel    string        `toml:"codex_model"`    // the model that Codex reviews with (default: the client's own)
	CopilotModel  string        `toml:"copilot_model"`  // the model that Copilot CLI reviews with (default: the client's own)
	GeminiModel   string        `toml:"gemini_model"`   // the model that Gemini CLI reviews with (default: the client's own)
	ClaudeModel   string        `toml:"claude_model"`   // the model that Claude Code reviews with (default: the client's own)
	OpencodeModel string        `toml:"opencode_model"` // the PROVIDER/MODEL that opencode reviews with (default: the client's own)
	PiModel       string        `toml:"pi_model"`       // the model that pi reviews with (default: the client's own)
	ReinModel     string        `toml:"rein_model"`     // the model that the built-in agent reviews with (default: the agent's own)
	Stall         gate.Duration `toml:"stall"`          // a reviewer that prints nothing for this long is stopped
	Timeout       gate.Duration `toml:"timeout"`        // the most time for one part of a review
}

// ModelFor returns the model that a program reviews with, or "" for its own choice.
func (r Reviewer) ModelFor(p Program) string {
	return map[Program]string{
		"codex": r.CodexModel, "claude": r.ClaudeModel, "copilot": r.CopilotModel, "gemini": r.GeminiModel,
		"opencode": r.OpencodeModel, "pi": r.PiModel, Rein: r.ReinModel,
	}[p]
}

// A Program is a kind of reviewer or worker: one of those below, or the id of a client that runs headless.
type Program string

// The programs that are no client.
const (
	Command Program = "command"
	Rein    Program = "rein"
)

// Programs lists them all.
func Programs() (all []Program) {
	for _, a := range agents() {
		if slices.ContainsFunc(known.Clients, func(c known.Client) bool { return c.ID == a.id && c.IsHeadless }) {
			all = append(all, Program(a.id))
		}
	}
	return append(all, Command, Rein)
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Program) UnmarshalText(text []byte) error { return config.OneOf(n, text, Programs()...) }

// SettingsFile is where the user's settings are kept.
func SettingsFile() (string, error) {
	dir, err := Dir()
	return filepath.Join(dir, "config.toml"), err
}

// ReadSettings returns the user's settings, or the defaults if they have none.
func ReadSettings() (Settings, error) {
	file, err := SettingsFile()
	if err != nil {
		return Settings{}, err
	}
	s, err := ReadSettingsFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
}

// ReadSettingsFile reads a file that has the form of the user's settings.
func ReadSettingsFile(file string) (Settings, error) {
	s := Settings{
		Reviewer: Reviewer{Stall: gate.Duration(10 * time.Minute), Timeout: gate.Duration(30 * time.Minute)},
		Worker:   Worker{Remote: "origin", Parallel: 3, Retries: 2, Stall: gate.Duration(10 * time.Minute), Timeout: gate.Duration(45 * time.Minute)},
	}
	data, err := config.ReadFile(file)
	if err != nil {
		return s, err
	}
	err = config.Decode(file, data, &s)
	if setting, message := s.Guard.Fault(); err == nil && setting != "" {
		err = config.Fault(file, data, setting, message)
	}
	if setting, message := s.Forge.Fault(); err == nil && setting != "" {
		err = config.Fault(file, data, setting, message)
	}
	return s, err
}

// OutsideSession drops the variables that tie a program to a coding agent's
// session, and those that hold rein's secrets. Logins and provider settings stay.
func OutsideSession(env []string) []string {
	prefixes := known.Collect(func(c known.Client) []string { return c.SessionVariables })
	for _, a := range agents() {
		for _, marker := range a.markers {
			prefixes = append(prefixes, marker+"=")
		}
	}
	return slices.DeleteFunc(known.WithoutSecrets(env), func(v string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
}
