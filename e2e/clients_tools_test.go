//go:build integration && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"strconv"

	"rein/internal/testenv/model"
)

// realClients all go through the same story, and each is a reviewer and a worker.
var realClients = []client{
	claude,
	codex,
	copilot,
	gemini,
	opencode,
	pi,
}

// A client is how to run a real coding client, and how a model calls its tools.
type client struct {
	name      string   // rein's id for it, and its program
	tool      string   // the folder in which .ci/tools installs it
	settings  string   // the project's file of hooks
	headless  []string // arguments for a session that reads its prompt from stdin
	unlimited []string // arguments that leave every refusal to rein
	// connect points it at a scripted model, and trusts the project.
	connect func(d *desk, url string)
	// bait gives the project all that a reviewer must not load: code that adds "project" to ~/fired,
	// and instructions that hold baitWords.
	bait func(d *desk)
	// cannotRemind is set if no hook can keep its agent going at a stop.
	cannotRemind bool
	// needsProjectHooks is set if rein cannot bring its own to a worker, and countsNoTokens if a worker reports none.
	needsProjectHooks, countsNoTokens bool

	shell   func(command string) model.Reply
	read    func(file string) model.Reply
	create  func(file, line string) model.Reply
	verdict func(json string) model.Reply
}

// baitHooks gives both the project and the user a hook in the form that Claude Code introduced.
func baitHooks(d *desk, settings string) {
	const hook = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo %s >>~/fired"}]}]}}`
	d.Write(settings, fmt.Sprintf(hook, "project"))
	d.writeHome(settings, fmt.Sprintf(hook, "user"))
}

var claude = client{
	name: "claude", tool: "clients", settings: ".claude/settings.json",
	headless:  []string{"-p", "--permission-mode", "dontAsk"},
	unlimited: []string{"--allowedTools", "Bash,Write"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "ANTHROPIC_API_KEY=made-up", "ANTHROPIC_BASE_URL="+url, "CLAUDE_CODE_TMPDIR="+filepath.Join(d.Dir, "../.tmp"),
			"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1")
	},
	bait: func(d *desk) {
		baitHooks(d, ".claude/settings.json")
		d.Write("CLAUDE.md", baitWords)
	},
	shell: func(command string) model.Reply {
		return model.Call("Bash", struct {
			Command string `json:"command"`
		}{command})
	},
	read: func(file string) model.Reply {
		return model.Call("Read", struct {
			File string `json:"file_path"`
		}{file})
	},
	create: func(file, line string) model.Reply {
		return model.Call("Write", struct {
			File    string `json:"file_path"`
			Content string `json:"content"`
		}{file, line + "\n"})
	},
	verdict: func(json string) model.Reply { return model.Reply{Tool: "StructuredOutput", Input: json} },
}

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`

var codex = client{
	name: "codex", tool: "clients", settings: ".codex/hooks.json",
	headless:  []string{"exec"},
	unlimited: []string{"--sandbox", "danger-full-access"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "SCRIPTED_KEY=made-up")
		d.writeHome(".codex/config.toml", fmt.Sprintf(codexConfig, url, d.Dir))
	},
	bait: func(d *desk) {
		baitHooks(d, ".codex/hooks.json")
		d.Write("AGENTS.md", baitWords)
	},
	shell: func(command string) model.Reply {
		return model.Call("exec_command", codexCommand{Command: command, Wait: codexWait})
	},
	read: func(file string) model.Reply {
		return model.Call("exec_command", codexCommand{Command: "cat " + file, Wait: codexWait})
	},
	create: func(file, line string) model.Reply {
		return model.Reply{Tool: "apply_patch", Freeform: true, Input: "*** Begin Patch\n*** Add File: " + file + "\n+" + line + "\n*** End Patch\n"}
	},
	verdict: model.Say,
}

// inCodeMode returns Codex with its default kind of model, which calls tools from JavaScript.
func inCodeMode() client {
	script := func(call model.Reply) model.Reply {
		if call.Freeform {
			call.Input = strconv.Quote(call.Input)
		}
		return model.Reply{Tool: "exec", Freeform: true, Input: fmt.Sprintf(
			"// @exec: {\"yield_time_ms\": %d}\nconst r = await tools.%s(%s); text(r.output ?? r)", codexWait, call.Tool, call.Input)}
	}
	c := codex
	c.headless = []string{"exec", "--model", "gpt-6.3-astra"}
	c.shell = func(command string) model.Reply { return script(codex.shell(command)) }
	c.create = func(file, line string) model.Reply { return script(codex.create(file, line)) }
	return c
}

type codexCommand struct {
	Command     string `json:"cmd"`
	Wait        int    `json:"yield_time_ms"`
	Permissions string `json:"sandbox_permissions,omitempty"`
	Why         string `json:"justification,omitempty"`
}

// codexWait is the most milliseconds that Codex gives a command before it reports it as still running.
const codexWait = 30_000
