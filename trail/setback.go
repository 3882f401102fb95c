package trail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/internal/state"
	"rein/internal/text"
)

// A Setback is one refusal, or one finding of a review. Those that repeat become proposals.
type Setback struct {
	Time    time.Time `json:"time"`
	Finding bool      `json:"finding,omitempty"`
	Code    string    `json:"code"`              // the reason code, or the finding's category
	Subject string    `json:"subject,omitempty"` // a path, or the finding's title; never a command
	// Occasion is the same for repeats of one attempt: the tree that was judged, or the session.
	Occasion string `json:"occasion,omitempty"`
}

// SetbackOf returns the setback that a refusal is.
func SetbackOf(p gate.Problem, occasion string, now time.Time) Setback {
	s := Setback{Time: now, Code: string(p.Code), Occasion: occasion}
	if len(p.Files) > 0 {
		s.Subject = p.Files[0]
	}
	return s
}

// The log is two files: a full one replaces the older.
const (
	setbackLog    = "setbacks.jsonl"
	olderSetbacks = "setbacks.old.jsonl"
	maxSetbackLog = 64 << 10
)

// NoteSetback appends to a local log in rein's state folder. It starts no process,
// and a failure is not worth reporting.
func NoteSetback(stateDir string, s Setback) {
	s.Code, s.Subject, s.Occasion = text.Cut(s.Code, 100), text.Cut(s.Subject, 200), text.Cut(s.Occasion, 200)
	line, err := json.Marshal(s)
	if err != nil {
		return
	}
	unlock, err := state.Lock(filepath.Join(stateDir, "setbacks.lock"), 0o666)
	if err != nil {
		return
	}
	defer unlock()
	log := filepath.Join(stateDir, setbackLog)
	if info, err := os.Stat(log); err == nil && info.Size() >= maxSetbackLog {
		_ = os.Rename(log, filepath.Join(stateDir, olderSetbacks))
	}
	_ = state.Append(log, append(line, '\n'), 0o666)
}

// setbackStamp changes whenever the log does.
func setbackStamp(stateDir string) string {
	info, err := os.Stat(filepath.Join(stateDir, setbackLog))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// A cause is what repeated setbacks have in common.
type cause struct {
	finding bool
	code    string
}

// countSetbacks returns the number of distinct occasions of each cause.
func countSetbacks(stateDir string) map[cause]int {
	type occasion struct {
		cause
		name string
	}
	seen, counts := map[occasion]bool{}, map[cause]int{}
	for _, name := range []string{olderSetbacks, setbackLog} {
		data, _ := os.ReadFile(filepath.Join(stateDir, name))
		for line := range bytes.Lines(data) {
			var s Setback
			if json.Unmarshal(line, &s) != nil {
				continue
			}
			if o := (occasion{cause{s.Finding, s.Code}, cmp.Or(s.Occasion, s.Time.Format(time.DateOnly))}); !seen[o] {
				seen[o] = true
				counts[o.cause]++
			}
		}
	}
	return counts
}
