package queue

import "time"

// MaxPause is the longest pause that a collector can ask for.
const MaxPause = time.Hour

// A Sender delivers items to a collector. After any error but a Refusal, the items wait for another try.
type Sender interface {
	Send(items []Item) error
}

// A Refusal is about the entries themselves: sending them again would not help.
type Refusal struct {
	Err     error
	Partial bool // others of the batch were accepted, and the collector does not say which
}

func (r Refusal) Error() string { return r.Err.Error() }

// Busy is a failure that comes with a time to try again.
type Busy struct {
	Err   error
	Until time.Time
}

func (b Busy) Error() string { return b.Err.Error() }
