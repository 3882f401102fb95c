//go:build integration && linux

package e2e

import (
	"fmt"
	"strconv"

	"rein/internal/testenv/model"
)

// A client is how to run a real coding client, and how a model calls its tools.
type client struct {
	name      string
	settings  string   // the project's file of hooks
	headless  []string // arguments for a session that reads its prompt from stdin
	unlimited []string // arguments that leave every refusal to rein
	shell     func(command string) model.Reply
	read      func(file string) model.Reply
	create    func(file, line string) model.Reply
	verdict   func(json string) model.Reply
}

var claude = client{
	name: "claude", settings: ".claude/settings.json",
	headless:  []string{"-p", "--permission-mode", "dontAsk"},
	unlimited: []string{"--allowedTools", "Bash,Write"},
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

var codex = client{
	name: "codex", settings: ".codex/hooks.json",
	headless:  []string{"exec"},
	unlimited: []string{"--sandbox", "danger-full-access"},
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
