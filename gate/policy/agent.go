package policy

import (
	"errors"
	"strconv"

	"rein/internal/config"
)

// Tuning is what both a user and a project may set for the built-in agent.
// A zero value leaves the choice to the layer below.
type Tuning struct {
	Model          string   `toml:"model"`           // the model to ask; the default depends on the provider
	Preset         string   `toml:"preset"`          // the system prompt and tools
	Effort         Effort   `toml:"effort"`          // how hard the model thinks (default: the provider's)
	ContextWindow  Count    `toml:"context_window"`  // the model's window, in tokens; the default depends on the provider
	MaxTokens      Count    `toml:"max_tokens"`      // the most for one reply; the default depends on the provider and the window
	MaxSteps       Count    `toml:"max_steps"`       // the most replies to one prompt
	MaxOutput      Count    `toml:"max_output"`      // the most bytes of one tool result
	CommandTimeout Duration `toml:"command_timeout"` // the time for one command; the model may ask for up to an hour
}

// Agent is the policy's [agent] section.
type Agent struct {
	Tuning
	Provider    usersOwn `toml:"provider"`
	BaseURL     usersOwn `toml:"base_url"`
	KeyVariable usersOwn `toml:"key_variable"`
	Approval    usersOwn `toml:"approval"`
	IdleTimeout usersOwn `toml:"idle_timeout"`
}

type usersOwn struct{}

func (*usersOwn) UnmarshalText([]byte) error {
	return errors.New("a project cannot set this; it belongs in each user's own rein/config.toml")
}

// Effort is how hard a model thinks.
type Effort string

// UnmarshalText accepts the name of an effort.
func (e *Effort) UnmarshalText(text []byte) error {
	return config.OneOf(e, text, "none", "low", "high", "max")
}

// A Count is a whole number above 0.
type Count int

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Count) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 32)
	if err != nil || n <= 0 {
		return errors.New("the value must be a whole number above 0")
	}
	*c = Count(n)
	return nil
}
