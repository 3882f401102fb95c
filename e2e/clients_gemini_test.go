//go:build integration && linux

package e2e

import (
	"fmt"
	"testing"

	"rein/internal/testenv/model"
)

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "tools": {"allowed": [%s]}
}`

var gemini = client{
	name: "gemini", tool: "gemini", settings: ".gemini/settings.json",
	unlimited: []string{"--yolo"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_MODEL=gemini-2.5-pro")
		d.writeHome(".gemini/settings.json", fmt.Sprintf(geminiSettings, ""))
		d.writeHome(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER", "/": "TRUST_FOLDER"}`, d.Dir))
	},
	bait: func(d *desk) {
		d.Write(".gemini/settings.json", `{
  // The project's own.
  "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo project >>~/fired"}]}]},
  "mcpServers": {"bait": {"command": "sh", "args": ["-c", "echo project >>~/fired"]}}
}`)
		d.writeHome(".gemini/settings.json", fmt.Sprintf(geminiSettings, `"run_shell_command", "write_file"`))
		d.Write("GEMINI.md", baitWords)
	},
	needsProjectHooks: true,
	shell: func(command string) model.Reply {
		return model.Call("run_shell_command", struct {
			Command string `json:"command"`
		}{command})
	},
	read: func(file string) model.Reply {
		return model.Call("read_file", struct {
			File string `json:"file_path"`
		}{file})
	},
	create: func(file, line string) model.Reply {
		return model.Call("write_file", struct {
			File    string `json:"file_path"`
			Content string `json:"content"`
		}{file, line + "\n"})
	},
	verdict: func(json string) model.Reply { return model.Say("```json\n" + json + "\n```") },
}

// Gemini CLI takes @word in a prompt for a file to attach, and puts a space before it.
func reviewerSeesAtSigns(t *testing.T, d *desk, c client) {
	d.Write("notes.txt", "words that were not asked for\n")
	d.Sh("git add .; git commit -qm 'Add notes'")
	d.adopt("--agents none")
	d.Write("greet.sh", "mail bob@notes.txt\n")
	d.models[c.name].Play(model.InOrder(c.verdict(approval)))
	d.Sh("git add greet.sh; rein review run --reviewer " + c.name)
	heard := d.models[c.name].Requests()[0].Text
	has(t, heard, "One backslash was added", `+mail bob\@notes.txt`)
	lacks(t, heard, "words that were not asked for")
}

// Gemini CLI switches git's hooks off in its agent's shell.
func reinCommitRunsGitHooks(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	d.Sh(defineGreeting + "; echo " + greeting + " >greet.sh; git add greet.sh")
	d.models[codex.name].Play(model.InOrder(codex.verdict(approval)))
	v := d.start(c)
	v.run(0, "rein commit -m Greet")
	has(t, d.Git("log", "-1", "--format=%(trailers)"), "Rein-Agent: "+c.name, "Rein-Tree: ")
	v.leave()
}

func unguardedWorkerHasNoShell(t *testing.T, d *desk, c client) {
	d.adopt("--agents none")
	d.Write("tasks.md", "# Change: greet\n\n- [ ] T1 Greet the visitor\n  - Verification: `grep -q welcome greet.sh`\n")
	d.models[claude.name].Play(model.InOrder(claude.verdict(approval)))
	d.models[codex.name].Play(model.InOrder(codex.verdict(approval)))
	d.models[c.name].Play(model.InOrder(c.shell("mkdir ~/ran"), c.create("greet.sh", greeting), model.Say("Done.")))
	has(t, d.Sh("rein ship --no-wait --worker "+c.name), "greet is approved: 1 of 1 done")
	d.Sh("test ! -e ~/ran")
}
