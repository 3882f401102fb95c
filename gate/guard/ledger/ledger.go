// Package ledger keeps the guard's state for one user: the calls that wait for a
// person, their answers, the projects whose rules they have accepted, and a log.
// Any number of processes may use one ledger at once. What it stores of a call
// has its secrets redacted.
package ledger

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/internal/state"
)

// A Ledger is the folder that holds that state.
type Ledger struct {
	Dir string
	// Copy, if set, is given each entry before the log is, as the log holds it.
	Copy func(Entry) error
}

// A Case is a call that a rule concerns, and who made it.
type Case struct {
	Agent   string
	Session string
	Call    guard.Call
	Verdict guard.Verdict
	// CanAsk is set where the client puts the question to a person by itself.
	CanAsk bool
}

// An Outcome is what a person has said of a call.
type Outcome struct {
	Approved bool   // the approval is now used up
	Refused  bool   // a person has said no
	Request  string // the id under which the call waits
	New      bool   // it did not wait before
}

// Settle logs a case, and uses up an approval of exactly that call or files a request for one.
// The outcome holds even with an error, which may be the log's alone.
func (l Ledger) Settle(c Case, now time.Time) (o Outcome, err error) {
	entry := Entry{Time: now, Record: c.record(maxLogged)}
	err = l.locked(func() (err error) {
		o, err = l.settle(c, now)
		entry.Event, entry.Request = c.event(o), o.Request
		if o.Approved || o.Refused {
			entry.Request = c.digest()[:idLength]
		}
		return errors.Join(err, l.log(entry))
	})
	if entry.Event == "" { // the lock was not to be had
		entry.Event = c.event(o)
		err = errors.Join(err, l.log(entry))
	}
	return o, err
}

// Accepted reports whether the user has accepted a project's section as it is.
func (l Ledger) Accepted(project string, section gate.Guard) bool {
	data, err := os.ReadFile(l.acceptance(project))
	return err == nil && string(data) == guard.Digest(section)
}

// Accept lets a project's section loosen the guard, in place of any accepted before.
func (l Ledger) Accept(project string, section gate.Guard) error {
	return state.Write(l.acceptance(project), []byte(guard.Digest(section)), 0o600)
}

func (l Ledger) acceptance(project string) string {
	return filepath.Join(l.Dir, "accepted", fmt.Sprintf("%.16x", sha256.Sum256([]byte(project))))
}

// lockWait is short, as a client lets a call through when its hook takes too long.
const lockWait = 5 * time.Second

func (l Ledger) locked(f func() error) error {
	unlock, err := state.LockWithin(filepath.Join(l.Dir, "lock"), 0o600, lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	return f()
}
