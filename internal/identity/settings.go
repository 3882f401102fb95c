package identity

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/agent/llm"
	"rein/gate"
	"rein/internal/config"
)

// Settings are the user's own. No repository can change them.
type Settings struct {
	Reviewer Reviewer   `toml:"reviewer"`
	Guard    gate.Guard `toml:"guard"`
	Agent    BuiltIn    `toml:"agent"`
	Worker   Worker     `toml:"worker"`
	Notify   Notify     `toml:"notify"`
	Browser  Browser    `toml:"browser"`
}

// Browser says whether the sign-ins that browser tools show are kept, and for how long.
type Browser struct {
	KeepSignIns bool          `toml:"keep_sign_ins"`
	Expiry      gate.Duration `toml:"expiry"`
}

// Notify says where a call that waits for a person is announced.
type Notify struct {
	Command string        `toml:"command"`
	Webhook string        `toml:"webhook"`
	Wait    gate.Duration `toml:"wait"`
	// Always files a request even where the client could prompt by itself.
	Always bool `toml:"always"`
}

// IsSet reports whether there is a notifier.
func (n Notify) IsSet() bool { return n.Command != "" || n.Webhook != "" }

// Worker says who does delegated work, and within which limits.
type Worker struct {
	Use      Program       `toml:"use"` // "" takes the first that can run
	Command  string        `toml:"command"`
	Remote   string        `toml:"remote"`
	Model    string        `toml:"model"`
	Parallel gate.Count    `toml:"parallel"`
	Retries  uint8         `toml:"retries"`
	Budget   gate.Count    `toml:"budget"`
	Stall    gate.Duration `toml:"stall"`
	Timeout  gate.Duration `toml:"timeout"`
}

// BuiltIn is the [agent] section, on rein's own agent.
type BuiltIn struct {
	gate.Tuning
	Provider    llm.Provider  `toml:"provider"`
	BaseURL     string        `toml:"base_url"`
	KeyVariable string        `toml:"key_variable"`
	Approval    Approval      `toml:"approval"`
	IdleTimeout gate.Duration `toml:"idle_timeout"`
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
	Use         Program       `toml:"use"` // "" takes the first that can run
	Command     string        `toml:"command"`
	CodexModel  string        `toml:"codex_model"`
	ClaudeModel string        `toml:"claude_model"`
	ReinModel   string        `toml:"rein_model"`
	Stall       gate.Duration `toml:"stall"`
	Timeout     gate.Duration `toml:"timeout"`
}

// A Program is a kind of reviewer or worker.
type Program string

// The programs.
const (
	Codex   Program = "codex"
	Claude  Program = "claude"
	Command Program = "command"
	Rein    Program = "rein"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Program) UnmarshalText(text []byte) error {
	return config.OneOf(n, text, Codex, Claude, Command, Rein)
}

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
	return s, err
}

// OutsideSession drops the variables that tie a program to a coding agent's
// session. Logins and provider settings stay.
func OutsideSession(env []string) []string {
	prefixes := []string{
		"CLAUDE_CODE_SESSION_", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_SSE_PORT=", "CLAUDE_PID=", "CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=",
		"CLAUDE_PLUGIN_", "PLUGIN_ROOT=", "PLUGIN_DATA=", "CODEX_TOOL_CALL_ID=", "CODEX_VERSION=", "CODEX_CI=", "CODEX_SANDBOX",
	}
	for _, a := range agents {
		for _, marker := range a.markers {
			prefixes = append(prefixes, marker+"=")
		}
	}
	return slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(v, prefix) })
	})
}
