// Package hookjson is the dialect of hooks that Claude Code introduced, and other clients follow.
//
// They run a tool call on most answers that they do not understand, so there are only three
// here: nothing, one exact JSON object with exit code 0, and a reason on standard error with exit
// code 2. It never says "allow", which would skip the user's own prompts.
//
// A client that only resembles Claude Code decodes its events itself, puts them in the form of a
// Message, and writes its own answers.
package hookjson

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
)

// A Dialect is one client's use of the format.
type Dialect struct {
	// KindOf, if set, knows the client's own names for events. It returns client.Unknown for any other name.
	KindOf func(name string) client.Kind
	// Tools are those whose input rein understands.
	Tools []Tool
	// ReplacesInput is set if the client takes a new input for a call without an "allow".
	ReplacesInput bool
	// OwnPrompts are the starts of what the client itself sends as a prompt.
	OwnPrompts []string
}

// A Message is an event as Claude Code sends it.
type Message struct {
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

// KindOf knows Claude Code's names for events.
func KindOf(name string) client.Kind {
	switch name {
	case "SessionStart":
		return client.Start
	case "UserPromptSubmit":
		return client.Prompt
	case "PreToolUse":
		return client.BeforeCall
	case "PostToolUse", failure:
		return client.AfterCall
	case "Stop":
		return client.Stop
	case "PermissionRequest", "PermissionDenied", "PostToolBatch", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact",
		"SessionEnd", "Notification", "InstructionsLoaded", "ConfigChange":
		return client.Other
	default:
		return client.Unknown
	}
}

const failure = "PostToolUseFailure"

// Read implements client.Dialect.
func (d Dialect) Read(data []byte) (client.Event, error) {
	var sent Message
	if err := client.Decode(data, &sent); err != nil {
		return d.Invalid(sent, err)
	}
	return d.Event(sent, data)
}

func (d Dialect) kind(name string) client.Kind {
	if d.KindOf != nil {
		return d.KindOf(name)
	}
	return KindOf(name)
}

// Invalid is what Read returns for an event that could be decoded only in part.
func (d Dialect) Invalid(sent Message, err error) (client.Event, error) {
	return client.Event{Kind: d.kind(sent.Name), Name: sent.Name}, fmt.Errorf("the event is not valid: %w", err)
}

// Event is what Read returns for a message that was decoded from the data.
func (d Dialect) Event(sent Message, data []byte) (e client.Event, err error) {
	e = client.Event{
		Kind: d.kind(sent.Name), Name: sent.Name, Session: sent.Session, Subagent: sent.Subagent, Turn: cmp.Or(sent.Prompt, sent.Turn),
		LastWords: sent.LastWords,
		// With work still running in the background, the agent is not done yet.
		MayRemind: !sent.Stopping && len(sent.Background) == 0,
	}
	if sent.Name == "" {
		return e, errors.New("the event has no hook_event_name")
	}
	if e.Dir, err = filepath.Abs(sent.Dir); err != nil {
		return e, err
	}
	switch e.Kind {
	case client.Unknown:
		if !hintsAtCall(data) {
			e.Kind = client.Other
		}
		err = fmt.Errorf("rein knows no event %q of this client; see: rein doctor", sent.Name)
	case client.Prompt:
		isStart := func(start string) bool { return strings.HasPrefix(strings.TrimSpace(sent.Asked), start) }
		if sent.Subagent == "" && !slices.ContainsFunc(d.OwnPrompts, isStart) {
			e.Asked = sent.Asked
		}
	case client.BeforeCall:
		e.Call, err = d.call(e.Dir, sent.Tool, sent.Input)
		e.Dir = e.Call.Dir
	case client.AfterCall:
		e.Call = d.pastCall(e.Dir, sent.Tool, sent.Input)
		e.Dir = e.Call.Dir
		if sent.Name != failure {
			e.Tool, e.Input, e.Result = sent.Tool, sent.Input, sent.Result
		}
	default:
	}
	return e, err
}

// hintsAtCall reports whether an event that rein does not know has a field that a tool call might have.
func hintsAtCall(data []byte) bool {
	var fields object
	if client.Decode(data, &fields) != nil {
		return true
	}
	for name := range fields {
		holds := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if slices.ContainsFunc([]string{"tool", "call", "command", "file", "input", "arg", "param"}, holds) {
			return true
		}
	}
	return false
}
