package identity

import (
	"path"
	"strings"
	"testing"

	"rein/internal/known"
	"rein/internal/process"
)

// parent makes a process of "BINARY | ARGUMENT...".
func parent(line string) process.Parent {
	binary, args, _ := strings.Cut(line, " | ")
	return process.Parent{Binary: binary, Args: strings.Fields(args)}
}

func TestAgentRunBy(t *testing.T) {
	const modules = "/none/lib/node_modules/"
	for id, lines := range map[string][]string{
		"claude": {
			modules + "@anthropic-ai/claude-code/bin/claude.exe | /none/bin/claude -p",
			"/none/.local/share/claude/versions/2.1.358 | 2.1.358",
			"/nix/store/h/bin/.claude-wrapped | claude",
			"/usr/bin/node | node " + modules + "@anthropic-ai/claude-code/cli.js",
			"/usr/bin/node | claude",
		},
		"codex": {
			modules + "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex | codex exec",
			"/opt/homebrew/Caskroom/codex/0.177.4/codex-aarch64-apple-darwin | cx",
			"codex | ", // it hides all but its name
		},
		"gemini": {
			"/usr/bin/node | /usr/bin/node --max-old-space-size=4096 " + modules + "@google/gemini-cli/bundle/gemini.js --yolo",
			"/usr/bin/node-22 | node -r ./trace.js " + modules + "@google/gemini-cli/dist/index.js",
			"/none/.bun/bin/bun | bun run " + modules + "@google/gemini-cli/bundle/gemini.js",
		},
		"copilot":  {"/usr/local/bin/copilot | copilot", "/usr/bin/node | node " + modules + "@github/copilot/npm-loader.js"},
		"cursor":   {"/none/cursor-agent/versions/2026.1/node | agent --use-system-ca /none/cursor-agent/versions/2026.1/index.js"},
		"opencode": {modules + "opencode-ai/bin/opencode.exe | x run", "/none/.opencode/bin/opencode | opencode"},
		"pi":       {"/usr/bin/node | pi", "/none/bun | bun " + modules + "@earendil-works/pi-coding-agent/dist/bundle/cli.js"},
		"openclaw": {"/usr/bin/node | openclaw-gateway"},
		"aider":    {"/usr/bin/python3.12 | python -X utf8 /none/.local/bin/aider", "/none/MacOS/Python | python3 -m aider"},
		"amp":      {"/none/.amp/bin/amp | amp", modules + "@ampcode/cli/bin/amp.exe | amp"},
		"cline":    {modules + "cline/bin/.cline | x"},
		"droid":    {"/none/.local/bin/droid | droid exec"},
		"goose":    {"/none/.local/bin/goose | goose session"},
		"kiro":     {"/none/.local/bin/kiro-cli-chat | kiro-cli-chat chat"},
		"rein":     {"/none/rein | rein agent", "/none/rein | /none/rein -C agent --json agent -p x"},
		"": {
			// A person's own programs and scripts.
			"/none/bin/pi | pi", "/none/.cargo/bin/amp | amp notes.txt", "/none/bin/claude-squad | claude-squad",
			"/none/bin/my-claude | my-claude",
			"/usr/bin/node | node /none/bin/pi", "/usr/bin/python3 | python3 /none/bin/amp", "/usr/bin/python3 | python3 /none/bin/droid",
			"/usr/bin/bash | bash /none/bin/claude", "/usr/bin/node | node /none/claude-code/release.js", "/usr/bin/node | node",
			// A client's name in an argument or a folder.
			"/usr/bin/make | make -C /none/claude", "/usr/bin/node | node /none/opencode", "/none/claude/bin/release | release",
			"/usr/bin/node | node /none/watch.js " + modules + "@google/gemini-cli/bundle/gemini.js",
			"/usr/bin/python3 | python3 -c run /none/bin/aider", "/usr/bin/python3 | python3 -m pytest aider",
			"/usr/bin/vim | vim " + modules + "@google/gemini-cli/bundle/gemini.js", "/none/rein | rein -C agent review approve",
			// Editors and desktop apps, which have terminals for people.
			"/usr/share/cursor/cursor | cursor --type=utility", "/usr/share/windsurf/windsurf | windsurf", "/usr/share/kiro/kiro | kiro",
			"/none/.cursor-server/bin/h/node | node /none/.cursor-server/bin/h/out/server-main.js", "/none/.local/bin/kiro-cli-term | zsh",
			"/Applications/Claude.app/Contents/MacOS/Claude | Claude", "/Applications/Codex.app/Contents/MacOS/Codex | Codex",
		},
	} {
		for _, line := range lines {
			if got, _ := agentRunBy(parent(line)); got != id {
				t.Errorf("%s: got %q, want %q", line, got, id)
			}
		}
	}
}

func TestTerminalHostsEndTheWalk(t *testing.T) {
	for line, isPersons := range map[string]bool{
		"/usr/bin/tmux | tmux":               true,
		"tmux: server | ":                    true,
		"sshd-session | sshd-session: a@pts": true,
		"login | ":                           true,
		"/usr/share/code/code | code":        true,
		"/A/Cursor Helper (Plugin) | x":      true,
		"/none/rein | rein guard notify 1":   true,
		"/usr/bin/script | script -c x":      false,
		"/usr/bin/sudo | sudo -E x":          false,
		"/usr/bin/bash | bash -c tmux":       false,
		"/none/rein | rein gate":             false,
	} {
		found := ancestryOf([]process.Parent{parent("/bin/sh | sh"), parent(line), parent("/none/droid | droid")})
		if (len(found.agents) == 0) != isPersons {
			t.Errorf("under %s: found %d agents", line, len(found.agents))
		}
	}
}

func TestProgramsArePatterns(t *testing.T) {
	for _, pattern := range append(known.Collect(func(c known.Client) []string { return c.Programs }), terminalHosts...) {
		if _, err := path.Match(pattern, ""); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func BenchmarkAncestry(b *testing.B) {
	for b.Loop() {
		ancestryOf(process.Parents())
	}
	b.ReportMetric(float64(len(process.Parents())), "parents")
}
