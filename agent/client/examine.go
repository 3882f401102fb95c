package client

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"rein/agent/adapter"
	"rein/internal/text"
)

// A Problem is why a client would not run rein's hooks.
type Problem struct{ Text, Fix string }

// TrustCodex is what each user of Codex does once.
const TrustCodex = "start codex here, trust the folder, and accept rein's hooks (or use /hooks)"

// Examine looks at a client's set-up in a work tree. Codex keeps its trust under
// the path of the main one.
func (c Client) Examine(top, mainTop string) []Problem {
	settings, err := read(filepath.Join(top, c.File))
	var whole string
	if err == nil {
		whole, err = c.add(settings, c.requiredHooks())
	}
	switch {
	case err != nil:
		return []Problem{{c.File + ": " + err.Error(), "mend that file, then run: rein init"}}
	case whole != settings:
		return []Problem{{"rein's hooks are missing from " + c.File + ", or were changed", "rein init"}}
	}
	var problems []Problem
	if !FindsBinary() {
		problems = append(problems, Problem{"its hooks cannot find the rein binary", "rein init"})
	}
	if c.ID == adapter.Claude {
		return append(problems, c.examineClaude(top)...)
	}
	d, _ := parse(settings)
	return append(problems, c.examineCodex(d, top, mainTop)...)
}

// examineClaude asks the settings in the order in which they override one another.
func (c Client) examineClaude(top string) []Problem {
	for _, file := range []string{filepath.Join(top, ".claude/settings.local.json"), filepath.Join(top, c.File), filepath.Join(c.Home(), "settings.json")} {
		settings, _ := read(file)
		d, _ := parse(settings)
		if off := d.root.get("disableAllHooks"); off != nil && off.Kind == 't' {
			return []Problem{{"disableAllHooks switches its hooks off", "remove disableAllHooks from " + text.Shell(file)}}
		} else if off != nil {
			break
		}
	}
	return nil
}

type codexConfig struct {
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

func (c Client) examineCodex(d document, tops ...string) []Problem {
	if strings.HasPrefix(d.text, bom) {
		return []Problem{{"Codex ignores all of " + c.File + " for its byte order mark", "save it as UTF-8 without a BOM"}}
	}
	for _, member := range d.root.Items {
		if member.Name != "hooks" && member.Name != "description" {
			return []Problem{{fmt.Sprintf("Codex ignores all of %s for its key %q", c.File, member.Name), "remove that key"}}
		}
	}
	if !c.OnMachine() {
		return nil
	}
	file := filepath.Join(c.Home(), "config.toml")
	var config codexConfig
	data, err := read(file)
	if err == nil {
		_, err = toml.Decode(data, &config)
	}
	switch {
	case err != nil:
		return []Problem{{"cannot tell whether Codex trusts its hooks: " + err.Error(), "edit " + text.Shell(file)}}
	case isOff(config.Features.Hooks):
		return []Problem{{"features.hooks = false switches its hooks off", "remove that setting from " + text.Shell(file)}}
	case !slices.ContainsFunc(tops, func(top string) bool { return config.Projects[top].Trust == "trusted" }):
		return []Problem{{"Codex does not trust this folder, so it skips rein's hooks", TrustCodex}}
	}
	var untrusted []string
	for _, h := range c.requiredHooks() {
		i, j, _ := h.find(d)
		if !slices.ContainsFunc(tops, func(top string) bool {
			state := config.Hooks.State[fmt.Sprintf("%s:%s:%d:%d", filepath.Join(top, c.File), snakeCase(h.event), i, j)]
			return state.Hash != "" && !isOff(state.Enabled)
		}) {
			untrusted = append(untrusted, h.event)
		}
	}
	if len(untrusted) > 0 {
		return []Problem{{"Codex skips hooks that are untrusted or switched off: " + strings.Join(untrusted, ", "), TrustCodex}}
	}
	return nil
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

func snakeCase(event string) string {
	return strings.ToLower(strings.NewReplacer("Start", "_Start", "Tool", "_Tool", "Use", "_Use").Replace(event))
}
