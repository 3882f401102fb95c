//go:build integration

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// A giteaPull is one way to get Ann's two commits past Bob and onto main.
type giteaPull struct {
	button   string
	sameFile bool   // main has since changed other lines of the file
	approval string // "whole", "each" or "none"
	presser  string
}

func (p giteaPull) branch() string {
	moved := "other-file"
	if p.sameFile {
		moved = "same-file"
	}
	return strings.Join([]string{p.button, moved, p.approval, p.presser}, "_")
}

// giteaPulls gives each button every pair of the other choices.
func giteaPulls() (pulls []giteaPull) {
	for _, button := range []string{"merge", "rebase", "rebase-merge", "squash"} {
		pulls = append(pulls,
			giteaPull{button, false, "whole", "ann"}, giteaPull{button, false, "each", "bob"},
			giteaPull{button, true, "whole", "bob"}, giteaPull{button, true, "each", "ann"})
	}
	return append(pulls, giteaPull{"squash", true, "none", "bob"}, giteaPull{"merge", false, "none", "ann"})
}

func TestIntegrationGitea(t *testing.T) {
	g := startGitea(t, "ann", "bob")
	pulls := giteaPulls()
	g.call(t, "ann", "POST", "/user/repos", `{"name": "shop", "default_branch": "main"}`)
	g.call(t, "ann", "PUT", "/repos/ann/shop/collaborators/bob", `{"permission": "write"}`)

	work, reviews, moves := "", "", ""
	for _, p := range pulls {
		work += fmt.Sprintf(`git switch -qc %[1]s main
			for n in 20 30; do sed -i.old "s/^$n$/%[1]s $n/" %[1]s.txt; git commit -qam "Change line $n"; done
		`, p.branch())
		switch p.approval {
		case "whole":
			reviews += fmt.Sprintf("rein review approve main..%s\n", p.branch())
		case "each":
			reviews += fmt.Sprintf("rein review approve %[1]s~; rein review approve %[1]s\n", p.branch())
		}
		if p.sameFile {
			moves += fmt.Sprintf("sed -i.old 's/^1$/moved/' %s.txt\n", p.branch())
		}
	}
	var files []string
	for _, p := range pulls {
		files = append(files, p.branch()+".txt")
	}
	// The two share a clone without hooks until the push, which keeps the test quick.
	g.sh(t, "ann", `git init -q shop; cd shop; for f in `+strings.Join(files, " ")+`; do seq 40 >$f; done
		git add .; git commit -qm Start; rein init; git config core.hooksPath /dev/null
		rein trust add bob@example.com '`+g.sh(t, "bob", "rein trust key")+`'
		rein review approve; git commit -qm 'Add rein'
		`+work+"git switch -q main\n"+moves+"echo new >other.txt; git add other.txt; git commit -qam 'Move the base'")
	g.sh(t, "bob", "cd shop; rein review approve main\n"+reviews+"git remote add origin "+g.remote("bob")+"; git push -q origin main; git push -q --all origin; rein sync")

	for i, p := range pulls {
		t.Run(p.branch(), func(t *testing.T) {
			want := 0
			if p.approval == "none" {
				want = 1
			}
			pull := g.call(t, "ann", "POST", "/repos/ann/shop/pulls", fmt.Sprintf(`{"base": "main", "head": %[1]q, "title": %[1]q}`, p.branch()))
			g.verify(t, want, "pull_request", `{"pull_request": `+pull+`, "repository": {"default_branch": "main"}}`)

			before := g.tip(t, "main")
			g.call(t, p.presser, "POST", fmt.Sprintf("/repos/ann/shop/pulls/%d/merge", i+1), fmt.Sprintf(`{"Do": %q, "delete_branch_after_merge": true}`, p.button))
			after := g.tip(t, "main")
			if after == before || g.tip(t, p.branch()) != "" {
				t.Fatal("the pull request did not land, or its branch is still there")
			}
			g.verify(t, want, "push", fmt.Sprintf(`{"ref": "refs/heads/main", "before": %q, "after": %q, "repository": {"default_branch": "main"}}`, before, after))
		})
	}
}

func (g gitea) tip(t *testing.T, branch string) string {
	t.Helper()
	return g.sh(t, "gitea", "git --git-dir gitea/data/gitea-repositories/ann/shop.git for-each-ref --format='%(objectname)' refs/heads/"+branch)
}

// verify runs a job for the event, in a fresh clone by someone with no key.
func (g gitea) verify(t *testing.T, want int, event, payload string) {
	t.Helper()
	cmd := g.command(t, "runner", `job=$(mktemp -d); export GITHUB_EVENT_PATH=$job/event; cat >"$job/event"
		git clone -q --single-branch http://`+g.address+`/ann/shop.git "$job/clone"; exec rein -C "$job/clone" verify --json`)
	cmd.Env, cmd.Stdin = append(cmd.Env, "GITEA_ACTIONS=true", "GITHUB_EVENT_NAME="+event), strings.NewReader(payload)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	var verdict struct{ Commits []json.RawMessage }
	if err := json.Unmarshal(out, &verdict); err != nil || cmd.ProcessState.ExitCode() != want || len(verdict.Commits) == 0 {
		t.Errorf("%s: exit code %d, want %d and some commits judged\n%s%s", event, cmd.ProcessState.ExitCode(), want, out, &stderr)
	}
}
