package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"rein/agent/client"
	"rein/internal/text"
)

// trust is what each user does once.
const trust = "start codex here, trust the folder, and accept rein's hooks (or use /hooks)"

type config struct {
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			Hash    string `toml:"trusted_hash"`
			Enabled *bool
		}
	}
}

func problem(what, fix string) []client.Problem { return []client.Problem{{Text: what, Fix: fix}} }

func examine(s client.SetUp) []client.Problem {
	if s.HasBOM {
		return problem("Codex ignores all of "+hooksFile+" for its byte order mark", "save it as UTF-8 without a BOM")
	}
	for _, key := range s.Keys {
		if key != "hooks" && key != "description" {
			return problem(fmt.Sprintf("Codex ignores all of %s for its key %q", hooksFile, key), "remove that key")
		}
	}
	if !s.Client.OnMachine() {
		return nil
	}
	file := filepath.Join(s.Client.HomeDir(), "config.toml")
	var c config
	data, err := client.ReadSettings(file)
	if err == nil {
		_, err = toml.Decode(data, &c)
	}
	// It keeps its trust under the path of the main work tree.
	tops := []string{s.Top, s.MainTop}
	switch {
	case err != nil:
		return problem("cannot tell whether Codex trusts its hooks: "+err.Error(), "edit "+text.Shell(file))
	case isOff(c.Features.Hooks):
		return problem("features.hooks = false switches its hooks off", "remove that setting from "+text.Shell(file))
	case !slices.ContainsFunc(tops, func(top string) bool { return c.Projects[top].Trust == "trusted" }):
		return problem("Codex does not trust this folder, so it skips rein's hooks", trust)
	}
	var untrusted []string
	for _, h := range s.Installed {
		if !slices.ContainsFunc(tops, func(top string) bool { return c.trusts(top, h) }) {
			untrusted = append(untrusted, h.Event)
		}
	}
	if len(untrusted) > 0 {
		return problem("Codex skips hooks that are untrusted or switched off: "+strings.Join(untrusted, ", "), trust)
	}
	return nil
}

func (c config) trusts(top string, h client.Installed) bool {
	state := c.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", filepath.Join(top, hooksFile), snakeCase(h.Event), h.Group, h.Handler)]
	return state.Hash != "" && !isOff(state.Enabled)
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

func snakeCase(event string) string {
	var name strings.Builder
	for i, letter := range event {
		if i > 0 && unicode.IsUpper(letter) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
}
