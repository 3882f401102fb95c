package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rein/internal/testenv"
)

// An auditSink is a collector that keeps the ids of the records that it accepts.
type auditSink struct {
	ids sync.Map
	// before runs ahead of each acceptance, and may answer with a failure's status instead.
	before func() int
}

func (s *auditSink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if status := s.before(); status != http.StatusOK {
		w.WriteHeader(status)
		return
	}
	for _, id := range regexp.MustCompile(`log.record.uid[^}]*`).FindAllString(string(body), -1) {
		s.ids.Store(id, true)
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, "{}")
}

func (s *auditSink) serve(t *testing.T, w workplace) {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	w.Sh(`printf '[audit]\nendpoint = "` + server.URL + `"\n' >"$XDG_CONFIG_HOME/rein/config.toml"`)
}

func (s *auditSink) await(t *testing.T, want int) {
	got := 0
	for deadline := time.Now().Add(time.Minute); got < want && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		got = 0
		for range s.ids.Range {
			got++
		}
	}
	if got != want {
		t.Fatalf("the collector has %d records, not %d", got, want)
	}
}

func (w workplace) stoppedCall(i int) *exec.Cmd {
	cmd := w.command(".", "hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(
		`{"session_id":"s%d","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"dropdb app"}}`, i, w.Dir))
	return cmd
}

func TestAuditOfABurstOutlastsAnOutageWithNoFurtherCall(t *testing.T) {
	w := newWorkplace(t)
	var isUp atomic.Bool
	failed := make(chan bool, 1000)
	sink := auditSink{before: func() int {
		if isUp.Load() {
			return http.StatusOK
		}
		failed <- true
		return http.StatusServiceUnavailable
	}}
	sink.serve(t, w)
	calls := testenv.Size(12, 100)
	atOnce(t, calls, w.stoppedCall)
	select {
	case <-failed:
	case <-time.After(time.Minute):
		t.Fatal("no flusher started")
	}
	isUp.Store(true)
	sink.await(t, calls)
	if out := w.Sh("rein guard export --json"); !strings.Contains(out, `"waiting":0,"refused":0,"dropped":0`) {
		t.Error(out)
	}
}

func TestAuditLosesNothingWhenTheFlusherIsKilled(t *testing.T) {
	testenv.Heavy(t)
	w := newWorkplace(t)
	var victim atomic.Pointer[exec.Cmd]
	var isUp atomic.Bool
	sink := auditSink{before: func() int {
		if isUp.Load() {
			return http.StatusOK
		}
		if cmd := victim.Load(); cmd != nil {
			_ = cmd.Process.Kill()
		}
		return http.StatusServiceUnavailable
	}}
	sink.serve(t, w)
	for i := range 20 {
		flusher := w.command(".", "guard", "export")
		if err := w.stoppedCall(i).Run(); err != nil {
			t.Fatal(err)
		}
		if err := flusher.Start(); err != nil {
			t.Fatal(err)
		}
		victim.Store(flusher)
		timer := time.AfterFunc(time.Duration(i)*2*time.Millisecond, func() { _ = flusher.Process.Kill() })
		_ = flusher.Wait()
		timer.Stop()
	}
	isUp.Store(true)
	w.Sh("rein guard export")
	sink.await(t, 20)
}
