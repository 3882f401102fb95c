//go:build integration

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv"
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
	g := startGitea(t)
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

type gitea struct{ root, address string }

const giteaPassword = "only-for-this-test"

func startGitea(t *testing.T) gitea {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := gitea{t.TempDir(), listener.Addr().String()}
	_ = listener.Close()
	_, port, _ := net.SplitHostPort(g.address)
	settings := fmt.Sprintf(`WORK_PATH = %[1]s/gitea
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$50
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`, g.root, port)
	config := filepath.Join(g.root, "app.ini")
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	program, err := exec.LookPath("gitea")
	if err != nil {
		t.Fatalf("%v; run `. .ci/tools` first", err)
	}
	run := fmt.Sprintf("'%s' --work-path '%s/gitea' --config '%s' ", program, g.root, config)
	g.sh(t, "gitea", "mkdir gitea; "+run+"migrate; for u in ann bob; do "+run+
		"admin user create --username $u --email $u@example.com --must-change-password=false --password "+giteaPassword+"; done")

	var log bytes.Buffer
	server := g.command(t, "gitea", "exec "+run+"web")
	server.Stdout, server.Stderr, server.WaitDelay = &log, &log, time.Second
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill()
		if _ = server.Wait(); t.Failed() {
			t.Logf("Gitea's log:\n%s", &log)
		}
	})
	g.call(t, "ann", "GET", "/version", "")
	return g
}

func (g gitea) remote(user string) string {
	return "http://" + user + ":" + giteaPassword + "@" + g.address + "/ann/shop.git"
}

func (g gitea) command(t *testing.T, user, script string) *exec.Cmd {
	t.Helper()
	rein, err := exec.LookPath("rein")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-ec", script)
	if cmd.Env, err = testenv.Env(g.root, user, filepath.Dir(rein)); err != nil {
		t.Fatal(err)
	}
	cmd.Dir, cmd.Env = g.root, append(cmd.Env, "USER="+user)
	return cmd
}

func (g gitea) sh(t *testing.T, user, script string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := g.command(t, user, script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// call uses the API. It waits for a server that is starting, and for one that
// is still working out whether a pull request can be merged.
func (g gitea) call(t *testing.T, user, method, path, body string) string {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		request, err := http.NewRequestWithContext(t.Context(), method, "http://"+g.address+"/api/v1"+path, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.SetBasicAuth(user, giteaPassword)
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		if err == nil {
			answer, _ := io.ReadAll(response.Body)
			_ = response.Body.Close()
			if response.StatusCode < http.StatusMultipleChoices {
				return string(answer)
			}
			// It learns of a push a moment after taking it.
			if err = fmt.Errorf("%s: %s", response.Status, answer); !slices.Contains([]int{http.StatusMethodNotAllowed, http.StatusNotFound}, response.StatusCode) {
				deadline = time.Time{}
			}
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s %s: %v", method, path, err)
		}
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
