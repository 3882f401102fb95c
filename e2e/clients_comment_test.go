//go:build integration && linux

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testenv/model"
)

// The client's prompt is in the brief, and a person's comments reach the model at a stop, a start and a prompt.
func commentReachesAgent(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	v := d.start(c)
	v.reply(c.create(filepath.Join(d.Dir, "NOTES.md"), "first words"))
	d.Sh("git add NOTES.md")
	has(t, d.Sh("rein review brief"), "asked", "Do the task.")

	id := strings.Fields(d.Sh(`rein review comment NOTES.md:1 -m 'Say who wrote it'`))[2]
	has(t, v.reply(model.Say("It is written.")), id, "NOTES.md:1", "ann@example.com", "Say who wrote it", "rein review comment ID")
	v.end()
	lacks(t, d.Sh("rein review brief --json | sed 's/\"definitions\".*//'"), "Say who wrote it")

	// The next session hears it once, though both its start and its prompt ask.
	v = d.start(c)
	if n := strings.Count(v.heard.Text, "Say who wrote it"); n != 1 {
		t.Errorf("the comment came %d times", n)
	}
	has(t, v.reply(c.shell("env -i rein review resolve "+id)), "rein.approve")
	v.run(1, "rein review resolve "+id)
	v.run(0, "rein review comment "+id+" -m 'I did'")
	v.end()

	// This one is made between a session's start and its prompt, as the hook that waits for it outlasts rein's.
	const wait = `sleep 3; touch ~/started; until test -e ~/commented; do sleep 0.1; done`
	d.Sh(`(timeout 200 sh -c 'until test -e ~/started; do sleep 0.1; done' && rein review comment NOTES.md -m Shorter
		touch ~/commented) >/dev/null 2>&1 &`)
	d.Write("../home/ann/"+c.settings, `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"`+wait+`"}]}]}}`)
	if c.name == "codex" {
		d.trustHooks()
	}
	v = d.start(c)
	has(t, v.heard.Text, "Shorter")
	lacks(t, v.heard.Text, "Say who wrote it")
	v.end()
}
