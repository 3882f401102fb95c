// Package pi describes pi, and holds rein's extension for it.
package pi

import (
	_ "embed" // for the extension

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/agent/client/pluginfile"
	"rein/internal/known"
)

//go:embed rein.js
var extension string

const (
	extensionFile = ".pi/extensions/rein.js"
	settingsFile  = ".pi/settings.json"
)

var logins = []string{"auth.json", "mcp-auth.json"}

// Description is all that rein knows of pi.
var Description = client.Description{
	Client: known.Client{
		ID: "pi", Title: "pi",
		Markers: []string{"PI_CODING_AGENT", "PI_SESSION_ID"}, IDVariable: "PI_SESSION_ID",
		Programs: []string{"pi-coding-agent/dist/cli.js", "pi-coding-agent/dist/*/cli.js"}, ProcessTitles: []string{"pi"},
		SessionVariables: []string{"PI_SESSION_FILE=", "PI_PROVIDER=", "PI_MODEL=", "PI_REASONING_LEVEL="},
		Home:             ".pi/agent", HomeVariable: "PI_CODING_AGENT_DIR",
		// Any extension can change a call after rein has judged it.
		ProjectSwitches: []string{".pi/extensions", settingsFile},
		HomeSwitches:    []string{"extensions", "settings.json", "trust.json"},
		HomeSecrets:     logins,
		ProjectSettings: []string{".pi/"},
		Instructions:    []string{"**/.pi/*SYSTEM.md", "**/.pi/prompts/**", "**/.pi/skills/**"},
		Commands: []known.Command{{
			Program: "pi", With: "--no-extensions -ne --no-approve -na", Unless: "list",
			Example: "pi --no-extensions -p 'tidy up'", Harmless: "pi -p 'tidy up'",
		}, {
			Program: "pi", Words: "install|config",
			Example: "pi install npm:some-package", Harmless: "pi list",
		}, {
			PrintsSecret: true, Program: "pi", Words: "auth print-api-key|print-bearer-token",
			Example: "pi auth print-api-key --provider openai", Harmless: "pi auth check --provider openai",
		}, {
			PrintsSecret: true, Program: "pi", Words: "auth check", With: "--credentials",
			Example: "pi auth check --provider openai --credentials", Harmless: "pi auth check --provider openai --json",
		}, {
			AsPerson: true, Program: "rein", Words: "hook pi",
			Example: "rein hook pi < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	Events:   pluginfile.Dialect{Dialect: hookjson.Dialect{Tools: tools}, Translate: expandPath},
	Hooks:    &client.Hooks{File: extensionFile, Source: source, Trust: trust, Examine: examine},
	Headless: &client.Headless{Review: reviewCommand, Work: workCommand, Permit: loadPlugin, Stream: newStream, CountsAsItGoes: true},
	Audit:    audit,
	Servers:  &servers,

	CanAsk:         true,
	OnlyHearsAfter: true,
}

func source() string { return pluginfile.Join(extension) }
