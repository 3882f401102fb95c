package main

import "strings"

// ownUses are the commands whose cost does not depend on the project's size.
func ownUses() []use {
	const (
		// Codex cannot prompt, so a call that needs a person becomes a request.
		request = `printf '{"session_id":"%s","cwd":"%s","hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"cat .env.%s"}}' $$ "$PWD" $$ |` +
			` rein hook codex || true; `
		notifier   = `printf '[notify]\ncommand = "true"\n' >"$XDG_CONFIG_HOME/rein/config.toml"`
		transcript = `echo '{"type":"assistant","timestamp":"2026-03-02T10:00:00Z","message":{"id":"1","model":"m","usage":{"input_tokens":9}}}' >../run.jsonl; `
		recorded   = transcript + "rein ledger add run ../run.jsonl; "
		marked     = recorded + "rein baseline mark; "
	)
	var all []use
	for _, c := range []contender{
		{command: "demo"}, {command: "version"}, {command: "help"},
		{command: "completion bash"}, {command: "completion zsh"}, {command: "completion fish"}, {command: "__complete re", says: "review"},
		{command: "agent sessions"}, {command: "agent preset list"},
		{command: "agent preset copy minimal mine", before: `rm -rf "$XDG_CONFIG_HOME/rein/presets"`},
		{command: "guard rules"}, {command: "guard stats", before: request}, {command: "guard pending", before: request},
		{command: "guard approve --yes $ARGUMENT", before: request + firstRequest}, {command: "guard deny $ARGUMENT", before: request + firstRequest},
		{command: "guard notify", before: notifier}, {command: "guard sign-ins"},
		{command: "guard accept --yes", before: `git checkout HEAD .rein; printf '[guard]\npreset = "permissive"\n' >>.rein/config.toml`},
		{command: "guard export", before: `printf '[audit]\nendpoint = "%s"\n' "$MODEL" >"$XDG_CONFIG_HOME/rein/config.toml"`},
		{command: "ledger", before: recorded}, {command: "ledger add run ../run.jsonl", before: transcript}, {command: "ledger remove run", before: recorded},
		{command: "baseline mark", before: recorded}, {command: "baseline show", before: marked},
		{command: "baseline compare", before: marked}, {command: "baseline clear", before: marked},
	} {
		name, _, _ := strings.Cut(c.command, " -")
		c.command = "rein " + c.command
		all = append(all, use{name: strings.TrimSuffix(name, " $ARGUMENT"), contender: c})
	}
	return all
}

const firstRequest = `rein guard pending --json | grep -o '"id":"[^"]*' | head -n 1 | cut -c 7-`
