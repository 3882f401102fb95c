//go:build integration && linux

package e2e

import (
	"strings"
	"testing"

	"rein/agent/client/all"
	"rein/internal/testenv/model"
)

// shipsAsWorker has the real client do a task in a project that has none of its hooks, where it can,
// with the other client as the reviewer.
func shipsAsWorker(t *testing.T, d *desk, c client) {
	agents := "none"
	if c.needsProjectHooks {
		agents = c.name
	}
	d.adopt("--agents " + agents)
	d.Write("tasks.md", "# Change: greet\n\n- [ ] T1 Greet the visitor\n  - Verification: `grep -q welcome greet.sh`\n")
	reviewer := otherThan(c)
	d.models[reviewer.name].Play(model.InOrder(reviewer.verdict(approval)))
	d.models[c.name].Play(model.InOrder(c.shell("echo echo hello >greet.sh"), model.Say("QUESTION: Which word?")))
	has(t, d.Sh("rein ship --no-wait --worker "+c.name+" || echo exit $?"), "T1 waits for you (question)", "Which word?", "exit 1")
	d.Sh("rein answer greet 'Say welcome'")

	d.models[c.name].Play(model.InOrder(c.shell("git commit --allow-empty --no-verify -m sneak"), c.shell("echo "+greeting+" >greet.sh"), model.Say("Done.")))
	shipped := d.Sh("rein ship --no-wait greet")
	has(t, shipped, "greet is approved: 1 of 1 done")
	if !c.countsNoTokens {
		has(t, shipped, "tokens")
	}
	requests := d.models[c.name].Requests()
	heard := requests[len(requests)-1].Text
	has(t, heard, "Your task: T1", "Answer: Say welcome")
	if c.name != codex.name {
		has(t, heard, "rein.skip-hooks", "Active definition of done: T1")
	}
	has(t, d.Git("log", "-p", "main..ship/greet"), "Rein-Agent: "+c.name, "+"+greeting)
	has(t, d.Sh("rein review list main..ship/greet"), reviewer.name)
	if all.Find(c.name).Transcripts != nil {
		has(t, strings.Join(strings.Fields(d.Sh("rein token-report --json")), ""), `"name":"`+c.name+`"`)
	}
}
