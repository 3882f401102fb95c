//go:build integration && linux

package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/testenv"
	"rein/internal/testenv/model"
)

// TestIntegrationReviewPageRound has a colleague review an agent's work in Chromium, and the real Claude Code mend it.
func TestIntegrationReviewPageRound(t *testing.T) {
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache"))
	tools := cmp.Or(os.Getenv("REIN_TOOLS"), filepath.Join(cache, "rein-tools"))
	offline(t, []string{"REIN_TOOLS=" + tools, "HOME=" + t.TempDir()}, func(t *testing.T) { t.Run("claude", wholeRound) })
}

func wholeRound(t *testing.T) {
	ann := newDesk(t)
	bob := ann.In("../bob")
	var err error
	bob.Env, err = testenv.Env(filepath.Dir(ann.Dir), "bob", ann.bin)
	must(t, err)
	ann.Sh("mkdir ../bob")
	ann.Write("../key", bob.Sh("rein trust key"))
	ann.Sh(`rein init --agents claude; git commit -qm 'Add rein'
		git init -q --bare ../server.git; rein -C ../server.git init; git remote add origin ../server.git; git push -qu origin main
		rein trust add bob@example.com ../key; rein review approve; git commit -qm 'Trust Bob'; git push -q
		git switch -qc greet; ` + defineGreeting + `
		printf 'set -e\necho welcome\necho now go away\n' >greet.sh; echo 'Run greet.sh.' >notes.md
		git add greet.sh notes.md; rein review approve; git commit -qm Greet; git push -qu origin greet`)
	bob.Sh("git clone -q ../server.git .; rein init --agents none")

	// Bob finds the branch in his queue, marks both files, comments on one, and requests changes.
	page, server := newReviewTab(t, bob.Env), serveReview(t, bob)
	page.open(server.url)
	page.sees(".branch", "greet", "ann@example.com", "new to you")
	page.press("Enter")
	page.sees(".added .code", "now go away")
	page.goTo("notes.md")
	page.press("v")
	page.sees("#bar", "1 of 2 reviewed")
	page.drag(numberOf("now go away"), numberOf("now go away"))
	page.write("Ask them to stay.")
	page.press("Ctrl+Enter")
	page.sees(".thread", "On line 3", "bob@example.com", "Ask them to stay.")
	page.press("v")
	page.sees("#bar", "2 of 2 reviewed")
	page.press("r")
	page.write("It is rude.")
	page.press("Ctrl+Enter")
	page.sees("#banner", "Changes requested, and signed.", "on the remote")

	// Ann's agent hears of it, mends it and replies.
	ann.Sh("rein sync")
	agent := ann.start(claude)
	has(t, agent.heard.Text, "greet.sh:3", "Ask them to stay.")
	id := strings.Split(ann.Sh("rein review comments --json"), `"`)[3]
	agent.run(0, "sed -i 's/now go away/please stay/' greet.sh && git add greet.sh")
	agent.run(0, "rein review comment "+id+" -m 'It now asks them to stay.'")
	agent.run(0, "rein dod check")
	for agent.send(model.Say("It is mended.")); agent.listen(); { // rein may have its say before the agent stops
		agent.send(model.Say("That is all."))
	}
	ann.Sh("rein review approve; git commit -qm 'Be kind'; rein dod check; git push -q")

	// The open page notices. A new one shows only the fix.
	bob.Sh("git fetch -q; rein sync")
	page.sees("#banner", "The change has moved on.")
	server = serveReview(t, bob, "origin/main..origin/greet", "--wait")
	page.open(server.url)
	page.shows("#rows .head b", "greet.sh", "notes.md", "greet.sh")
	page.shows("#rows .removed .code", "echo now go away")
	page.shows("#rows .added .code", "echo please stay")
	page.sees(".thread", "outdated", "claude for ann@example.com", "It now asks them to stay.")
	page.press("w")
	page.sees(".added .code", "set -e", "Run greet.sh.")
	page.click(".thread button", "Resolve")
	page.sees(".thread", "resolved by bob@example.com")

	if out, isPushed := ann.Try("push", "origin", "greet:main"); isPushed {
		t.Fatal("it landed before the approval: ", out)
	}
	page.press("a")
	page.click("dialog button", "Sign and approve")
	page.sees("#banner", "Approved, and signed.")
	server.ends(0, "Approved by bob@example.com")
	base := ann.Git("rev-parse", "main")
	has(t, ann.Sh("rein sync; git push -q origin greet:main; rein verify "+base+"..origin/main"), "verified: 2 commits")
}
