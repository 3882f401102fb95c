// Package gitea runs a real Gitea on loopback, for integration tests. `. .ci/tools` puts the program on PATH.
package gitea

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rein/internal/testenv"
)

const password = "only-for-this-test"

const settings = `WORK_PATH = %[1]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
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
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// Admin is the user who may do anything, such as add or rename another.
const Admin = "keeper"

// A Server is a Gitea that runs until its test ends.
type Server struct {
	URL    string
	t      testing.TB
	root   string
	web    *exec.Cmd
	tokens map[string]string
}

// Start starts a server with the named users, whose emails are NAME@example.com.
func Start(t testing.TB, users ...string) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	port := listener.Addr().(*net.TCPAddr).Port
	must(t, listener.Close())
	s := &Server{URL: fmt.Sprint("http://127.0.0.1:", port), t: t, root: t.TempDir(), tokens: map[string]string{}}
	must(t, os.WriteFile(filepath.Join(s.root, "app.ini"), fmt.Appendf(nil, settings, s.root, port), 0o600))
	s.Run("migrate")
	s.Run("admin", "user", "create", "--admin", "--username", Admin, "--email", Admin+"@example.com",
		"--must-change-password=false", "--password", password)

	var log strings.Builder
	s.web = s.command("web")
	s.web.Stdout, s.web.Stderr, s.web.WaitDelay = &log, &log, time.Second
	must(t, s.web.Start())
	t.Cleanup(func() {
		s.Stop()
		if t.Failed() {
			t.Logf("Gitea's log:\n%s", &log)
		}
	})
	s.Await("the server to start", func() bool {
		_, err := s.Try(Admin, http.MethodGet, "/version", "")
		return err == nil
	})
	for _, user := range users {
		s.AddUser(user)
	}
	return s
}

// Stop ends the server before its test does.
func (s *Server) Stop() {
	if s.web.ProcessState == nil {
		_ = s.web.Process.Kill()
		_ = s.web.Wait()
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *Server) command(args ...string) *exec.Cmd {
	s.t.Helper()
	program, err := exec.LookPath("gitea")
	if err != nil {
		s.t.Fatalf("%v; run `. .ci/tools` first", err)
	}
	env, err := testenv.Env(s.root, "gitea")
	must(s.t, err)
	cmd := exec.Command(program, append([]string{"--work-path", s.root, "--config", filepath.Join(s.root, "app.ini")}, args...)...)
	env = append(env, "USER=gitea")
	cmd.Dir, cmd.Env = s.root, env
	return cmd
}

// Run runs one of the program's own commands, such as `actions generate-runner-token`, and returns its output.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("gitea %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// AddUser makes an account and its token.
func (s *Server) AddUser(user string) {
	s.t.Helper()
	const account = `{"username": %[1]q, "email": "%[1]s@example.com", "password": %[2]q, "must_change_password": false}`
	s.Call(Admin, http.MethodPost, "/admin/users", fmt.Sprintf(account, user, password))
	var token struct{ SHA1 string }
	answer := s.Call(user, http.MethodPost, "/users/"+user+"/tokens", `{"name": "test", "scopes": ["all"]}`)
	must(s.t, json.Unmarshal([]byte(answer), &token))
	s.tokens[user] = token.SHA1
}

// Token returns a user's token.
func (s *Server) Token(user string) string { return s.tokens[user] }

// Remote returns the address at which a user pushes to a repository such as ann/shop.
func (s *Server) Remote(user, repository string) string {
	return strings.Replace(s.URL, "//", "//"+user+":"+password+"@", 1) + "/" + repository + ".git"
}

// Try uses the API as a user, and returns the reply. Any status but a success is an error.
func (s *Server) Try(user, method, path, body string) (string, error) {
	request, err := http.NewRequest(method, s.URL+"/api/v1"+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.SetBasicAuth(user, password)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("%s %s: %s: %s", method, path, response.Status, answer)
	}
	return string(answer), err
}

// Call is Try for a request whose failure ends the test.
func (s *Server) Call(user, method, path, body string) string {
	s.t.Helper()
	answer, err := s.Try(user, method, path, body)
	must(s.t, err)
	return answer
}

// Await waits for something that Gitea does in the background, such as noticing a push or finding a pull request mergeable.
func (s *Server) Await(what string, isDone func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !isDone(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waited a minute for %s", what)
		}
	}
}
