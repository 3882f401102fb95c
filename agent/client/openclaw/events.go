package openclaw

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/gate"
	"rein/internal/text"
)

// dialect is what rein's own plugin speaks.
type dialect struct{}

type event struct {
	Name    string         `json:"event"`
	Session string         `json:"session"`
	Dir     string         `json:"cwd"`
	Tool    string         `json:"tool"`
	Kind    string         `json:"kind"` // tells tools of one name apart
	Input   jsontext.Value `json:"input"`
	// Text is a person's prompt, a tool's result, the agent's last words, or what follows a chat command.
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
	// Authorised is OpenClaw's word on a command's sender. Only a client of its gateway has Scopes.
	Authorised bool     `json:"authorised"`
	Scopes     []string `json:"scopes"`
}

// mayApprove is the test of OpenClaw's own /approve.
func (e *event) mayApprove() bool {
	hasScope := slices.Contains(e.Scopes, "operator.approvals") || slices.Contains(e.Scopes, "operator.admin")
	return e.Authorised && (e.Scopes == nil || hasScope)
}

func (dialect) Read(data []byte) (e client.Event, err error) {
	var sent event
	if err := client.Decode(data, &sent); err != nil {
		return e, fmt.Errorf("the event is not valid: %w", err)
	}
	if sent.Dir == "" && sent.Name != "allow" && sent.Name != "deny" {
		return e, errors.New("the event has no cwd")
	}
	if sent.Dir, err = filepath.Abs(withHome(sent.Dir)); err != nil {
		return e, err
	}
	e = client.Event{Name: sent.Name, Session: sent.Session, Dir: sent.Dir}
	switch sent.Name {
	case "start":
		e.Kind = client.Start
	case "prompt":
		e.Kind, e.Asked = client.Prompt, sent.Text
	case "before":
		e.Kind = client.BeforeCall
		e.Call, err = sent.call()
	case "after":
		sent.describePast(&e)
	case "stop":
		e.Kind, e.LastWords, e.MayRemind = client.Stop, sent.Text, true
	case "allow", "deny":
		e.Kind = client.ChatReply
		e.Reply = client.Reply{Allows: sent.Name == "allow", Words: sent.Text, Authorised: sent.mayApprove()}
	default:
		err = fmt.Errorf("%q is no event; to update the plugin, run: rein hook openclaw install", sent.Name)
	}
	return e, err
}

func (e *event) describePast(into *client.Event) {
	call, err := e.call()
	if err != nil {
		call = client.UnknownCall(e.Dir)
	}
	into.Kind, into.Call = client.AfterCall, call
	if !e.Failed {
		into.Tool, into.Input, into.Result = e.toolName(), e.Input, []byte(e.Text)
	}
}

func withHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return os.Getenv("HOME") + path[1:]
	}
	return path
}

// An answer is always written, as the plugin takes silence for a failure.
type answer struct {
	Decision string `json:"decision"`
	Text     string `json:"text,omitzero"`
	Input    string `json:"input,omitzero"` // as JSON, in place of the call's
}

func (dialect) Write(stdout io.Writer, e client.Event, a client.Answer) error {
	written := answer{Decision: "pass", Text: a.Words, Input: a.Input}
	if a.Action == gate.Deny || a.Action == gate.Ask {
		written.Decision, written.Input = "block", ""
	}
	if a.Request != "" {
		written.Text += "\n  the user can also answer in this chat: /allow " + a.Request + " or /deny " + a.Request
	}
	if e.Kind == client.Stop && a.Words != "" {
		written.Text = "For the end of this turn, as things stood after the last:\n" + a.Words
	}
	return json.MarshalWrite(stdout, written, jsontext.AllowInvalidUTF8(true))
}

func (dialect) Fail(_, stderr io.Writer, _ client.Event, err error) int {
	_, _ = fmt.Fprintln(stderr, text.Safe(err.Error()))
	return 2
}
