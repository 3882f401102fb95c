package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Gauge notices when a server reads only part of a conversation. Ollama says nothing
// when a request does not fit its window: it drops the oldest messages, or the start of the only one.
//
// Text has no fixed number of tokens, so a low count is only a reason to test. The test
// adds a little to the first message. A server whose count stays the same has not read that message whole.
// Keep one Gauge for a conversation.
type Gauge struct {
	model  string
	size   int64 // the fewest tokens that the last request could have
	count  int64 // what the server counted of it
	most   int64 // the highest count so far
	margin int64 // the most by which a count has exceeded its size
}

const (
	leastWindow = 1000 // a server whose counts stay below this is taken to make them up
	leeway      = 256  // tokens that a count may lag by, as templates differ
	unchanged   = 8    // two counts that differ by less are the same
	// countOnly is the limit on output of a request that is sent for its count. The Responses API takes no lower one.
	countOnly = 16
)

// Check follows each reply. It returns an Overflow if the server dropped part of the
// request. It sends m a request of its own only if the count lags behind the conversation.
func (g *Gauge) Check(ctx context.Context, m Model, r Request, reply Reply) error {
	if reply.Excess == RefusesExcess {
		return nil
	}
	size, count := r.fewestTokens(), reply.Usage.Prompt()
	if r.Model != g.model || size < g.size {
		*g = Gauge{model: r.Model}
	}
	if last := len(r.Messages) - 1; last >= 0 && r.Messages[last].Role == User {
		g.margin = min(g.margin, 0) // many servers drop the reasoning of earlier turns
	}
	full := fillsWindow(count)
	repeated := count == g.count && !full
	lags := count-size < g.margin-leeway && !repeated
	g.size, g.count, g.most = size, count, max(g.most, count)
	if !g.counts(reply) {
		return nil
	}
	if lags || (full && reply.Excess == DropsExcess) {
		if err := probe(ctx, m, r, count); err != nil {
			*g = Gauge{}
			return err
		}
		g.margin = count - size
	}
	g.margin = max(g.margin, count-size)
	return nil
}

// Confirm follows Check, for a reply that will be relied on. It tests wherever the count leaves room for doubt.
func (g *Gauge) Confirm(ctx context.Context, m Model, r Request, reply Reply) error {
	count := reply.Usage.Prompt()
	// Could the later messages make up the count without the first?
	ambiguous := count < mostTokens(r.Messages[1:])
	if g.counts(reply) && (ambiguous || fillsWindow(count) || count < r.fewestTokens() || reply.Excess == DropsExcess) {
		return probe(ctx, m, r, count)
	}
	return nil
}

// counts reports whether the server may drop text, and gives counts that could show it.
func (g *Gauge) counts(reply Reply) bool {
	if reply.Usage.Prompt() == 0 || reply.Excess == RefusesExcess {
		return false
	}
	return g.most >= leastWindow || reply.Excess == DropsExcess
}

// fillsWindow reports whether the count is what a server leaves of a prompt that it cuts:
// a window of a round size, or half of one and the few tokens that it keeps from the start.
func fillsWindow(count int64) bool {
	return count >= leastWindow && ((count+1)%1024 <= 16 || (count+1)%500 <= 4)
}

// probe returns an Overflow if the server, which counted so many tokens of the request, did not read it all.
func probe(ctx context.Context, m Model, r Request, count int64) error {
	recount := func(r Request) (int64, error) {
		r.MaxTokens, r.Schema = countOnly, ""
		reply, err := m.Send(ctx, r, func(Progress) {})
		if e, ok := errors.AsType[*Error](err); ok && (e.Fault == Overflow || e.Fault == Rejected) {
			return 0, nil
		}
		return reply.Usage.Prompt(), err
	}
	same := func(other int64) bool { return max(other-count, count-other) < unchanged }
	dropped := &Error{Overflow, fmt.Sprintf("the server read only %d tokens, and dropped the rest without saying so: "+
		"raise its window, for Ollama by starting it with OLLAMA_CONTEXT_LENGTH=%d", count, windowFor(r, count))}

	longer := r
	longer.Messages = slices.Clone(r.Messages)
	longer.Messages[0].Text += strings.Repeat(" 1 2 3 4", 16)
	again, err := recount(longer)
	if err != nil || (again > 0 && !same(again)) {
		return err
	}
	if again > 0 {
		// A server that gives one count for everything has shown nothing yet.
		short, err := recount(Request{Model: r.Model, Effort: r.Effort, Messages: []Message{{Role: User, Text: "Say yes."}}})
		if err != nil {
			return err
		}
		if !same(short) {
			return dropped
		}
	}
	if count < (Request{Messages: r.Messages[:1]}).fewestTokens() {
		return dropped
	}
	return nil
}

// windowFor suggests a window with room for the request and its reply.
func windowFor(r Request, read int64) int64 {
	window := int64(32 << 10)
	for window < 2*max(r.fewestTokens(), read)+int64(r.MaxTokens) {
		window *= 2
	}
	return window
}
