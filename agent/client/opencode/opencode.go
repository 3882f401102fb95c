// Package opencode describes opencode, and holds rein's plugin for it.
package opencode

import (
	_ "embed" // for the plugin
	"os"
	"strings"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/agent/client/pluginfile"
	"rein/internal/known"
)

//go:embed rein.js
var plugin string

// settingsFiles stand in each of its folders, and at the top of a project.
var settingsFiles = []string{"opencode.json", "opencode.jsonc"}

// switches are in each of its folders. It runs all that code in one process with rein's plugin.
var switches = []string{"opencode.json", "opencode.jsonc", "config.json", "plugins", "plugin", "tools", "tool"}

var offVariables = []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"}

// Description is all that rein knows of opencode.
var Description = client.Description{
	Client: known.Client{
		ID: "opencode", Title: "opencode",
		// rein's plugin sets the second.
		Markers: []string{"OPENCODE", "OPENCODE_SESSION_ID"}, IDVariable: "OPENCODE_SESSION_ID",
		Programs:         []string{"opencode", ".opencode", "opencode.exe"},
		SessionVariables: []string{"OPENCODE_PID=", "AGENT=1"},
		Home:             ".config/opencode", HomeVariable: "OPENCODE_CONFIG_DIR", SettingsVariable: "OPENCODE_CONFIG",
		ProjectSwitches: []string{
			"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
			".opencode/plugins", ".opencode/plugin", ".opencode/tools", ".opencode/tool",
		},
		HomeSwitches: switches,
		OtherHomes: []known.Home{
			{Usual: ".opencode", Switches: switches},
			{Variable: "XDG_CONFIG_HOME", Below: "opencode", Usual: ".config", Switches: switches},
			{Variable: "XDG_DATA_HOME", Below: "opencode", Usual: ".local/share", Secrets: logins},
		},
		OffVariables:    offVariables,
		ProjectSettings: []string{".opencode/", "opencode.json", "opencode.jsonc"},
		// Not all of its folder, where it also writes its plans.
		Instructions: []string{"**/.opencode/agent*/**", "**/.opencode/command*/**", "**/.opencode/mode*/**", "**/.opencode/skill*/**"},
		Commands: []known.Command{{
			Program: "opencode", With: "--pure",
			Example: "opencode run --pure 'tidy up'", Harmless: "opencode run 'tidy up'",
		}, {
			Program: "opencode", Words: "plugin|plug *",
			Example: "opencode plugin some-package", Harmless: "opencode models",
		}, {
			AsPerson: true, Program: "rein", Words: "hook opencode",
			Example: "rein hook opencode < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	Events: pluginfile.Dialect{Dialect: hookjson.Dialect{Tools: tools}, Translate: nameServer},
	Hooks:  &client.Hooks{File: ".opencode/plugins/rein.js", Source: source, Examine: examine},
	Headless: &client.Headless{
		Review: reviewCommand, ReviewEnv: reviewEnv,
		Unwanted: []string{".opencode"}, Obeyed: []string{"AGENTS.md", "CLAUDE.md", "CONTEXT.md", "opencode.json", "opencode.jsonc"},
		Work: workCommand, Permit: loadPlugin, Stream: newStream, CountsAsItGoes: true,
	},
	Audit:          audit,
	Servers:        &servers,
	OnlyHearsAfter: true,
}

func source() string { return pluginfile.Join(plugin) }

func examine(client.SetUp) (problems []client.Problem) {
	for _, name := range offVariables {
		if value := os.Getenv(name); value == "1" || strings.EqualFold(value, "true") {
			problems = append(problems, client.Problem{Text: name + " keeps opencode from loading rein's plugin", Fix: "unset " + name})
		}
	}
	return problems
}
