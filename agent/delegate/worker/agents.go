package worker

import (
	"encoding/json"
	"slices"
	"strings"

	"rein/agent/builtin"
	"rein/agent/builtin/llm"
	"rein/agent/client"
	"rein/gate"
	"rein/internal/tokens"
)

type builtIn struct {
	answer struct {
		builtin.Outcome
		Error gate.Problem
	}
}

func (b *builtIn) line(line []byte) { _ = json.Unmarshal(line, &b.answer) }

func (b *builtIn) report(error) Report {
	r := Report{Crashed, b.answer.Error.Summary, b.answer.Usage}
	switch fault := llm.Fault(b.answer.Error.Code); {
	case b.answer.Status == builtin.Done:
		r.Ending, r.Words = Finished, b.answer.Answer
	case b.answer.Status == builtin.NeedsApproval:
		r.Ending = Asks
		for _, stop := range b.answer.Stopped {
			if stop.Action == gate.Ask {
				r.Words += "\n" + stop.Subject + "\n" + stop.Reason
			}
		}
	case b.answer.Status == builtin.OverBudget:
		r.Ending = OverBudget
	case fault == llm.NoBalance || fault == llm.RateLimited || fault == llm.BadKey || fault == llm.Unreachable:
		r.Ending = Limited
	}
	return r
}

// failed tells a provider's limit from other failures by the client's words, which are all that it gives.
func failed(words string, usage tokens.Usage) Report {
	lower := strings.ToLower(words)
	if slices.ContainsFunc([]string{"limit", "quota", "balance", "credit", "billing", "overloaded", "429", "402"}, func(sign string) bool { return strings.Contains(lower, sign) }) {
		return Report{Limited, words, usage}
	}
	return Report{Crashed, words, usage}
}

// A stream is the output of a client.
type stream struct {
	read client.Stream
	run  client.Run
}

func (s *stream) line(line []byte) { s.read(line, &s.run) }

func (s *stream) report(exit error) Report {
	if exit != nil || !s.run.Completed {
		return failed(s.run.Fault, s.run.Usage)
	}
	return Report{Finished, s.run.Words, s.run.Usage}
}
