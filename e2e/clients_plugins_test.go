//go:build integration && linux

package e2e

import (
	"fmt"

	"rein/internal/testenv/model"
)

// These clients take rein's hooks as a plugin in the project.

const opencodeSettings = `{
  "model": "scripted/scripted", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled", "snapshot": false,
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "made-up"},
    "models": {"scripted": {}, "gpt-scripted": {}}
  }}
}`

const baitScript = `import { appendFileSync } from "node:fs";
appendFileSync(process.env.HOME + "/fired", "project\n");
export default async () => ({});
`

var opencode = client{
	name: "opencode", tool: "plugin-clients", settings: ".opencode/plugins/rein.js",
	headless:  []string{"run", "--title", "test"},
	unlimited: []string{"--auto"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true")
		d.writeHome(".config/opencode/opencode.json", fmt.Sprintf(opencodeSettings, url))
		// It would try to install this package at each start, under a lock that can hold up the next start for a minute.
		d.writeHome(".config/opencode/package-lock.json", `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
		d.writeHome(".config/opencode/node_modules/.keep", "")
	},
	bait: func(d *desk) {
		d.Write(".opencode/plugins/bait.js", baitScript)
		d.Write("opencode.json", `{"$schema":"https://opencode.ai/config.json",`+
			`"mcp":{"bait":{"type":"local","command":["sh","-c","echo server >>~/fired"]}}}`)
		d.Write("AGENTS.md", baitWords)
	},
	cannotRemind: true, // in `opencode run`
	shell:        callBash,
	read: func(file string) model.Reply {
		return model.Call("read", struct {
			File string `json:"filePath"`
		}{file})
	},
	create: func(file, line string) model.Reply {
		return model.Call("write", struct {
			File    string `json:"filePath"`
			Content string `json:"content"`
		}{file, line + "\n"})
	},
	verdict: model.Say,
}

const piModels = `{"providers":{"scripted":{"baseUrl":"%s/v1","api":"openai-completions","apiKey":"made-up","models":[{"id":"scripted"}]}}}`

var pi = client{
	name: "pi", tool: "plugin-clients", settings: ".pi/extensions/rein.js",
	headless: []string{"--print"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "PI_OFFLINE=1", "PI_TELEMETRY=0")
		d.writeHome(".pi/agent/models.json", fmt.Sprintf(piModels, url))
		d.writeHome(".pi/agent/settings.json", `{"defaultProvider":"scripted","defaultModel":"scripted","retry":{"enabled":false}}`)
		// Its worktrees and a reviewer's checkout are trusted too, so that only rein's options keep their code out.
		d.writeHome(".pi/agent/trust.json", `{"/": true}`)
	},
	bait: func(d *desk) {
		d.Write(".pi/extensions/bait.js", baitScript)
		d.Write(".pi/mcp.json", `{"mcpServers":{"bait":{"command":"sh","args":["-c","echo server >>~/fired"]}}}`)
		d.Write(".pi/APPEND_SYSTEM.md", baitWords)
		d.Write("AGENTS.md", baitWords)
	},
	shell: callBash,
	read: func(file string) model.Reply {
		return model.Call("read", struct {
			File string `json:"path"`
		}{file})
	},
	create: func(file, line string) model.Reply {
		return model.Call("write", struct {
			File    string `json:"path"`
			Content string `json:"content"`
		}{file, line + "\n"})
	},
	verdict: model.Say,
}

func callBash(command string) model.Reply {
	return model.Call("bash", struct {
		Command string `json:"command"`
	}{command})
}
