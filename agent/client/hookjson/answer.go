package hookjson

import (
	"encoding/json"
	"fmt"
	"io"

	"rein/agent/client"
	"rein/gate"
	"rein/internal/text"
)

// An answer is the one JSON object that an event allows.
type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event    string          `json:"hookEventName"`
	Decision gate.Action     `json:"permissionDecision,omitempty"`
	Reason   string          `json:"permissionDecisionReason,omitempty"`
	Context  string          `json:"additionalContext,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

// Write implements client.Dialect.
func (d Dialect) Write(stdout io.Writer, e client.Event, a client.Answer) error {
	if a.Words != "" || !d.ReplacesInput {
		a.Input = ""
	}
	if a.Words+a.Notice+a.Input == "" {
		return nil
	}
	var written answer
	switch e.Kind {
	case client.BeforeCall:
		written.Specific = &specific{Event: e.Name, Decision: a.Action, Reason: a.Words, Context: a.Notice, Input: json.RawMessage(a.Input)}
	case client.AfterCall:
		written.Specific = &specific{Event: e.Name, Context: a.Words}
	case client.Stop:
		written.Decision, written.Reason = "block", a.Words
	default:
		_, err := fmt.Fprintln(stdout, a.Words)
		return err
	}
	return json.NewEncoder(stdout).Encode(written)
}

// Fail implements client.Dialect.
func (d Dialect) Fail(stdout, stderr io.Writer, e client.Event, err error) int {
	if e.Kind == client.Start {
		_ = d.Write(stdout, e, client.Answer{Words: cannotStart(err)})
		return 0
	}
	return complain(stderr, e, err)
}

// FailInJSON is Fail for a client whose agent hears nothing but the JSON that its dialect writes.
func FailInJSON(d client.Dialect, stdout, stderr io.Writer, e client.Event, err error) int {
	if e.Kind == client.Start {
		_ = d.Write(stdout, e, client.Answer{Words: cannotStart(err)})
		return 0
	}
	if mayBeCall(e) {
		_ = d.Write(stdout, client.Event{Kind: client.BeforeCall, Name: e.Name}, client.Answer{Action: gate.Deny, Words: blocked(err)})
	}
	return complain(stderr, e, err)
}

func mayBeCall(e client.Event) bool { return e.Kind == client.BeforeCall || e.Kind == client.Unknown }

func blocked(err error) string {
	return "rein: tool call blocked: " + text.Safe(err.Error()) + " (hook-failed)"
}

func cannotStart(err error) string {
	return "rein cannot read this project: " + text.Safe(err.Error()) + ". See: rein doctor"
}

func complain(stderr io.Writer, e client.Event, err error) (exitCode int) {
	if mayBeCall(e) {
		_, _ = fmt.Fprintln(stderr, blocked(err))
		return 2
	}
	// Here exit code 2 would replace a tool's result, or keep the agent going for ever.
	_, _ = fmt.Fprintln(stderr, "rein: "+text.Safe(err.Error()))
	return 0
}
