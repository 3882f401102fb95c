package claude

import (
	"cmp"
	"encoding/json"
	"strings"

	"rein/agent/client"
	"rein/internal/tokens"
)

// reviewCommand streams, because the plain JSON output is silent until the end, like a hang.
func reviewCommand(schema, _ string) []string {
	return []string{
		"claude", "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--json-schema", schema,
		"--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--safe-mode", "--setting-sources", "user",
		"--strict-mcp-config", "--no-session-persistence",
	}
}

// workCommand allows the shell only together with rein's hooks, which the project may not have.
func workCommand(c *client.Description) []string {
	hooks, _ := c.Add(`{"disableAllHooks": false}`) // that text is valid
	return []string{
		"claude", "-p", "--output-format", "stream-json", "--verbose",
		"--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--settings", hooks,
	}
}

type streamEvent struct {
	Type, Model, Result string
	Errors              []string
	IsError             bool            `json:"is_error"`
	Output              json.RawMessage `json:"structured_output"`
	Usage               apiUsage[int64]
	Message             struct {
		ID    string
		Usage apiUsage[int64]
	}
	// ModelUsage has the whole total, where Usage leaves subagents out.
	ModelUsage map[string]struct {
		Input      int64 `json:"inputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		Output     int64 `json:"outputTokens"`
	}
}

func newStream() client.Stream {
	// Several events repeat a response. A relay may give every response one id, but each has more to read.
	type key struct {
		id     string
		prompt int64
	}
	spent := map[key]tokens.Usage{}
	return func(line []byte, run *client.Run) {
		var e streamEvent
		if json.Unmarshal(line, &e) != nil {
			return
		}
		switch e.Type {
		case "system":
			run.Model = cmp.Or(run.Model, e.Model)
		case "stream_event":
			run.Spoke = true
		case "assistant":
			now := e.Message.Usage.tokens()
			response := key{e.Message.ID, now.Prompt()}
			run.Usage = run.Usage.Less(spent[response]).Plus(now)
			spent[response] = now
		case "result":
			e.end(run)
		}
	}
}

func (e streamEvent) end(run *client.Run) {
	run.Completed, run.Answer = !e.IsError, e.Output
	run.Spoke = run.Spoke || run.Completed || e.Usage.Output > 0
	run.Words = cmp.Or(strings.Join(e.Errors, "; "), e.Result)
	run.Fault, run.Usage = run.Words, tokens.Usage{}
	for _, u := range e.ModelUsage {
		run.Usage = run.Usage.Plus(tokens.Usage(u))
	}
}
