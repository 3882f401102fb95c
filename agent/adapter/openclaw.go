package adapter

import (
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
	"rein/internal/text"
)

// OpenClaw is answered by RunOpenClaw, through rein's own plugin.
const OpenClaw Client = "openclaw"

// A clawEvent is what the plugin sends.
type clawEvent struct {
	Name    string         `json:"event"`
	Session string         `json:"session"`
	Dir     string         `json:"cwd"`
	Tool    string         `json:"tool"`
	Kind    string         `json:"kind"` // tells tools of one name apart
	Input   jsontext.Value `json:"input"`
	// Text is a tool's result, the agent's last words, or what follows a chat command.
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
	// Authorised is OpenClaw's word on a command's sender. Only a client of its gateway has Scopes.
	Authorised bool     `json:"authorised"`
	Scopes     []string `json:"scopes"`
}

// A clawAnswer is always written, as the plugin takes silence for a failure.
type clawAnswer struct {
	Decision clawDecision `json:"decision"`
	Text     string       `json:"text,omitzero"`
	Input    string       `json:"input,omitzero"` // as JSON, in place of the call's
}

type clawDecision string

const (
	pass  clawDecision = "pass"
	block clawDecision = "block"
)

// RunOpenClaw answers one event of the plugin. It returns the exit code: 0 with
// an answer, or 2 with a reason on standard error.
func RunOpenClaw(stdin io.Reader, stdout, stderr io.Writer) int {
	var e clawEvent
	var a clawAnswer
	err := e.read(stdin)
	if err == nil {
		a, err = e.answer()
	}
	if err == nil {
		err = fastjson.MarshalWrite(stdout, a, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, text.Safe(err.Error()))
		return 2
	}
	return 0
}

func (e *clawEvent) read(stdin io.Reader) error {
	if err := readEvent(stdin, e); err != nil {
		return err
	}
	if e.Dir == "" && e.Name != "allow" && e.Name != "deny" {
		return errors.New("the event has no cwd")
	}
	var err error
	e.Dir, err = filepath.Abs(withHome(e.Dir))
	return err
}

func withHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return os.Getenv("HOME") + path[1:]
	}
	return path
}

func (e *clawEvent) answer() (a clawAnswer, err error) {
	s := enforce.Session{Agent: string(OpenClaw), ID: e.Session, Dir: e.Dir, Unattended: true, OnlyHearsAfter: true, Patience: enforce.HookPatience}
	a.Decision = pass
	switch e.Name {
	case "start":
		a.Text, err = s.Start()
	case "before":
		return e.before(s)
	case "after":
		a.Text, err = e.after(s)
	case "stop":
		if a.Text, err = s.Stop(e.Text, true); a.Text != "" {
			a.Text = "For the end of this turn, as things stood after the last:\n" + a.Text
		}
	case "allow", "deny":
		return e.answerRequest()
	default:
		err = fmt.Errorf("%q is no event; to update the plugin, run: rein hook openclaw install", e.Name)
	}
	return a, err
}

func (e *clawEvent) before(s enforce.Session) (clawAnswer, error) {
	call, err := e.call()
	if err != nil {
		return clawAnswer{}, err
	}
	r, err := s.Before(call)
	if r.Action != gate.Deny && r.Action != gate.Ask {
		return clawAnswer{Decision: pass, Input: r.Input}, err
	}
	if r.Request != "" {
		r.Words += "\n  the user can also answer in this chat: /allow " + r.Request + " or /deny " + r.Request
	}
	return clawAnswer{Decision: block, Text: r.Words}, err
}

func (e *clawEvent) after(s enforce.Session) (string, error) {
	call, err := e.call()
	if err != nil {
		call.Command = "an unknown command" // it has run all the same
	}
	notice, err := s.After(call)
	if !e.Failed {
		if ofPage := s.AfterTool(e.toolName(), string(e.Input), e.Text); ofPage != "" {
			return strings.TrimSpace(ofPage + "\n" + notice), nil
		}
	}
	return notice, err
}
