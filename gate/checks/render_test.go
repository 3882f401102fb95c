package checks_test

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"testing"
	"time"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks"
	"rein/internal/git"
	"rein/internal/testenv"
)

// TestMain lets the test binary be the server that a render check starts.
func TestMain(m *testing.M) {
	status, err := strconv.Atoi(os.Getenv("SERVE_STATUS"))
	if err != nil {
		os.Exit(m.Run())
	}
	time.Sleep(200 * time.Millisecond)
	panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, os.Getenv("SERVE_BODY"))
	})))
}

func TestRender(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = taken.Close() }()
	serve := func(status int, body string) string {
		return fmt.Sprintf(`serve = "echo $PORT >$HOME/port; SERVE_STATUS=%d SERVE_BODY=%s '%s' & wait"`, status, body, self)
	}
	for name, c := range map[string]struct {
		settings string
		want     checks.Outcome
	}{
		"a page":                {serve(200, "hello"), checks.Pass},
		"the expected text":     {serve(200, "hello") + "\nexpect = 'ell'", checks.Pass},
		"other text":            {serve(200, "hello") + "\nexpect = 'shop'", checks.Fail},
		"an empty page":         {serve(200, ""), checks.Fail},
		"a missing script":      {serve(200, `'<script src=/main.js></script>'`), checks.Fail},
		"an error":              {serve(500, "oops"), checks.Fail},
		"a server that exits":   {`serve = "exit 0"`, checks.Fail},
		"a server that is mute": {"serve = 'sleep 60'\ntimeout = '300ms'", checks.Fail},
		"another's server":      {serve(200, "hello") + "\nurl = 'http://" + taken.Addr().String() + "/'", checks.CannotVerify},
	} {
		f := testenv.NewRepo(t)
		if got := render(t, f, c.settings); got.Outcome != c.want {
			t.Errorf("%s: got %s, want %s: %+v", name, got.Outcome, c.want, got.Problems)
		}
		if conn, err := net.Dial("tcp", "127.0.0.1:"+f.Sh("cat $HOME/port 2>/dev/null || echo 0")); err == nil {
			t.Errorf("%s: the server is still there: %v", name, conn.Close())
		}
	}
}

func render(t *testing.T, f testenv.Folder, settings string) checks.Report {
	policy, err := gate.ParsePolicy([]byte("[checks]\n" + settings))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := checks.NewPlan(checks.In(detect.Files{}), policy.Checks.Needs([]detect.Slot{detect.Render}, checks.Always))
	if err != nil {
		t.Fatal(err)
	}
	f.Write("index.html", "")
	f.Git("add", ".")
	repo, tree := f.Open(), git.ID(f.Git("write-tree"))
	runner := checks.Runner{Repo: repo, Gate: gate.New(repo), Env: f.Env}
	results, err := runner.Run(t.Context(), checks.Request{Tree: tree, InPlace: true, Checks: policy.Checks, Jobs: plan.Jobs})
	if err != nil {
		t.Fatal(err)
	}
	return checks.NewReport(tree, results, nil)
}
