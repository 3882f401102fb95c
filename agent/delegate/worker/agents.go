package worker

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"rein/agent/adapter"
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

// claudeArgs allow the shell only together with rein's hooks, which the project may not have.
func claudeArgs() []string {
	i := slices.IndexFunc(client.All(), func(c client.Client) bool { return c.ID == adapter.Claude })
	hooks, _ := client.All()[i].Add(`{"disableAllHooks": false}`)
	return []string{"claude", "-p", "--output-format", "stream-json", "--verbose", "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--settings", hooks}
}

type claude struct {
	// spent holds each response's tokens by its id, which several events repeat.
	spent       map[string]tokens.Usage
	total       tokens.Usage
	words       string
	ended, fine bool
}

func (c *claude) line(line []byte) {
	var e struct {
		Type, Result string
		Errors       []string
		IsError      bool `json:"is_error"`
		Message      struct {
			ID    string
			Usage struct {
				Input      int64 `json:"input_tokens"`
				CacheRead  int64 `json:"cache_read_input_tokens"`
				CacheWrite int64 `json:"cache_creation_input_tokens"`
				Output     int64 `json:"output_tokens"`
			}
		}
		ModelUsage map[string]struct {
			Input      int64 `json:"inputTokens"`
			CacheRead  int64 `json:"cacheReadInputTokens"`
			CacheWrite int64 `json:"cacheCreationInputTokens"`
			Output     int64 `json:"outputTokens"`
		}
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch e.Type {
	case "assistant":
		if c.spent == nil {
			c.spent = map[string]tokens.Usage{}
		}
		now := tokens.Usage(e.Message.Usage)
		c.total, c.spent[e.Message.ID] = c.total.Less(c.spent[e.Message.ID]).Plus(now), now
	case "result":
		c.ended, c.fine, c.words, c.total = true, !e.IsError, cmp.Or(strings.Join(e.Errors, "; "), e.Result), tokens.Usage{}
		for _, u := range e.ModelUsage {
			c.total = c.total.Plus(tokens.Usage(u))
		}
	}
}

func (c *claude) report(exit error) Report {
	if exit != nil || !c.ended || !c.fine {
		return failed(c.words, c.total)
	}
	return Report{Finished, c.words, c.total}
}

func codexArgs() []string {
	return []string{"codex", "exec", "--json", "--sandbox", "workspace-write", "-c", `approval_policy="never"`}
}

type codex struct {
	total        tokens.Usage
	words, fault string
	completed    bool
}

func (c *codex) line(line []byte) {
	var e struct {
		Type, Message string
		Item          struct{ Type, Text string }
		Error         struct{ Message string }
		Usage         struct {
			Input      int64 `json:"input_tokens"` // with the cached ones
			CacheRead  int64 `json:"cached_input_tokens"`
			CacheWrite int64 `json:"cache_write_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch {
	case e.Type == "item.completed" && e.Item.Type == "agent_message":
		c.words = e.Item.Text
	case e.Type == "turn.completed":
		e.Usage.Input = max(0, e.Usage.Input-e.Usage.CacheRead-e.Usage.CacheWrite)
		c.completed, c.total = true, c.total.Plus(tokens.Usage(e.Usage))
	case e.Type == "turn.failed", e.Type == "error":
		c.completed, c.fault = false, cmp.Or(e.Error.Message, e.Message)
	}
}

func (c *codex) report(exit error) Report {
	if exit != nil || !c.completed {
		return failed(c.fault, c.total)
	}
	return Report{Finished, c.words, c.total}
}
