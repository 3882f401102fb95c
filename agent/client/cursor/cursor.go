// Package cursor describes Cursor, from its documentation: no test runs the real one.
package cursor

import (
	"rein/agent/client"
	"rein/internal/known"
)

const hooksFile = ".cursor/hooks.json"

// Description is all that rein knows of Cursor. It is no reviewer or worker, as its documentation
// names no way to keep it from loading a project's rules, hooks and servers.
var Description = client.Description{
	Client: known.Client{
		ID: "cursor", Title: "Cursor", Markers: []string{"CURSOR_AGENT"},
		Programs:         []string{"cursor-agent", "cursor-agent/versions/*/index.js", "cursor-cli/*/dist-package/index.js"},
		SessionVariables: []string{"CURSOR_PROJECT_DIR=", "CURSOR_TRANSCRIPT_PATH="},
		TokenVariable:    "CURSOR_API_KEY",
		Home:             ".cursor",
		ProjectSwitches:  []string{hooksFile},
		HomeSwitches:     []string{"hooks.json"},
		HomeSecrets:      []string{"auth.json"},
		ProjectSettings:  []string{".cursor/*.json"},
		Instructions:     []string{".cursorrules", "**/.cursor/**"},
		Commands: []known.Command{{
			AsPerson: true, Program: "rein", Words: "hook cursor",
			Example: "rein hook cursor < prompt.json", Harmless: "rein hook pre-commit",
		}},
	},
	Events: dialect{},
	// No entry has failClosed. With it, a call goes on only after an "allow", which might skip the user's own prompts.
	Hooks: &client.Hooks{
		File: hooksFile,
		Entries: []client.Entry{
			{Event: "sessionStart", Kind: client.Start},
			{Event: "preToolUse", Kind: client.BeforeCall},
			{Event: "postToolUse", Kind: client.AfterCall},
			{Event: "stop", Kind: client.Stop},
			{Event: "beforeSubmitPrompt", Kind: client.Prompt},
		},
		IsFlat: true, OnlyJSON: true, UsesOwnShell: true,
	},
	Borrows: &client.Borrowing{From: "claude", Sent: isOwnEvent},
	Audit:   audit,
	Servers: &servers,

	OnlyHearsAfter:  true,
	DeafAtPrompt:    true,
	ProjectVariable: "CURSOR_PROJECT_DIR",
}
