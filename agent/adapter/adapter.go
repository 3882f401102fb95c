// Package adapter answers the hooks of Claude Code and Codex.
//
// Both clients run a tool call on most answers that they do not understand, so
// there are only three here: nothing, one exact JSON object with exit code 0, and
// a reason on standard error with exit code 2. It never says "allow", which would
// skip the user's own prompts.
package adapter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/enforce"
	"rein/gate"
	"rein/gate/guard/browser"
	"rein/internal/text"
)

// A Client is a coding agent that rein has an adapter for.
type Client string

// The clients, by the names that `rein hook` takes.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
)

// MaxEvent is the largest event that is read. A larger one blocks its call.
const MaxEvent = 64 << 20

const preToolUse = "PreToolUse"

type event struct {
	Name       string           `json:"hook_event_name"`
	Session    string           `json:"session_id"`
	Subagent   string           `json:"agent_id"`
	Prompt     string           `json:"prompt_id"` // Claude Code's name for the turn
	Turn       string           `json:"turn_id"`
	Dir        string           `json:"cwd"`
	Tool       string           `json:"tool_name"`
	Input      jsontext.Value   `json:"tool_input"`
	Result     jsontext.Value   `json:"tool_response"`
	Stopping   bool             `json:"stop_hook_active"`
	LastWords  string           `json:"last_assistant_message"`
	Background []jsontext.Value `json:"background_tasks"`
}

// An answer is written as the one JSON object that the event allows.
type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`

	plain string // text for the model, in place of JSON
}

type specific struct {
	Event    string          `json:"hookEventName"`
	Decision gate.Action     `json:"permissionDecision,omitempty"`
	Reason   string          `json:"permissionDecisionReason,omitempty"`
	Context  string          `json:"additionalContext,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

// Run answers one event, and returns the exit code.
func Run(client Client, stdin io.Reader, stdout, stderr io.Writer) int {
	var e event
	a, err := guarded(func() (answer, error) {
		if err := e.read(stdin); err != nil {
			return answer{}, err
		}
		return e.answer(enforce.Session{Agent: string(client), ID: e.Session, Dir: e.Dir, CanAsk: client == Claude,
			Subagent: e.Subagent, Turn: cmp.Or(e.Prompt, e.Turn),
			Unattended: os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0", Patience: enforce.HookPatience})
	})
	if err == nil {
		err = a.write(stdout)
	}
	switch {
	case err == nil:
		return 0
	case e.Name == preToolUse || e.Name == "":
		_, _ = fmt.Fprintln(stderr, "rein: tool call blocked: "+text.Safe(err.Error())+" (hook-failed)")
		return 2
	case e.Name == "SessionStart":
		_, _ = fmt.Fprintln(stdout, "rein cannot read this project: "+text.Safe(err.Error())+". See: rein doctor")
		return 0
	default:
		// Here exit code 2 would replace a tool's result, or keep the agent going for ever.
		_, _ = fmt.Fprintln(stderr, "rein: "+text.Safe(err.Error()))
		return 0
	}
}

// guarded turns a panic into an error, so that each event fails in its own way.
func guarded(f func() (answer, error)) (a answer, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return f()
}

// decode takes the text that clients really send, lone surrogates included.
func decode[T any](data []byte, into *T) error {
	return fastjson.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

func readEvent[T any](stdin io.Reader, e *T) error {
	data, err := io.ReadAll(io.LimitReader(stdin, MaxEvent+1))
	if err != nil {
		return err
	}
	if len(data) > MaxEvent {
		return errors.New("the event is larger than the limit of 64 MiB")
	}
	if err := decode(text.WithoutBOM(data), e); err != nil {
		return fmt.Errorf("the event is not valid: %w", err)
	}
	return nil
}

func (e *event) read(stdin io.Reader) error {
	err := readEvent(stdin, e)
	if err != nil {
		return err
	}
	if e.Name == "" {
		return errors.New("the event has no hook_event_name")
	}
	e.Dir, err = filepath.Abs(e.Dir)
	return err
}

func (e *event) answer(s enforce.Session) (a answer, err error) {
	var words string
	switch e.Name {
	case "SessionStart":
		a.plain, err = s.Start()
	case "UserPromptSubmit":
		a.plain = s.Prompted()
	case preToolUse:
		var r enforce.Ruling
		if r, err = e.before(s); r.Words != "" {
			a.Specific = &specific{Event: e.Name, Decision: r.Action, Reason: r.Words, Context: r.Notice}
		} else if r.Input != "" && s.Agent == string(Claude) {
			// Codex replaces an input only together with "allow".
			a.Specific = &specific{Event: e.Name, Input: json.RawMessage(r.Input), Context: r.Notice}
		} else if r.Notice != "" {
			a.Specific = &specific{Event: e.Name, Context: r.Notice}
		}
	case "PostToolUse", "PostToolUseFailure":
		words, err = e.after(s)
		if e.Name == "PostToolUse" && browser.IsTool(e.Tool) {
			words = strings.TrimSpace(s.AfterTool(e.Tool, string(e.Input), string(e.Result)) + "\n" + words)
		}
		if words != "" {
			a.Specific = &specific{Event: e.Name, Context: words}
		}
	case "Stop":
		// With work still running in the background, the agent is not done yet.
		if words, err = s.Stop(e.LastWords, !e.Stopping && len(e.Background) == 0); words != "" {
			a.Decision, a.Reason = "block", words
		}
	}
	return a, err
}

func (a answer) write(w io.Writer) error {
	switch {
	case a.plain != "":
		_, err := fmt.Fprintln(w, a.plain)
		return err
	case a == answer{}:
		return nil
	default:
		return json.NewEncoder(w).Encode(a)
	}
}
