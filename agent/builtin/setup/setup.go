// Package setup gathers the built-in agent's settings, preset and keys.
package setup

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"rein/agent/builtin/llm"
	"rein/gate"
	"rein/project/identity"
)

// An Error is a choice that cannot work.
type Error string

func (e Error) Error() string { return string(e) }

// A Config is the settings in force, with every default filled in.
type Config struct {
	identity.BuiltIn
	Keys *Keys
}

// Layers are the sources of settings. A later one overrides an earlier, key by key.
type Layers struct {
	User    identity.BuiltIn
	Project gate.Tuning
	File    identity.BuiltIn // --config
	Flags   identity.BuiltIn
}

// Config merges the layers. Its Model is "" if the provider has no default.
func (l Layers) Config() (Config, error) {
	s := over(over(over(l.User, identity.BuiltIn{Tuning: l.Project}), l.File), l.Flags)
	s.Provider = cmp.Or(s.Provider, identity.DeepSeek)
	d := s.Provider.Defaults()
	u, err := url.Parse(cmp.Or(s.BaseURL, d.BaseURL))
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return Config{}, Error("the base URL must start with http:// or https:// and name a host")
	}
	if s.Provider == identity.OpenAI && llm.IsVendor(u.Hostname()) {
		d.Window, d.MaxTokens = 128_000, 32_000 // a model's reasoning counts as output
	}
	window := cmp.Or(s.ContextWindow, gate.Count(d.Window))
	s = over(identity.BuiltIn{
		Tuning: gate.Tuning{Model: d.Model, Preset: Minimal, ContextWindow: window, MaxTokens: min(gate.Count(d.MaxTokens), window/4),
			MaxSteps: 500, MaxOutput: min(16000, window), CommandTimeout: gate.Duration(5 * time.Minute)},
		Provider: s.Provider, BaseURL: d.BaseURL, KeyVariable: d.KeyVariable, Approval: identity.Prompt, IdleTimeout: gate.Duration(5 * time.Minute),
	}, s)
	if s.ContextWindow < 2048 || s.MaxTokens > s.ContextWindow/2 {
		return Config{}, Error(fmt.Sprintf("agent.context_window (%d) must be at least 2048, and twice agent.max_tokens (%d)", s.ContextWindow, s.MaxTokens))
	}
	dir, err := identity.Dir()
	return Config{s, &Keys{File: dir + "/credentials.toml", Variable: s.KeyVariable, Env: os.Environ()}}, err
}

func over(low, high identity.BuiltIn) identity.BuiltIn {
	// An endpoint, a key and a model are of no use to another provider.
	if high.Provider != "" && high.Provider != cmp.Or(low.Provider, identity.DeepSeek) {
		low.BaseURL, low.KeyVariable, low.Model, low.ContextWindow, low.MaxTokens = "", "", "", 0, 0
	}
	return identity.BuiltIn{
		Tuning: gate.Tuning{
			Model: cmp.Or(high.Model, low.Model), Preset: cmp.Or(high.Preset, low.Preset), Effort: cmp.Or(high.Effort, low.Effort),
			ContextWindow: cmp.Or(high.ContextWindow, low.ContextWindow), MaxTokens: cmp.Or(high.MaxTokens, low.MaxTokens),
			MaxSteps: cmp.Or(high.MaxSteps, low.MaxSteps), MaxOutput: cmp.Or(high.MaxOutput, low.MaxOutput),
			CommandTimeout: cmp.Or(high.CommandTimeout, low.CommandTimeout),
		},
		Provider: cmp.Or(high.Provider, low.Provider), BaseURL: cmp.Or(high.BaseURL, low.BaseURL), KeyVariable: cmp.Or(high.KeyVariable, low.KeyVariable),
		Approval: cmp.Or(high.Approval, low.Approval), IdleTimeout: cmp.Or(high.IdleTimeout, low.IdleTimeout),
	}
}

// Address is the base URL without a password or a query, fit to show and to store.
func (c Config) Address() string {
	u, _ := url.Parse(c.BaseURL)
	return u.Scheme + "://" + u.Host + strings.TrimRight(u.Path, "/")
}

// key returns the key to send. A server that the user has named may need none.
func (c Config) key() (string, error) {
	key, err := c.Keys.Current()
	if key == "" && err == nil && c.BaseURL == c.Provider.Defaults().BaseURL {
		err = Error(fmt.Sprintf("there is no API key for %s: set %s, or write %[2]s = \"…\" in %s (mode 0600). "+
			"For another model, see: rein agent --help",
			c.Provider, c.KeyVariable, c.Keys.File))
	}
	return key, err
}

// Ready says what keeps a request from being sent.
func (c Config) Ready() error {
	if c.Model == "" {
		return Error("the provider " + string(c.Provider) + " has no default model; name one with --model, or as agent.model in your settings")
	}
	_, err := c.key()
	return err
}

// Client returns a client for the endpoint.
func (c Config) Client() *llm.Client {
	return &llm.Client{Provider: c.Provider, BaseURL: c.BaseURL, Key: c.key, Idle: time.Duration(c.IdleTimeout), Retries: 5, Backoff: 500 * time.Millisecond}
}
