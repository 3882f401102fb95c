package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/internal/state"
)

const (
	maxLogSize = 1 << 20
	logFiles   = 5
)

// An Event is what became of a call.
type Event string

// The events. Approved and Refused are a person's answers; the others are calls.
const (
	Allowed   Event = "allowed"   // the settings allow what the rule found
	Asked     Event = "asked"     // the client put it to a person
	Requested Event = "requested" // stopped, with a request filed
	Blocked   Event = "blocked"   // stopped, without one
	Passed    Event = "passed"    // let through on an approval
	Approved  Event = "approved"
	Refused   Event = "refused"
)

// An Entry is a line of the log.
type Entry struct {
	Time    time.Time `json:"time"`
	Event   Event     `json:"event"`
	Request string    `json:"request,omitempty"`
	Record
}

func (c Case) event(o Outcome) Event {
	switch {
	case c.Verdict.Action == gate.Allow:
		return Allowed
	case o.Approved:
		return Passed
	case o.Request != "":
		return Requested
	case c.Verdict.Action == gate.Ask && c.CanAsk && !o.Refused:
		return Asked
	default:
		return Blocked
	}
}

func (l Ledger) logFile(age int) string {
	if age == 0 {
		return filepath.Join(l.Dir, "log.jsonl")
	}
	return filepath.Join(l.Dir, fmt.Sprintf("log.%d.jsonl", age))
}

// log is best called with the lock: without it, two processes may both start a new file.
func (l Ledger) log(e Entry) error {
	e.Time = e.Time.UTC()
	if l.Copy == nil {
		return l.appendEntry(e)
	}
	return errors.Join(l.Copy(e), l.appendEntry(e))
}

func (l Ledger) appendEntry(e Entry) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if info, err := os.Stat(l.logFile(0)); err == nil && info.Size()+int64(len(line)) >= maxLogSize {
		for age := logFiles - 1; age > 0; age-- {
			if err := os.Rename(l.logFile(age-1), l.logFile(age)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return state.Append(l.logFile(0), append(line, '\n'), 0o600)
}

// Entries returns the log, oldest first, and counts the lines that cannot be read.
// It writes nothing, so it works in a sandbox.
func (l Ledger) Entries() (entries []Entry, damaged int, err error) {
	for age := logFiles - 1; age >= 0; age-- {
		data, err := os.ReadFile(l.logFile(age))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, err
		}
		for line := range bytes.Lines(data) {
			var e Entry
			if json.Unmarshal(line, &e) != nil || e.Event == "" {
				damaged++
				continue
			}
			entries = append(entries, e)
		}
	}
	return entries, damaged, nil
}

// Stats count a log's entries. Only Events counts a person's answers.
type Stats struct {
	Since  time.Time      `json:"since,omitzero"`
	Calls  int            `json:"calls"`
	Events map[Event]int  `json:"events"`
	Rules  map[string]int `json:"rules"`
	Agents map[string]int `json:"agents"`
}

// Count sums up entries that are oldest first.
func Count(entries []Entry) Stats {
	s := Stats{Events: map[Event]int{}, Rules: map[string]int{}, Agents: map[string]int{}}
	for i, e := range entries {
		if i == 0 {
			s.Since = e.Time
		}
		s.Events[e.Event]++
		if e.Event != Approved && e.Event != Refused {
			s.Calls++
			s.Rules[e.Verdict.Rule]++
			s.Agents[e.Agent]++
		}
	}
	return s
}
