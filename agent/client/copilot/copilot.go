// Package copilot describes Copilot CLI.
package copilot

import (
	"rein/agent/client"
	"rein/internal/known"
)

const (
	hooksFile         = ".github/hooks/rein.json"
	settingsFile      = ".github/copilot/settings.json"
	localSettingsFile = ".github/copilot/settings.local.json"
)

// Description is all that rein knows of Copilot CLI.
var Description = client.Description{
	Client: known.Client{
		ID: "copilot", Title: "Copilot CLI",
		Markers: []string{"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"}, IDVariable: "COPILOT_AGENT_SESSION_ID",
		Programs:         []string{"copilot", "@github/copilot/*.js"},
		SessionVariables: []string{"COPILOT_LOADER_PID=", "COPILOT_PROJECT_DIR=", "COPILOT_HOOK_DIR="},
		TokenVariable:    "COPILOT_GITHUB_TOKEN",
		Home:             ".copilot", HomeVariable: "COPILOT_HOME",
		// Projects keep git's hooks in .github/hooks too, so the folder as a whole is no switch.
		ProjectSwitches: []string{hooksFile, settingsFile, localSettingsFile},
		HomeSwitches:    []string{"settings.json", "config.json", "hooks"},
		HomeSecrets:     homeSecrets,
		ProjectSettings: []string{".github/hooks/*.json", ".github/copilot/"},
		LocalSettings:   localSettingsFile,
		Instructions: []string{
			"**/.github/copilot-instructions.md", "**/.github/instructions/**", "**/.github/agents/**", "**/.github/skills/**",
		},
		Commands: []known.Command{{
			Program: "copilot", Words: "config disableallhooks true|on",
			Example: "copilot config --repo disableAllHooks true", Harmless: "copilot config disableAllHooks",
		}, {
			Program: "copilot", Words: "config trustedfolders", With: "--rm",
			Example: "copilot config --rm trustedFolders", Harmless: "copilot config trustedFolders",
		}, {
			AsPerson: true, Program: "rein", Words: "hook copilot",
			Example: "rein hook copilot < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	Events: dialect{},
	// Under Claude Code's names for them, events say which they are, and are the same as those that it sends to that one's hooks.
	Hooks: &client.Hooks{
		File: hooksFile,
		Entries: []client.Entry{
			{Event: "SessionStart", Kind: client.Start},
			{Event: "PreToolUse", Kind: client.BeforeCall},
			{Event: "PostToolUse", Kind: client.AfterCall},
			{Event: "PostToolUseFailure", Kind: client.AfterCall},
			{Event: "Stop", Kind: client.Stop},
			{Event: "UserPromptSubmit", Kind: client.Prompt},
		},
		IsFlat: true, OnlyJSON: true,
		Examine: examine,
	},
	Borrows: &client.Borrowing{From: "claude", Sent: isOwnEvent},
	// Most projects have a .github folder, and editors make ~/.copilot.
	Signs: &client.Signs{Project: []string{hooksFile, settingsFile}, Home: []string{"config.json"}},
	Headless: &client.Headless{
		Review: reviewCommand, ReviewEnv: reviewEnv, Unwanted: []string{".github", ".claude", ".agents", ".mcp.json"},
		Work: workCommand, Permit: permit, Stream: newStream,
	},
	Audit:   audit,
	Servers: &servers,

	CanAsk:          true,
	ProjectVariable: "COPILOT_PROJECT_DIR",
}

// Where there is no keychain, config.json holds the login.
var homeSecrets = []string{"config.json", "mcp-oauth-config", "mcp-secrets"}
