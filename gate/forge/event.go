// Package forge is rein's door on a forge: it reads what a CI job was started for,
// puts that to the gate, and words the answer for the job's log and summary.
//
// Ask the event, never HEAD, what to judge. A job's checkout may be the base,
// a trial merge, or nothing at all.
package forge

import (
	"strings"

	"rein/gate"
	"rein/internal/git"
)

// TargetUnknown is the reason for "cannot tell" when a job does not show what
// its change lands on.
const TargetUnknown gate.Code = "target-unknown"

const (
	heads = "refs/heads/"
	tags  = "refs/tags/"
)

// A Kind is what happened to an event's ref.
type Kind int

// The kinds of event.
const (
	Proposed Kind = iota + 1 // someone asks to merge Tip into Ref
	Pushed                   // Ref moved from Old to Tip; either may be empty
	Started                  // a person or a timer ran a job on Ref, which is at Tip
)

// An Event is what a job was started for, in terms that all forges share.
type Event struct {
	Kind Kind
	Ref  string // a full name
	// Old is Ref's tip before a push. For a proposal it is the tip that the
	// forge last noted, if any, which may be far behind.
	Old, Tip gate.ID
	Default  string // the repository's default branch
}

// Detect reads the job's event. It returns nil outside CI.
func Detect(getenv func(string) string) (*Event, error) {
	switch {
	case OnActions(getenv):
		return actionsEvent(getenv)
	case getenv("GITLAB_CI") == "true":
		return gitlabEvent(getenv)
	default:
		return nil, nil
	}
}

func (e *Event) branch() (string, bool) { return strings.CutPrefix(e.Ref, heads) }

// fields reads an event's values, and keeps the first fault.
type fields struct{ err error }

func (f *fields) fail(name, want string) {
	if f.err == nil {
		f.err = unknown("the job's " + name + " does not hold " + want)
	}
}

// id accepts a full object id, or git's all-zero one.
func (f *fields) id(name, value string) gate.ID {
	id, ok := git.ParseID(value)
	if !ok {
		f.fail(name, "a commit id")
	}
	return id
}

func (f *fields) commit(name, value string) gate.ID {
	id := f.id(name, value)
	if id == "" {
		f.fail(name, "a commit id")
	}
	return id
}

func (f *fields) ref(name, value string) string {
	if value == heads || value == tags || !strings.HasPrefix(value, heads) && !strings.HasPrefix(value, tags) {
		f.fail(name, "a branch or a tag")
	}
	return value
}

func (f *fields) done(e Event) (*Event, error) {
	if f.err != nil {
		return nil, f.err
	}
	return &e, nil
}

func unknown(why string) *gate.Problem {
	return &gate.Problem{Code: TargetUnknown, Summary: why, Fixes: []gate.Fix{{Label: "name the range yourself", Command: "rein verify TARGET..COMMIT"}}}
}
