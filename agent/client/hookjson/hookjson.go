// Package hookjson is the dialect of hooks that Claude Code introduced, and other clients follow.
//
// They run a tool call on most answers that they do not understand, so there are only three
// here: nothing, one exact JSON object with exit code 0, and a reason on standard error with exit
// code 2. It never says "allow", which would skip the user's own prompts.
package hookjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/gate"
	"rein/internal/text"
)

// A Dialect is one client's use of the format.
type Dialect struct {
	Tools []Tool
	// ReplacesInput is set if the client takes a new input for a call without an "allow".
	ReplacesInput bool
	// OwnPrompts are the starts of what the client itself sends as a prompt.
	OwnPrompts []string
}

type event struct {
	Name       string           `json:"hook_event_name"`
	Session    string           `json:"session_id"`
	Subagent   string           `json:"agent_id"`
	Prompt     string           `json:"prompt_id"`
	Turn       string           `json:"turn_id"`
	Dir        string           `json:"cwd"`
	Asked      string           `json:"prompt"`
	Tool       string           `json:"tool_name"`
	Input      jsontext.Value   `json:"tool_input"`
	Result     jsontext.Value   `json:"tool_response"`
	Stopping   bool             `json:"stop_hook_active"`
	LastWords  string           `json:"last_assistant_message"`
	Background []jsontext.Value `json:"background_tasks"`
}

func kindOf(name string) client.Kind {
	switch name {
	case "":
		return client.Unknown
	case "SessionStart":
		return client.Start
	case "UserPromptSubmit":
		return client.Prompt
	case "PreToolUse":
		return client.BeforeCall
	case "PostToolUse", "PostToolUseFailure":
		return client.AfterCall
	case "Stop":
		return client.Stop
	default:
		return client.Other
	}
}

// Read implements client.Dialect.
func (d Dialect) Read(data []byte) (client.Event, error) {
	var sent event
	err := client.Decode(data, &sent)
	e := client.Event{
		Kind: kindOf(sent.Name), Name: sent.Name, Session: sent.Session, Subagent: sent.Subagent, Turn: cmp.Or(sent.Prompt, sent.Turn),
		LastWords: sent.LastWords,
		// With work still running in the background, the agent is not done yet.
		MayRemind: !sent.Stopping && len(sent.Background) == 0,
	}
	switch {
	case err != nil:
		return e, fmt.Errorf("the event is not valid: %w", err)
	case sent.Name == "":
		return e, errors.New("the event has no hook_event_name")
	}
	if e.Dir, err = filepath.Abs(sent.Dir); err != nil {
		return e, err
	}
	switch e.Kind {
	case client.Prompt:
		isStart := func(start string) bool { return strings.HasPrefix(strings.TrimSpace(sent.Asked), start) }
		if sent.Subagent == "" && !slices.ContainsFunc(d.OwnPrompts, isStart) {
			e.Asked = sent.Asked
		}
	case client.BeforeCall:
		e.Call, err = d.call(e.Dir, sent.Tool, sent.Input)
	case client.AfterCall:
		e.Call = d.pastCall(e.Dir, sent.Tool, sent.Input)
	default:
	}
	if sent.Name == "PostToolUse" {
		e.Tool, e.Input, e.Result = sent.Tool, sent.Input, sent.Result
	}
	return e, err
}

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
func (Dialect) Fail(stdout, stderr io.Writer, e client.Event, err error) int {
	why := text.Safe(err.Error())
	switch e.Kind {
	case client.BeforeCall, client.Unknown:
		_, _ = fmt.Fprintln(stderr, "rein: tool call blocked: "+why+" (hook-failed)")
		return 2
	case client.Start:
		_, _ = fmt.Fprintln(stdout, "rein cannot read this project: "+why+". See: rein doctor")
	default:
		// Here exit code 2 would replace a tool's result, or keep the agent going for ever.
		_, _ = fmt.Fprintln(stderr, "rein: "+why)
	}
	return 0
}
