package review

import (
	"io"
	"net/http"
	"sync"
	"time"
)

// linger is how long the server outlives its last tab. It leaves time to reopen one, or to sign in a terminal.
const linger = 2 * time.Minute

// tabs counts the page's open tabs, each of which keeps one request open. A server that can sign should not be forgotten.
type tabs struct {
	// closed is ready once there have been tabs, and none for a while.
	closed <-chan time.Time

	mu      sync.Mutex
	open    int
	timer   *time.Timer
	verdict Verdict
}

func newTabs() *tabs {
	timer := time.NewTimer(linger)
	timer.Stop()
	return &tabs{closed: timer.C, timer: timer}
}

// ServeHTTP answers when the server ends, with the verdict.
func (t *tabs) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, http.MaxBytesReader(w, r.Body, maxRequest)) // until then, a closed connection goes unnoticed
	t.count(1)
	defer t.count(-1)
	<-r.Context().Done()
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = io.WriteString(w, `"`+string(t.verdict)+`"`)
}

func (t *tabs) count(more int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open += more
	if t.open == 0 {
		t.timer.Reset(linger)
	} else {
		t.timer.Stop()
	}
}

// tell sets what the tabs hear as the server ends.
func (t *tabs) tell(v Verdict) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.verdict = v
}
