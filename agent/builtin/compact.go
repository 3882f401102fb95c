package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/internal/tokens"
)

// estimate guesses high: code and JSON take more tokens than prose.
func estimate(bytes int) int { return bytes / 3 }

// Tokens returns the size of the next request: the provider's last count, and an
// estimate of what has come since.
func (a *Agent) Tokens() int {
	s, bytes := a.State(), 0
	if s.Measured == 0 {
		bytes = len(s.Header.System) + 1000*len(s.Header.Tools)
	}
	for _, m := range s.History[s.Measured:] {
		bytes += len(m.Text) + 30
		for _, r := range m.Reasoning {
			bytes += len(r.Text)
		}
		for _, c := range m.Calls {
			bytes += len(c.Arguments) + 30
		}
	}
	return int(s.Tokens) + estimate(bytes)
}

// room is the largest request that goes out without a compaction. The reply counts
// against the window too.
func (a *Agent) room() int {
	window := int(a.Config.ContextWindow)
	return min(window*8/10, window-int(a.Config.MaxTokens))
}

func overflows(err error) bool {
	e, ok := errors.AsType[*llm.Error](err)
	return ok && e.Fault == llm.Overflow
}

// send returns an overflow in place of a reply to a request that the server did not read whole.
func (a *Agent) send(ctx context.Context, gauge *llm.Gauge, r llm.Request, tell func(llm.Progress)) (llm.Reply, error) {
	reply, err := a.client.Send(ctx, r, tell)
	if err != nil {
		return reply, err
	}
	if err := gauge.Check(ctx, metered{a}, r, reply); err != nil {
		spent := sessions.Event{Kind: sessions.Spent, Model: r.Model, Usage: reply.Usage, Task: a.gates.Task()}
		return llm.Reply{}, cmp.Or(a.record(spent), err)
	}
	return reply, nil
}

const summaryRequest = "The conversation is about to be replaced by your summary of it. Write that summary now, and call no tool. " +
	"Give the user's goals and constraints, what has been done and learnt, the files and commands that matter, what failed, and what is left to do."

// Compact replaces the history with a summary of it, the user's last prompt, and the
// state of the gates. The session's file keeps it all.
func (a *Agent) Compact(ctx context.Context) error {
	if a.journal == nil || len(a.state.History) == 0 {
		return nil
	}
	a.View.Waiting("summarising")
	reply, err := a.summarise(ctx)
	if err != nil {
		return err
	}
	words := "This summary stands for the conversation so far.\n\n" + reply.Message.Text
	if brief := a.brief(); brief != "" {
		words += "\n\n" + brief
	}
	words += "\n\nThe user's latest message follows. Go on from where the work stands.\n\n" + ends(a.state.Prompt, 2*a.room())
	a.View.Notice("rein: the conversation was summarised, to make room")
	return a.record(sessions.Event{Kind: sessions.Compacted, Message: &llm.Message{Role: llm.User, Text: a.clean(words)},
		Model: a.state.Model, Usage: reply.Usage, Task: a.gates.Task()})
}

// summarise first asks within the conversation, which the provider has cached. If
// that does not fit, it sends ever less of it as plain text.
func (a *Agent) summarise(ctx context.Context) (llm.Reply, error) {
	window, silent := int(a.Config.ContextWindow), func(llm.Progress) {}
	maxTokens := min(int(a.Config.MaxTokens), window/8, 16000)
	useful := func(r llm.Reply) bool {
		return strings.TrimSpace(r.Message.Text) != "" && len(r.Message.Calls) == 0 && r.Ending != llm.Refused
	}
	var wasted tokens.Usage
	if a.Tokens()+maxTokens < window {
		history := slices.Concat(a.state.History, a.state.Unanswered(), []llm.Message{{Role: llm.User, Text: summaryRequest}})
		reply, err := a.send(ctx, &a.gauge, a.request(history, maxTokens), silent)
		if err == nil && useful(reply) || err != nil && !overflows(err) {
			return reply, err
		}
		wasted = reply.Usage
	}
	whole := transcript(a.state.History)
	for size := min(len(whole), 2*window); ; size, maxTokens = size/2, max(maxTokens/2, 256) {
		r := a.request([]llm.Message{{Role: llm.User, Text: ends(whole, size) + "\n\n" + summaryRequest}}, maxTokens)
		r.Tools, r.System, r.Effort = nil, "You summarise the transcript of a coding session.", llm.NoEffort
		reply, err := a.send(ctx, new(llm.Gauge), r, silent)
		if overflows(err) && size > 2000 {
			continue
		}
		if reply.Usage = reply.Usage.Plus(wasted); err == nil && !useful(reply) {
			err = &llm.Error{Fault: llm.Overflow, Message: "the window is full, and the model gave no summary to make room with"}
		}
		return reply, err
	}
}

func transcript(history []llm.Message) string {
	var b strings.Builder
	for _, m := range history {
		if m.Role == llm.Result {
			m.Text = ends(m.Text, 2000)
		}
		fmt.Fprintf(&b, "[%s]\n%s\n", m.Role, m.Text)
		for _, c := range m.Calls {
			fmt.Fprintf(&b, "[call] %s %s\n", c.Name, ends(c.Arguments, 2000))
		}
	}
	return b.String()
}

// ends keeps the first quarter and the last three quarters of size bytes.
func ends(s string, size int) string {
	if len(s) <= size {
		return s
	}
	return strings.ToValidUTF8(s[:size/4]+"\n[…]\n"+s[len(s)-size*3/4:], "")
}
