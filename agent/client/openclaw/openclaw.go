// Package openclaw describes OpenClaw, and holds rein's plugin for it, so that the binary alone can install that.
package openclaw

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of OpenClaw.
var Description = client.Description{
	Client: known.Client{
		ID: "openclaw", Title: "OpenClaw", Markers: []string{"OPENCLAW_SHELL"},
		Programs: []string{
			"openclaw", "openclaw-gateway", "openclaw-agent", "openclaw-node*", "openclaw/openclaw.mjs", "openclaw/dist/index.js",
		},
		Home: ".openclaw", HomeVariable: "OPENCLAW_STATE_DIR", SettingsVariable: "OPENCLAW_CONFIG_PATH",
		ProjectSwitches: []string{".openclaw/extensions"},
		HomeSwitches:    []string{"openclaw.json", ".env", "extensions", "state", "credentials", "devices"},
		Commands: []known.Command{{
			AsPerson: true, Program: "rein", Words: "hook openclaw",
			Example: "rein hook openclaw < answer.json", Harmless: "rein hook pre-commit",
		}, {
			AsPerson: true, Program: "openclaw", Words: `… /allow*|/deny*|*"/allow*|*"/deny*`, Unless: "message",
			Example:  `openclaw gateway call chat.send --params '{"message":"/allow 1"}'`,
			Harmless: "openclaw message send -m 'Please send /allow 1'",
		}, {
			Program: "openclaw", Words: "plugins disable|uninstall|remove|update … rein",
			Example: "openclaw plugins disable rein", Harmless: "openclaw plugins disable other",
		}, {
			Program: "openclaw", Words: "plugins install",
			Example: "openclaw plugins install --force ./rein", Harmless: "openclaw plugins list",
		}, {
			Program: "openclaw", Words: "config set|unset|patch",
			Example: "openclaw config set plugins.enabled false", Harmless: "openclaw config get plugins",
		}, {
			Program: "openclaw",
			Words:   "gateway call config.set|config.patch|config.apply|plugins.set*|plugins.uninstall|plugins.install|chat.send|sessions.send",
			Example: "openclaw gateway call config.patch", Harmless: "openclaw gateway call health",
		}, {
			Program: "openclaw", Words: "pairing|devices approve",
			Example: "openclaw pairing approve telegram CODE", Harmless: "openclaw pairing list",
		}, {
			Program: "openclaw", Words: "reset|uninstall|configure|onboard",
			Example: "openclaw reset", Harmless: "openclaw status",
		}},
	},
	Events:          dialect{},
	Audit:           audit,
	Plugin:          &client.Plugin{Write: writePlugin, Script: installScript},
	IsUnattended:    func() bool { return true },
	OnlyHearsAfter:  true,
	RepeatsBriefing: true,
}
