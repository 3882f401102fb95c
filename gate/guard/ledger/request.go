package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/state"
)

// How long an approval lasts, and how long a request or a refusal does.
const (
	ApprovalLife = 15 * time.Minute
	RequestLife  = 24 * time.Hour
)

const idLength = 10

// ErrNoRequest is for an id that was never filed, has expired or is used up.
var ErrNoRequest = errors.New("no such request; it may have expired or been used")

// A Request is a call that waits for a person, or that one has answered.
type Request struct {
	ID      string    `json:"id"`
	Digest  string    `json:"digest"`
	State   Event     `json:"state"` // Requested, Approved or Refused
	Expires time.Time `json:"expires"`
	Record
}

// Phrase returns what a person must type to approve a grave call, or "" for any other.
func (r Request) Phrase() string {
	if r.Verdict.Severity == guard.Critical || r.Verdict.Action == gate.Deny {
		return "allow " + r.ID
	}
	return ""
}

// digest holds the action too, so that an approval given without the phrase never
// fits a call that needs it.
func (c Case) digest() string {
	h := sha256.New()
	for _, list := range [][]string{{c.Call.Dir, c.Call.Command, c.Call.Tool, c.Call.Input, c.Verdict.Rule, string(c.Verdict.Action)}, c.Call.Reads, c.Call.Writes} {
		for _, s := range list {
			_, _ = fmt.Fprintf(h, "%d:%s", len(s), s)
		}
		_, _ = h.Write([]byte{';'})
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

func (c Case) needsRequest() bool {
	if c.Verdict.Action == gate.Deny {
		return !strings.HasPrefix(c.Verdict.Rule, "rein.")
	}
	return !c.CanAsk
}

func (l Ledger) settle(c Case, now time.Time) (Outcome, error) {
	if c.Verdict.Action == gate.Allow {
		return Outcome{}, nil
	}
	digest := c.digest()
	id := digest[:idLength]
	r, err := l.Request(id, now)
	switch {
	case errors.Is(err, ErrNoRequest):
		l.prune(now)
	case err != nil:
		return Outcome{}, err
	case r.Digest != digest:
		return Outcome{}, fmt.Errorf("another call waits under the id %s", id)
	case r.State == Approved:
		err := os.Remove(l.requestFile(id))
		return Outcome{Approved: err == nil}, err
	case r.State == Refused:
		return Outcome{Refused: true}, nil
	}
	if !c.needsRequest() {
		return Outcome{}, nil
	}
	if err := l.save(Request{id, digest, Requested, now.Add(RequestLife), c.record(maxRequested)}); err != nil {
		return Outcome{}, err
	}
	return Outcome{Request: id, New: r.State != Requested}, nil
}

// Request returns the request with that id, answered or not.
func (l Ledger) Request(id string, now time.Time) (Request, error) {
	if len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" {
		return Request{}, ErrNoRequest
	}
	data, err := os.ReadFile(l.requestFile(id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Request{}, err
	}
	var r Request
	if json.Unmarshal(data, &r) != nil || r.ID != id || !now.Before(r.Expires) {
		return Request{}, ErrNoRequest
	}
	return r, nil
}

// Pending returns the requests that nobody has answered, oldest first.
func (l Ledger) Pending(now time.Time) ([]Request, error) {
	ids, err := l.ids()
	pending := []Request{}
	for _, id := range ids {
		r, err := l.Request(id, now)
		if err != nil && !errors.Is(err, ErrNoRequest) {
			return nil, err
		}
		if r.State == Requested {
			pending = append(pending, r)
		}
	}
	slices.SortStableFunc(pending, func(a, b Request) int { return a.Expires.Compare(b.Expires) })
	return pending, err
}

// Approve lets the call that a person was shown through once. The caller asks for its Phrase.
func (l Ledger) Approve(shown Request, now time.Time) (Request, error) {
	return l.answer(shown, Approved, now, ApprovalLife)
}

// Refuse stops the call without further questions, and takes back an unused approval.
func (l Ledger) Refuse(shown Request, now time.Time) (Request, error) {
	return l.answer(shown, Refused, now, RequestLife)
}

func (l Ledger) answer(shown Request, state Event, now time.Time, life time.Duration) (r Request, err error) {
	err = l.locked(func() (err error) {
		if r, err = l.Request(shown.ID, now); err != nil {
			return err
		}
		if r.Digest != shown.Digest {
			return ErrNoRequest
		}
		r.State, r.Expires = state, now.Add(life)
		if err := l.log(Entry{now, state, r.ID, r.within(maxLogged)}); err != nil {
			return err
		}
		return l.save(r)
	})
	return r, err
}

func (l Ledger) prune(now time.Time) {
	ids, _ := l.ids()
	for _, id := range ids {
		if _, err := l.Request(id, now); errors.Is(err, ErrNoRequest) {
			_ = os.Remove(l.requestFile(id))
		}
	}
}

func (l Ledger) ids() (ids []string, err error) {
	files, err := os.ReadDir(filepath.Join(l.Dir, "requests"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, f := range files {
		ids = append(ids, strings.TrimSuffix(f.Name(), ".json"))
	}
	return ids, err
}

func (l Ledger) requestFile(id string) string { return filepath.Join(l.Dir, "requests", id+".json") }

func (l Ledger) save(r Request) error { return state.WriteJSON(l.requestFile(r.ID), r, 0o600) }
