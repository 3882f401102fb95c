// Package claude describes Claude Code.
package claude

import (
	"os"
	"path/filepath"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/internal/known"
	"rein/internal/text"
)

const (
	settingsFile      = ".claude/settings.json"
	localSettingsFile = ".claude/settings.local.json"
)

var ownPrompts = []string{
	"<task-notification", "<system-reminder", "<teammate-message", "<cross-session-message", "<local-command-", "<bash-", "<tick",
	"Stop hook feedback:",
}

// Description is all that rein knows of Claude Code.
var Description = client.Description{
	Client: known.Client{
		ID: "claude", Title: "Claude Code",
		Markers: []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID"}, IDVariable: "CLAUDE_CODE_SESSION_ID", Precedence: 1,
		Editor:   known.Editor{Marker: "CLAUDECODE", Variable: "CLAUDE_CODE_SSE_PORT"},
		Programs: []string{"claude", "claude.exe", "claude/versions/[0-9]*", "claude-code/cli.js", "claude-agent-sdk/cli.js"},
		SessionVariables: []string{
			"CLAUDE_CODE_SESSION_", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_SSE_PORT=", "CLAUDE_PID=",
			"CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=", "CLAUDE_PLUGIN_",
		},
		TempVariable: "CLAUDE_CODE_TMPDIR", TokenVariable: "CLAUDE_CODE_OAUTH_TOKEN",
		Home: ".claude", HomeVariable: "CLAUDE_CONFIG_DIR",
		ProjectSwitches: []string{settingsFile, localSettingsFile},
		HomeSwitches:    []string{"settings.json"},
		HomeSecrets:     []string{".credentials.json"},
		ProjectSettings: []string{".claude/settings*.json"},
		LocalSettings:   localSettingsFile,
		Instructions:    []string{"CLAUDE.md", "**/.claude/**"},
		Commands: []known.Command{{
			Program: "claude", Words: "… *disableallhooks*", With: "--settings",
			Example: `claude --settings '{"disableAllHooks":true}'`, Harmless: "claude --settings a.json",
		}, {
			Program: "claude", Words: "plugin uninstall|disable|remove rein*",
			Example: "claude plugin disable rein@rein", Harmless: "claude plugin list",
		}, {
			AsPerson: true, Program: "rein", Words: "hook claude",
			Example: "rein hook claude < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	Events: hookjson.Dialect{ReplacesInput: true, OwnPrompts: ownPrompts, Tools: hookjson.ClaudeTools},
	Hooks: &client.Hooks{
		File: settingsFile,
		Entries: []client.Entry{
			{Event: "SessionStart", Kind: client.Start},
			{Event: "PreToolUse", Kind: client.BeforeCall},
			{Event: "PostToolUse", Kind: client.AfterCall, Matcher: "Bash|mcp__.*"},
			{Event: "PostToolUseFailure", Kind: client.AfterCall, Matcher: "Bash|mcp__.*"},
			{Event: "Stop", Kind: client.Stop},
			{Event: "UserPromptSubmit", Kind: client.Prompt},
			// Without this one, an edit's step ends only at the next event.
			{Event: "PostToolUse", Kind: client.AfterCall, Matcher: "Edit|Write|MultiEdit|NotebookEdit", Optional: true},
		},
		Examine: examine,
	},
	Headless:    &client.Headless{Review: reviewCommand, Work: workCommand, Stream: newStream, CountsAsItGoes: true},
	Audit:       audit,
	Servers:     &servers,
	Transcripts: &transcripts,

	CanAsk:          true,
	IsUnattended:    func() bool { return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" },
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	OwnInstructions: []string{"CLAUDE.md", ".claude/CLAUDE.md"},
}

// examine asks the settings in the order in which they override one another.
func examine(s client.SetUp) []client.Problem {
	files := []string{
		filepath.Join(s.Top, localSettingsFile),
		filepath.Join(s.Top, settingsFile),
		filepath.Join(s.Client.HomeDir(), "settings.json"),
	}
	if file := client.SwitchedBy("disableAllHooks", "true", files...); file != "" {
		return []client.Problem{{Text: "disableAllHooks switches its hooks off", Fix: "remove disableAllHooks from " + text.Shell(file)}}
	}
	return nil
}
