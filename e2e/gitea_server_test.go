//go:build integration

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"rein/internal/testenv"
)

// A gitea is a real server on loopback.
type gitea struct {
	root, address string
	admin         string // the start of a command line for the server's own program
	stop          func()
}

const giteaPassword = "only-for-this-test"

func startGitea(t *testing.T, users ...string) gitea {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := gitea{root: t.TempDir(), address: listener.Addr().String()}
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
	g.admin = fmt.Sprintf("'%s' --work-path '%s/gitea' --config '%s' ", program, g.root, config)
	g.sh(t, "gitea", "mkdir gitea; "+g.admin+"migrate; for u in "+strings.Join(users, " ")+"; do "+g.admin+
		"admin user create --username $u --email $u@example.com --must-change-password=false --password "+giteaPassword+"; done")

	g.stop = g.background(t, "gitea", "exec "+g.admin+"web")
	g.call(t, users[0], "GET", "/version", "")
	return g
}

// background runs a script until stop is called or the test ends, and shows its output if the test fails.
func (g gitea) background(t *testing.T, user, script string) (stop func()) {
	var log bytes.Buffer
	cmd := g.command(t, user, script)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &log, &log, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(func() {
		if stop(); t.Failed() {
			t.Logf("the log of %s:\n%s", user, &log)
		}
	})
	return stop
}

// startRunner starts Gitea's own runner, which runs jobs on this machine and has no rein on its PATH.
func (g gitea) startRunner(t *testing.T) (stop func()) {
	program, err := exec.LookPath("gitea-runner")
	if err != nil {
		t.Fatalf("%v; run `. .ci/tools` first", err)
	}
	settings := fmt.Sprintf(`log: {level: debug}
runner: {capacity: 2, fetch_interval: 200ms, fetch_interval_max: 200ms, labels: ["ubuntu-latest:host", "rein-witness:host"]}
cache: {enabled: false}
container: {docker_host: "-"}
host: {workdir_parent: %q}
`, filepath.Join(g.root, "jobs"))
	if err := os.WriteFile(filepath.Join(g.root, "runner.yml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	run := withoutRein + "exec '" + program + "' --config runner.yml "
	token := g.sh(t, "gitea", g.admin+"actions generate-runner-token | tail -n 1")
	g.sh(t, "runner", run+"register --no-interactive --instance http://"+g.address+" --token "+token)
	return g.background(t, "runner", run+"daemon")
}

// withoutRein starts the script of someone who has not installed it.
const withoutRein = "PATH=${PATH#*:}; "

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
	cmd.Env, err = testenv.Env(g.root, user, filepath.Dir(rein))
	if err != nil {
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
		code, answer := g.try(t, user, method, path, body)
		if code/100 == 2 {
			return answer
		}
		// It learns of a push a moment after taking it.
		mayPass := slices.Contains([]int{0, http.StatusMethodNotAllowed, http.StatusNotFound}, code)
		if !mayPass || time.Now().After(deadline) {
			t.Fatalf("%s %s: %d %s", method, path, code, answer)
		}
	}
}

// try makes one request. The code is 0 where nothing answered.
func (g gitea) try(t *testing.T, user, method, path, body string) (code int, answer string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+g.address+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.SetBasicAuth(user, giteaPassword)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

// press signs in and presses a button on a page, for what the API has no call. It reports whether that worked.
func (g gitea) press(t *testing.T, user, path string) bool {
	jar, _ := cookiejar.New(nil)
	browser, site := http.Client{Jar: jar}, url.URL{Scheme: "http", Host: g.address}
	form := url.Values{"user_name": {user}, "password": {giteaPassword}}
	var code int
	for _, page := range []string{"/user/login", path} {
		for _, cookie := range jar.Cookies(&site) {
			form.Set(cookie.Name, cookie.Value) // one of them guards the forms
		}
		response, err := browser.PostForm(site.String()+page, form)
		if err != nil {
			t.Fatal(err)
		}
		code = response.StatusCode
		_ = response.Body.Close()
	}
	return code == http.StatusOK
}
