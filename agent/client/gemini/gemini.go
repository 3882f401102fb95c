// Package gemini describes Gemini CLI.
package gemini

import (
	"rein/agent/client"
	"rein/internal/document"
	"rein/internal/known"
)

const (
	settingsFile = ".gemini/settings.json"
	homeVariable = "GEMINI_CLI_HOME"
)

// Description is all that rein knows of Gemini CLI.
var Description = client.Description{
	Client: known.Client{
		ID: "gemini", Title: "Gemini CLI", Markers: []string{"GEMINI_CLI"},
		Programs: []string{"gemini-cli/bundle/gemini.js", "gemini-cli/dist/index.js"},
		SessionVariables: []string{
			"GEMINI_CLI_IN_SHELL=", "GEMINI_CLI_NO_RELAUNCH=", "GEMINI_CLI_IDE_",
			"GEMINI_SESSION_ID=", "GEMINI_PROJECT_DIR=", "GEMINI_CWD=", "GEMINI_PLANS_DIR=",
		},
		Home: ".gemini", SettingsVariable: "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
		ProjectSwitches: []string{settingsFile},
		HomeSwitches:    homeSwitches,
		HomeSecrets:     homeSecrets,
		OtherHomes:      []known.Home{{Variable: homeVariable, Usual: ".", Below: ".gemini", Switches: homeSwitches, Secrets: homeSecrets}},
		ProjectSettings: []string{settingsFile, ".gemini/policies/", ".gemini/.env"},
		Instructions:    []string{"GEMINI.md", "**/.gemini/**"},
		Commands: []known.Command{{
			AsPerson: true, Program: "rein", Words: "hook gemini",
			Example: "rein hook gemini < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	Events: dialect{},
	Hooks: &client.Hooks{
		File: settingsFile,
		Entries: []client.Entry{
			{Event: "SessionStart", Kind: client.Start},
			{Event: "BeforeTool", Kind: client.BeforeCall},
			{Event: "AfterTool", Kind: client.AfterCall, Matcher: "run_shell_command|write_file|replace|mcp_.*"},
			{Event: "AfterAgent", Kind: client.Stop},
			{Event: "BeforeAgent", Kind: client.Prompt},
		},
		Format: document.JSON5, InMilliseconds: true, OnlyJSON: true,
		Examine: examine,
	},
	// Gemini Code Assist has a .gemini folder in projects too, and Antigravity one in the user's home.
	Signs: &client.Signs{Project: []string{settingsFile}, Home: []string{"settings.json"}},
	Headless: &client.Headless{
		Review: reviewCommand, ReviewFile: &readOnly,
		// A project's .env could send the review to another server.
		Unwanted: []string{".gemini", ".agents", ".env", ".geminiignore"}, Obeyed: []string{"GEMINI.md", "AGENTS.md"},
		Work: workCommand, Permit: permit, Escape: escape, Stream: newStream,
	},
	Audit:   audit,
	Servers: &servers,

	// It could ask a person, but a hook cannot tell whether one is there. With nobody there it waits for ever.
	CanAsk:           false,
	OnlyHearsAfter:   true,
	ProjectVariable:  "GEMINI_PROJECT_DIR",
	UserHomeVariable: homeVariable,
	OwnInstructions:  []string{"GEMINI.md"},
}

var (
	homeSwitches = []string{"settings.json", "trustedFolders.json"}
	homeSecrets  = []string{"oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json", ".env"}
)
