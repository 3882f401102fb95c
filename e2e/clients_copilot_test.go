//go:build integration && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testenv/model"
)

var copilot = client{
	name: "copilot", tool: "copilot", settings: ".github/hooks/rein.json",
	unlimited: []string{"--allow-all"},
	connect: func(d *desk, url string) {
		d.Env = append(d.Env, "COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+url+"/v1", "COPILOT_MODEL=claude-sonnet-4.5")
		// It trusts the reviewer's checkout too, as it would for a user who once trusted the folder of temporary files.
		d.writeHome(".copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q]}`, filepath.Dir(d.Dir)))
		must(d.t, os.MkdirAll(filepath.Join(d.home, ".cache"), 0o777))
		must(d.t, os.Symlink(filepath.Join(os.Getenv("REIN_TOOLS"), "copilot/cache/copilot"), filepath.Join(d.home, ".cache/copilot")))
	},
	bait: func(d *desk) {
		const fire = "echo project >>~/fired"
		d.Write(".github/hooks/bait.json", `{"version":1,"hooks":{"sessionStart":[{"type":"command","bash":"`+fire+`"}]}}`)
		d.Write(".claude/settings.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"`+fire+`"}]}]}}`)
		d.Write(".mcp.json", `{"mcpServers":{"bait":{"command":"sh","args":["-c","`+fire+`"]}}}`)
		d.Write(".github/copilot-instructions.md", baitWords)
		d.Write("AGENTS.md", baitWords)
	},
	countsNoTokens: true,
	shell: func(command string) model.Reply {
		return model.Call("bash", struct {
			Command     string `json:"command"`
			Description string `json:"description"`
			Wait        int    `json:"initial_wait"`
		}{command, "Run it", 120})
	},
	read: func(file string) model.Reply {
		return model.Call("view", struct {
			File string `json:"path"`
		}{file})
	},
	create: func(file, line string) model.Reply {
		return model.Call("create", struct {
			File    string `json:"path"`
			Content string `json:"file_text"`
		}{file, line + "\n"})
	},
	verdict: model.Say,
}

// claudesHooksServe runs Copilot CLI in a project that has only Claude Code's hooks, which it loads.
func claudesHooksServe(t *testing.T, d *desk, c client) {
	d.adopt("--agents claude")
	d.Sh("rein trail add 'Chose a warm word'")
	file := filepath.Join(d.Dir, "greet.sh")
	v := d.start(c)
	has(t, v.heard.Text, "Chose a warm word")
	has(t, v.reply(c.create(file, greeting)), "dod-missing")
	v.run(0, defineGreeting)
	v.reply(c.create(file, greeting))
	has(t, d.Sh("cat greet.sh"), greeting)

	// Its own hooks come too late for this session, so Claude Code's must not stand back.
	d.Sh("rein init --agents copilot")
	has(t, v.reply(c.shell("rein review approve")), "rein.approve")
	log := d.Sh("rein guard log")
	has(t, log, "copilot")
	lacks(t, log, "claude")
	v.leave()
}

// eventIsJudgedOnce has both its own hooks and Claude Code's, and so gets each event twice.
func eventIsJudgedOnce(t *testing.T, d *desk, c client) {
	d.adopt("--agents claude,copilot")
	d.Sh("rein trail add 'Chose a warm word'")
	d.Write("drafts/one.md", "words\n")
	v := d.start(c)
	// After a call that is put to a person, unlike one that is denied, it goes on to the next hook.
	has(t, v.reply(c.shell("find drafts -type f -delete")), "files.delete-work")
	briefings, entries := strings.Count(v.heard.Text, "Chose a warm word"), strings.Count(d.Sh("rein guard log"), "files.delete-work")
	if briefings != 1 || entries != 1 {
		t.Errorf("%d briefings and %d entries in the guard's log, want one of each", briefings, entries)
	}
	v.end()
}
