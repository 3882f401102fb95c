package enforce

import (
	"errors"
	"fmt"
	"io"
	"os"

	"rein/agent/client"
	"rein/agent/client/all"
	"rein/gate/guard/browser"
	"rein/internal/text"
	"rein/project/identity"
)

// MaxEvent is the largest event that is read. A larger one blocks its call.
const MaxEvent = 64 << 20

// Hook answers one event that was sent to a client's hook, and returns the exit code.
func Hook(hooked *client.Description, delegated Delegated, stdin io.Reader, stdout, stderr io.Writer) int {
	identity.IgnoreParents()
	c := hooked
	var e client.Event
	err := withoutPanic(func() error {
		data, err := readEvent(stdin)
		if err != nil {
			return err
		}
		c = all.Sender(hooked, data)
		if e, err = c.Events.Read(data); err != nil {
			return err
		}
		s := sessionOf(c, e)
		s.Delegated = delegated
		if c == hooked {
			s.noteOwnHooks(c, e.Kind)
		} else if s.isAnsweredByOwnHook(c, e.Kind) {
			return nil
		}
		a, err := s.answer(e)
		if err != nil {
			return err
		}
		if e.Kind == client.Start && a.Words != "" {
			a.Words = paragraphs(c.OffPathNotice(), a.Words)
		}
		return c.Events.Write(stdout, e, a)
	})
	if err != nil {
		return c.Events.Fail(stdout, stderr, e, err)
	}
	return 0
}

// withoutPanic turns a panic into an error, so that each event fails in its own way.
func withoutPanic(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	return f()
}

func readEvent(stdin io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(stdin, MaxEvent+1))
	if err == nil && len(data) > MaxEvent {
		err = errors.New("the event is larger than the limit of 64 MiB")
	}
	return text.WithoutBOM(data), err
}

func sessionOf(c *client.Description, e client.Event) Session {
	return Session{
		Agent: c.ID, ID: e.Session, Subagent: e.Subagent, Turn: e.Turn, Dir: e.Dir, StartDir: os.Getenv(c.ProjectVariable),
		CanAsk: c.CanAsk && !e.CannotAsk, Unattended: c.IsUnattended != nil && c.IsUnattended(), Patience: hookPatience,
		OnlyHearsAfter: c.OnlyHearsAfter, TypesUnseen: c.TypesUnseen, RepeatsBriefing: c.RepeatsBriefing, DeafAtPrompt: c.DeafAtPrompt,
	}
}

func (s Session) answer(e client.Event) (a client.Answer, err error) {
	switch e.Kind {
	case client.Start:
		a.Words, err = s.Start()
		return a, err
	case client.Prompt:
		a.Words, err = s.Prompted(e.Asked)
	case client.BeforeCall:
		r, err := s.Before(e.Call)
		return client.Answer{Action: r.Action, Words: r.Words, Notice: r.Notice, Request: r.Request, Input: r.Input}, err
	case client.AfterCall:
		s.Answered(e.Call, true)
		a.Words, err = s.After(e.Call)
		if browser.IsTool(e.Tool) {
			a.Words = paragraphs(s.AfterTool(e.Tool, string(e.Input), string(e.Result)), a.Words)
		}
	case client.Stop:
		a.Words, err = s.Stop(e.LastWords, e.MayRemind)
	case client.ChatReply:
		return answerRequest(e.Reply)
	default:
	}
	if a.Words != "" {
		return a, nil // a notice comes only once, so it goes before a fault in keeping the trail
	}
	return a, err
}
