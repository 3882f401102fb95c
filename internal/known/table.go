// Code generated from the descriptions in agent/client by go generate. DO NOT EDIT.

package known

// Clients are in the order of agent/client/all.
var Clients = []Client{
	{
		ID:               "claude",
		Title:            "Claude Code",
		Markers:          []string{"CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
		Precedence:       1,
		SessionVariables: []string{"CLAUDE_CODE_SESSION_", "CLAUDE_CODE_ENTRYPOINT=", "CLAUDE_CODE_SSE_PORT=", "CLAUDE_PID=", "CLAUDE_PROJECT_DIR=", "CLAUDE_ENV_FILE=", "CLAUDE_PLUGIN_"},
		TempVariable:     "CLAUDE_CODE_TMPDIR",
		TokenVariable:    "CLAUDE_CODE_OAUTH_TOKEN",
		Home:             ".claude",
		HomeVariable:     "CLAUDE_CONFIG_DIR",
		ProjectSwitches:  []string{".claude/settings.json", ".claude/settings.local.json"},
		HomeSwitches:     []string{"settings.json"},
		HomeSecrets:      []string{".credentials.json"},
		Instructions:     []string{"CLAUDE.md", "**/.claude/**"},
		Commands: []Command{
			{
				Program:  "claude",
				Words:    "… *disableallhooks*",
				With:     "--settings",
				Example:  "claude --settings '{\"disableAllHooks\":true}'",
				Harmless: "claude --settings a.json",
			},
			{
				Program:  "claude",
				Words:    "plugin uninstall|disable|remove rein*",
				Example:  "claude plugin disable rein@rein",
				Harmless: "claude plugin list",
			},
		},
		IsHeadless: true,
	},
	{
		ID:               "codex",
		Title:            "Codex",
		Markers:          []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID"},
		Precedence:       2,
		SessionVariables: []string{"PLUGIN_ROOT=", "PLUGIN_DATA=", "CODEX_TOOL_CALL_ID=", "CODEX_VERSION=", "CODEX_CI=", "CODEX_SANDBOX"},
		Home:             ".codex",
		HomeVariable:     "CODEX_HOME",
		ProjectSwitches:  []string{".codex/hooks.json", ".codex/config.toml"},
		HomeSwitches:     []string{"hooks.json", "config.toml", "rules"},
		HomeSecrets:      []string{"auth.json"},
		Instructions:     []string{"**/.codex/**"},
		Commands: []Command{
			{
				Program:  "codex",
				Words:    "plugin uninstall|disable|remove rein*",
				Example:  "codex plugin remove rein@rein",
				Harmless: "codex plugin list",
			},
		},
		IsHeadless: true,
	},
	{
		ID:      "cursor",
		Title:   "Cursor",
		Markers: []string{"CURSOR_AGENT"},
	},
	{
		ID:      "gemini",
		Title:   "Gemini CLI",
		Markers: []string{"GEMINI_CLI"},
	},
	{
		ID:               "openclaw",
		Title:            "OpenClaw",
		Markers:          []string{"OPENCLAW_SHELL"},
		Home:             ".openclaw",
		HomeVariable:     "OPENCLAW_STATE_DIR",
		SettingsVariable: "OPENCLAW_CONFIG_PATH",
		ProjectSwitches:  []string{".openclaw/extensions"},
		HomeSwitches:     []string{"openclaw.json", ".env", "extensions", "state", "credentials", "devices"},
		Commands: []Command{
			{
				AsPerson: true,
				Program:  "rein",
				Words:    "hook openclaw",
				Example:  "rein hook openclaw < answer.json",
				Harmless: "rein hook pre-commit",
			},
			{
				AsPerson: true,
				Program:  "openclaw",
				Words:    "… /allow*|/deny*|*\"/allow*|*\"/deny*",
				Unless:   "message",
				Example:  "openclaw gateway call chat.send --params '{\"message\":\"/allow 1\"}'",
				Harmless: "openclaw message send -m 'Please send /allow 1'",
			},
			{
				Program:  "openclaw",
				Words:    "plugins disable|uninstall|remove|update … rein",
				Example:  "openclaw plugins disable rein",
				Harmless: "openclaw plugins disable other",
			},
			{
				Program:  "openclaw",
				Words:    "plugins install",
				Example:  "openclaw plugins install --force ./rein",
				Harmless: "openclaw plugins list",
			},
			{
				Program:  "openclaw",
				Words:    "config set|unset|patch",
				Example:  "openclaw config set plugins.enabled false",
				Harmless: "openclaw config get plugins",
			},
			{
				Program:  "openclaw",
				Words:    "gateway call config.set|config.patch|config.apply|plugins.set*|plugins.uninstall|plugins.install|chat.send|sessions.send",
				Example:  "openclaw gateway call config.patch",
				Harmless: "openclaw gateway call health",
			},
			{
				Program:  "openclaw",
				Words:    "pairing|devices approve",
				Example:  "openclaw pairing approve telegram CODE",
				Harmless: "openclaw pairing list",
			},
			{
				Program:  "openclaw",
				Words:    "reset|uninstall|configure|onboard",
				Example:  "openclaw reset",
				Harmless: "openclaw status",
			},
		},
	},
}
