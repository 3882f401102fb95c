// Package codex describes Codex.
package codex

import (
	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/internal/known"
)

const hooksFile = ".codex/hooks.json"

var ownPrompts = []string{"<subagent_notification", "<codex_internal_context", "<turn_aborted"}

// Description is all that rein knows of Codex.
var Description = client.Description{
	Client: known.Client{
		ID: "codex", Title: "Codex",
		// Started from Claude Code it keeps that one's variables, and the other way round is rare.
		Markers: []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"}, IDVariable: "CODEX_SESSION_ID", Precedence: 2,
		Programs:         []string{"codex", "codex-*-apple-darwin", "codex-*-unknown-linux-*", "codex-linux-sandbox", "codex/bin/codex.js"},
		SessionVariables: []string{"PLUGIN_ROOT=", "PLUGIN_DATA=", "CODEX_TOOL_CALL_ID=", "CODEX_VERSION=", "CODEX_CI=", "CODEX_SANDBOX"},
		Home:             ".codex", HomeVariable: "CODEX_HOME",
		ProjectSwitches: []string{hooksFile, ".codex/config.toml"},
		HomeSwitches:    []string{"hooks.json", "config.toml", "rules"},
		HomeSecrets:     []string{"auth.json"},
		ProjectSettings: []string{".codex/"},
		Instructions:    []string{"**/.codex/**"},
		Commands: []known.Command{{
			Program: "codex", Words: "plugin uninstall|disable|remove rein*",
			Example: "codex plugin remove rein@rein", Harmless: "codex plugin list",
		}, {
			AsPerson: true, Program: "rein", Words: "hook codex",
			Example: "rein hook codex < prompt.json", Harmless: "rein hook pre-commit",
		}},
		IsHeadless: true,
	},
	// It replaces a call's input only together with "allow".
	Events: hookjson.Dialect{OwnPrompts: ownPrompts, Tools: hookjson.ClaudeTools},
	// Its trust is a hash of each entry, so any change here switches one off until every user trusts it again.
	Hooks: &client.Hooks{
		File: hooksFile,
		Entries: []client.Entry{
			{Event: "SessionStart", Kind: client.Start},
			{Event: "PreToolUse", Kind: client.BeforeCall},
			{Event: "PostToolUse", Kind: client.AfterCall, Matcher: "Bash|mcp__.*"},
			{Event: "Stop", Kind: client.Stop},
			{Event: "UserPromptSubmit", Kind: client.Prompt},
		},
		UsesOwnShell: true,
		Trust:        trust,
		Examine:      examine,
	},
	Headless:    &client.Headless{Review: reviewCommand, Unwanted: []string{".codex", ".agents"}, Work: workCommand, Stream: newStream},
	Transcripts: &transcripts,
	Sandbox: &client.Sandbox{
		OfflineVariable: "CODEX_SANDBOX_NETWORK_DISABLED",
		Leave:           "run this command again with escalated permissions, outside the sandbox",
		AllowFolder:     "codex --add-dir",
	},
	Audit:       audit,
	Servers:     &servers,
	TypesUnseen: true,
}
