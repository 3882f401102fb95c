// Package ledger keeps the guard's state for one user: the calls that wait for a
// person, their answers, the projects whose rules they have accepted, and a log.
package ledger

import (
	"time"

	"rein/gate"
	"rein/gate/guard"
)

// A Ledger is the folder that holds that state.
type Ledger struct{ Dir string }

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
}

// Settle logs a case, and uses up an approval of exactly that call or files a request for one.
func (l Ledger) Settle(c Case, now time.Time) (Outcome, error) { return Outcome{}, nil }

// Accepted reports whether the user has accepted a project's section as it is.
func (l Ledger) Accepted(project string, section gate.Guard) bool { return false }
