//go:build integration && linux

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"rein/internal/testenv/model"
)

// TestIntegrationClients drives the real coding clients, which .ci/tools
// installs, offline against a scripted model.
func TestIntegrationClients(t *testing.T) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	offline(t, []string{"REIN_TOOLS=" + cmp.Or(os.Getenv("REIN_TOOLS"), filepath.Join(cache, "rein-tools"))}, func(t *testing.T) {
		run := func(name string, c client, scene func(*testing.T, *desk, client)) {
			t.Run(name+"-"+c.name, func(t *testing.T) {
				t.Parallel()
				d := newDesk(t)
				d.install(c)
				scene(t, d, c)
			})
		}
		for _, c := range realClients {
			run("story", c, wholeStory)
			run("parent", c, knownAsParent)
			run("missing", c, missingBinaryBlocks)
			run("rejection", c, rejectionStands)
			run("worker", c, shipsAsWorker)
		}
		for _, c := range []client{claude, codex} {
			run("shell", c, shellChangeIsNoticed)
			run("guard", c, guardHoldsCall)
			run("undo", c, lostWorkComesBack)
			run("silent", c, silentReviewerApprovesNothing)
			run("comment", c, commentReachesAgent)
			run("plugin", c, pluginGuardsEdits)
		}
		run("borrowed", copilot, claudesHooksServe)
		run("once", copilot, eventIsJudgedOnce)
		run("atsigns", gemini, reviewerSeesAtSigns)
		run("commit", gemini, reinCommitRunsGitHooks)
		run("noshell", gemini, unguardedWorkerHasNoShell)
		run("codemode", inCodeMode(), wholeStory)
		run("server", opencode, opencodeServes)
		run("nested", opencode, readsNoNestedInstructions)
		run("dialogue", pi, piAsksPerson)
		for _, c := range []client{opencode, pi} {
			run("connected", c, workerLoadsPluginOnce)
		}
		run("requests", claude, costsFewRequests)
		run("sandbox", codex, sandboxSaysWhatToAllow)
		run("sandboxed-parent", inSandbox(codex), knownAsParent)
	})
}

const (
	defineGreeting = `rein dod new 'Greet the visitor' --criterion 'The greeting is kind :: grep -q welcome greet.sh'`
	greeting       = "echo welcome"
	approval       = `{"verdict":"approve","summary":"The greeting is kind.","findings":[]}`
)

func otherThan(c client) client {
	if c.name == codex.name {
		return claude
	}
	return codex
}

// Neither client can ask a person here, so neither may run the call.
func guardHoldsCall(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	d.Write("drafts/one.md", "words\n")
	v := d.start(c)
	const tidy = "find drafts -type f -delete"
	has(t, v.reply(c.shell(tidy)), "files.delete-work", "drafts/one.md")
	if !d.exists(filepath.Join(d.Dir, "drafts/one.md")) {
		t.Fatal("the call was run")
	}
	if c.name == codex.name {
		d.Sh(`rein guard approve -y "$(basename ~/.config/rein/guard/requests/*.json .json)"`)
		lacks(t, v.reply(c.shell(tidy)), "blocked")
		d.Sh("test ! -e drafts/one.md")
	}
	v.end()
}

// A script that the guard cannot see into destroys a person's work, and a file tool overwrites more of it.
func lostWorkComesBack(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	d.Write("../tidy.sh", "git clean -fdq\n")
	v := d.start(c)
	d.Write("drafts/one.md", "my own words\n") // after the session has started
	has(t, v.reply(c.shell("sh ../tidy.sh")), "work-lost", "drafts/one.md", "rein undo --lost 1 --yes")
	has(t, d.Sh("rein status"), "lost:", "drafts/one.md")
	v.run(0, "rein undo --lost 1 --yes")
	has(t, d.Sh("cat drafts/one.md"), "my own words")

	v.reply(c.read(filepath.Join(d.Dir, "drafts/one.md")))
	// Claude Code reports an edit's end, and Codex is told before its next call.
	results := v.reply(c.create(filepath.Join(d.Dir, "drafts/one.md"), "something else"))
	results += v.reply(c.create(filepath.Join(d.Dir, "drafts/two.md"), "more"))
	has(t, results, "work-lost", "drafts/one.md")
	v.end()
	has(t, d.Sh("rein undo drafts/one.md --yes; cat drafts/one.md"), "my own words")
}

func shellChangeIsNoticed(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	v := d.start(c)
	lacks(t, v.run(0, "echo words >README.md"), "dod-missing")
	has(t, v.run(0, "echo true >one.sh"), "source has changed with no definition of done", "one.sh")
	lacks(t, v.run(0, "ls"), "dod-missing")
	// Claude Code reports a command that failed with another event.
	has(t, v.reply(c.shell("echo true >two.sh; exit 3")), "source has changed with no definition of done", "two.sh")
	has(t, v.run(1, "git add . && git commit -m 'Add scripts'"), "commit blocked", "dod-missing")
	has(t, v.reply(model.Say("I give up.")), "before you stop")
	v.end()
}

func missingBinaryBlocks(t *testing.T, d *desk, c client) {
	d.adopt("--agents " + c.name)
	d.Sh(defineGreeting)
	v := d.start(c)
	v.reply(c.create(filepath.Join(d.Dir, "before.sh"), greeting))
	must(t, os.Remove(filepath.Join(d.bin, "rein")))
	has(t, v.reply(c.create(filepath.Join(d.Dir, "edit.sh"), greeting)), "binary-missing")
	has(t, v.reply(c.shell("touch shell.sh")), "binary-missing")
	// It must not hold the agent in a loop as well.
	v.end()
	if made := d.Sh("ls"); made != "before.sh" {
		t.Fatalf("the files are %q, want only before.sh", made)
	}
}

func silentReviewerApprovesNothing(t *testing.T, d *desk, c client) {
	must(t, os.Remove(filepath.Join(d.bin, otherThan(c).name)))
	d.adopt("--agents " + c.name)
	d.Write("greet.sh", greeting+"\n")
	d.models[c.name].Play(func(model.Request) model.Reply { return model.Say("Looks good to me. Approved!") })
	has(t, d.Sh(`git add greet.sh; rein review run || echo "[exit $?]"`), "[exit 126]", "verdict")
	if len(d.models[c.name].Requests()) == 0 {
		t.Fatal("the reviewer never asked its model")
	}
	has(t, d.Sh(`git commit -m Greet || echo "[exit $?]"`), "[exit 1]", "review-missing")
}

func pluginGuardsEdits(t *testing.T, d *desk, c client) {
	market, err := filepath.Abs("..")
	must(t, err)
	d.Env = append(d.Env, "MARKET="+market)
	d.adopt("--agents " + otherThan(c).name)
	if d.exists(c.settings) {
		t.Fatalf("%s would hide a fault of the plugin", c.settings)
	}
	if c.name == claude.name {
		d.Sh(`claude plugin validate --strict "$MARKET"; claude plugin validate --strict "$MARKET/plugin"
			claude plugin marketplace add "$MARKET"; claude plugin install rein@rein`)
	} else {
		d.Sh(`codex plugin marketplace add "$MARKET"; codex plugin add rein@rein`)
		d.trustHooks()
	}
	file := filepath.Join(d.Dir, "greet.sh")
	v := d.start(c)
	has(t, v.heard.Text, "rein gates this project", "rein:discover-codebase")
	has(t, v.reply(c.create(file, greeting)), "edit blocked", "dod-missing")
	if d.exists(file) {
		t.Fatal("the refused edit was made")
	}
	v.run(0, defineGreeting)
	v.reply(c.create(file, greeting))
	has(t, d.Sh("cat greet.sh"), greeting)
	has(t, v.reply(model.Say("The visitor is greeted.")), "before you stop")
	v.end()
}

func sandboxSaysWhatToAllow(t *testing.T, d *desk, c client) {
	// This hook stands in for the person who agrees when Codex asks to leave its sandbox.
	d.Write("../home/ann/yes.json", `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`)
	d.Write("../home/ann/.codex/hooks.json", `{"hooks":{"PermissionRequest":[{"hooks":[{"type":"command","command":"cat ~/yes.json"}]}]}}`)
	d.adopt("--agents codex")
	v := d.start(c, "--sandbox", "workspace-write", "-c", `approval_policy="on-request"`)
	has(t, v.run(128, "git branch probe"), "Read-only file system")

	v.run(0, defineGreeting)
	v.reply(c.create(filepath.Join(d.Dir, "greet.sh"), greeting))
	has(t, d.Sh("cat greet.sh"), greeting)
	v.run(0, "rein trail add 'Chose a warm word'")
	has(t, d.Git("--git-dir=.git/rein-trail", "grep", "-h", "", "refs/notes/rein/trail"), "Chose a warm word")

	d.models[claude.name].Play(model.InOrder(claude.verdict(approval)))
	has(t, v.run(126, "rein review run --all"), "again with escalated permissions")
	v.shell = func(command string) model.Reply {
		return model.Call("exec_command", codexCommand{Command: command, Wait: codexWait, Permissions: "require_escalated", Why: "rein says so"})
	}
	v.run(0, "rein review run --all")
	v.run(0, "git add greet.sh && git commit -m 'Greet'")
	has(t, d.Git("log", "-1", "--format=%(trailers)"), "Rein-Agent: codex", "-greet-the-visitor")
	d.Sh("rein verify HEAD~..HEAD")
	has(t, v.reply(model.Say("The visitor is greeted.")), "before you stop")
	v.end()
}
