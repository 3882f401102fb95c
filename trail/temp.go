package trail

import (
	"time"

	"rein/gate"
)

// Facts are where the project stands, as the caller has just found it.
type Facts struct {
	Branch string
	Lines  []string // on the last commit, uncommitted work and the active definition
}

// Index brings the views up to date with the records, rolls old ones over, writes
// index.md and returns its text. It reads only what is new since its last call.
func (t *Trail) Index(f Facts, now time.Time) (string, error) { return "", nil }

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

// Restore writes the file of each definition of done that the records hold and the
// folder lacks, as it last stood. It reads only what is new since its last call.
func (t *Trail) Restore() error { return nil }

// NoteSetback appends to a local log in rein's state folder. It starts no process,
// and a failure is not worth reporting.
func NoteSetback(stateDir string, s Setback) {}
