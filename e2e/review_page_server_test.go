package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"rein/internal/testenv"
)

// A reviewServer is a running `rein review open`.
type reviewServer struct {
	t                  *testing.T
	cmd                *exec.Cmd
	stdout             *bufio.Reader
	url, origin, token string
	secret             string
}

func serveReview(t *testing.T, in testenv.Folder, args ...string) *reviewServer {
	t.Helper()
	return serveReviewBy(t, in, exec.Command("rein", append([]string{"review", "open", "--no-browser"}, args...)...))
}

func serveReviewBy(t *testing.T, in testenv.Folder, cmd *exec.Cmd) *reviewServer {
	t.Helper()
	cmd.Dir, cmd.Env = in.Dir, in.Env
	out, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err != nil || cmd.Start() != nil {
		t.Fatal("rein did not start: ", err)
	}
	timeout := time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { _, _, _ = timeout.Stop(), cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	s := &reviewServer{t: t, cmd: cmd, stdout: bufio.NewReader(out)}
	line, _ := s.stdout.ReadString('\n')
	if strings.Contains(line, "the forge could not be asked") {
		line, _ = s.stdout.ReadString('\n')
	}
	found := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/#token=(\w+)`).FindStringSubmatch(line)
	if found == nil {
		t.Fatalf("no address in: %s", line)
	}
	s.url, s.origin, s.token = found[0], found[1], found[2]
	return s
}

// ends checks how rein exits, and what it has printed since the address.
func (s *reviewServer) ends(code int, wanted ...string) {
	s.t.Helper()
	out, _ := io.ReadAll(s.stdout)
	_ = s.cmd.Wait()
	isMissing := func(want string) bool { return !bytes.Contains(out, []byte(want)) }
	if s.cmd.ProcessState.ExitCode() != code || slices.ContainsFunc(wanted, isMissing) {
		s.t.Fatalf("want exit code %d and %q, got %s:\n%s", code, wanted, s.cmd.ProcessState, out)
	}
}

// post asks as the page does, but for the edits.
func (s *reviewServer) post(name, body string, edits ...func(*http.Request)) (int, string) {
	s.t.Helper()
	r, _ := http.NewRequest(http.MethodPost, s.origin+"/api/"+name, strings.NewReader(body))
	r.Header.Set("Origin", s.origin)
	r.Header.Set("X-Rein-Secret", s.secret)
	for _, edit := range edits {
		edit(r)
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if len(response.Cookies()) > 0 || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		s.t.Errorf("%s has the headers %v", name, response.Header)
	}
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

type pageAnswer struct {
	Version, Told, Summary string
	Signed                 bool
	Warnings               []string
	Files                  []struct {
		Path, Proof string
		Dropped     bool
		Rest        *struct{ Hunks []struct{ New, Added int } }
	}
}

// enter trades the token for the secret, the first time.
func (s *reviewServer) enter() *reviewServer {
	if s.secret == "" {
		_, secret := s.post("enter", `{"token":"`+s.token+`"}`)
		s.secret = strings.Trim(secret, "\"\n")
	}
	return s
}

func (s *reviewServer) ask(name, format string, args ...any) (a pageAnswer) {
	s.t.Helper()
	if _, body := s.enter().post(name, fmt.Sprintf(format, args...)); json.Unmarshal([]byte(body), &a) != nil {
		s.t.Fatalf("%s answers: %s", name, body)
	}
	return a
}

const approveRequest = `{"version":%q,"kind":"approve","told":%q}`

func (s *reviewServer) approve(version string) pageAnswer {
	return s.ask("sign", approveRequest, version, s.ask("sign", approveRequest, version, "").Told)
}

func asAgent(f testenv.Folder) testenv.Folder {
	f.Env = append(slices.Clone(f.Env), "CLAUDECODE=1")
	return f
}

func TestReviewPageLetsOneBrowserIn(t *testing.T) {
	s := serveReview(t, newWorkplace(t).Folder)
	expect := func(want int, what, name, body string, edits ...func(*http.Request)) {
		t.Helper()
		if got, answer := s.post(name, body, edits...); got != want {
			t.Errorf("%s: status %d, want %d: %s", what, got, want, answer)
		}
	}
	from := func(origin string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Origin", origin) }
	}
	token := `{"token":"` + s.token + `"}`
	expect(403, "no secret", "view", "{}")
	expect(422, "no token", "enter", "{}")
	expect(403, "the token, from another site", "enter", token, from("http://example.com"))
	s.ask("view", "{}")
	expect(200, "the page", "view", "{}")
	expect(422, "the token again", "enter", token)
	expect(403, "the token as the secret", "view", "{}", func(r *http.Request) { r.Header.Set("X-Rein-Secret", s.token) })
	expect(403, "no origin", "view", "{}", from(""))
	expect(403, "another port's page", "view", "{}", from("http://127.0.0.1:1"))
	otherHost := func(r *http.Request) { r.Host = "example.com:80" }
	expect(403, "another name for loopback", "view", "{}", from("http://example.com:80"), otherHost)
	expect(400, "no JSON", "view", "{")
	expect(422, "a version that was never shown", "sign", `{"version":"0","kind":"reject"}`)
}

func TestReviewPageSignsOnlyTheTreeThatItShowed(t *testing.T) {
	w := newWorkplace(t)
	s := serveReview(t, w.Folder, "--wait")
	shown, version := w.Git("write-tree"), s.ask("view", "{}").Version
	w.Sh("echo more >>file; git add file")
	if !s.approve(version).Signed {
		t.Fatal("nothing was signed")
	}
	s.ends(1, "Approved by ann@example.com", "moved on")
	w.Sh("rein review check " + shown + "; if rein review check; then exit 1; fi")
}

func TestReviewPageAsksAgainWhenThereIsMoreToKnow(t *testing.T) {
	w := newWorkplace(t)
	s := serveReview(t, w.Folder, "--wait", "--json")
	version := s.ask("view", "{}").Version
	told := s.ask("sign", approveRequest, version, "").Told
	w.Sh("rein review comment file:1 -m 'Is this wise?'")
	again := s.ask("sign", approveRequest, version, told)
	if again.Signed || !strings.Contains(fmt.Sprint(again.Warnings), "Is this wise?") {
		t.Fatalf("%+v", again)
	}
	s.ask("sign", approveRequest, version, again.Told)
	s.ends(0, `"ok":true,"verdict":"approved","signed":true`, "Is this wise?")
}

func TestReviewPageOfAnAgentCannotSign(t *testing.T) {
	w := newWorkplace(t)
	s := serveReview(t, asAgent(w.Folder), "--wait")
	version := s.ask("view", "{}").Version
	for _, kind := range []string{"approve", "reject"} {
		if a := s.ask("sign", `{"version":%q,"kind":%q}`, version, kind); !strings.Contains(a.Summary, "session of Claude Code") {
			t.Errorf("%s: %+v", kind, a)
		}
	}
	s.ask("comment", `{"version":%q,"text":"Say more.","spot":{"path":"file","line":1}}`, version)
	s.ask("finish", `{"version":%q,"requests_changes":true,"reason":"Too short"}`, version)
	s.ends(1, "Nothing was signed", "Too short", "file:1", "on a page that claude opened", "Say more.")

	// The next round shows all of a file that was not marked, and ends when the person signs in their own terminal.
	w.Sh("echo more >>file; git add file")
	s = serveReview(t, asAgent(w.Folder), "--wait")
	if f := s.ask("view", "{}").Files[0]; f.Proof != "" {
		t.Errorf("%+v", f)
	}
	w.Sh("rein review approve -m Better")
	s.ends(0, "Approved by ann@example.com", "Better")
}

func TestReviewPageWaitsForAVerdictOnAllOfItsOwnChange(t *testing.T) {
	w := newWorkplace(t)
	w.Sh(`git switch -qc other; git commit -qn -m Other; git switch -qc topic main
		for n in 1 2; do echo $n >$n; git add $n; git commit -qn -m $n; done`)
	s := serveReview(t, w.Folder, "--wait")
	if !s.approve(s.ask("view", `{"name":"main..other"}`).Version).Signed {
		t.Fatal("the other branch was not signed")
	}
	w.Sh("rein review approve HEAD; sleep 1; rein review reject -m 'Not the first commit'")
	s.ends(1, "Changes requested by ann@example.com", "Not the first commit")

	// An earlier verdict does not answer a new request.
	w.Sh("rein review approve")
	s = serveReview(t, w.Folder, "--wait")
	w.Sh("rein review approve main..other; sleep 1")
	_ = s.cmd.Process.Signal(syscall.SIGINT)
	s.ends(1, "no verdict")
}

func TestReviewPageListsWhatAVerdictCovered(t *testing.T) {
	w := newWorkplace(t)
	w.Sh(`git switch -qc topic; seq 9 | tee a b >c; echo x >>file; git add .; git commit -qn -m Work; rein review reject -m No
		echo 10 >>a; git rm -q c; echo d >d; git add .; git commit -qn --amend -m Work`)
	var got []string
	for _, f := range serveReview(t, w.Folder).ask("view", "{}").Files {
		got = append(got, fmt.Sprint(f.Path, " ", f.Proof, " ", f.Rest, " ", f.Dropped))
	}
	slices.Sort(got)
	want := []string{"a verdict &{[{10 1}]} false", "b verdict <nil> false", "c  <nil> true", "d  <nil> false", "file verdict <nil> false"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestReviewPageLeavesUnmarkedFilesUnread(t *testing.T) {
	w := newWorkplace(t)
	w.Sh("git switch -qc topic; echo b >b; git add .; git commit -qn -m Work")
	s := serveReview(t, w.Folder)
	s.ask("sign", `{"version":%q,"kind":"reject","reason":"I stopped at the first fault"}`, s.ask("view", "{}").Version)
	w.Sh("echo mended >>file; git commit -qnam Mend")
	for _, f := range s.ask("view", "{}").Files {
		if f.Proof != "" {
			t.Errorf("%s counts as read", f.Path)
		}
	}
	if diff := w.Sh("rein review diff"); !strings.Contains(diff, "+b\n") {
		t.Errorf("the diff leaves out an unread file:\n%s", diff)
	}
}
