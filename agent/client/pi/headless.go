package pi

import (
	"cmp"
	"encoding/json"

	"rein/agent/client"
	"rein/internal/tokens"
)

func reviewCommand(_, _ string) []string {
	return []string{
		"pi", "--mode", "json", "--no-session", "--tools", "read,grep,find,ls",
		"--no-approve", "--no-extensions", "--no-skills", "--no-prompt-templates", "--no-context-files",
	}
}

func workCommand(*client.Description) []string { return []string{"pi", "--mode", "json"} }

// loadPlugin needs no trust in the worker's folder, and gives none.
func loadPlugin(c *client.Description, top string) (args, env []string, err error) {
	file, err := c.PluginFor(top)
	return []string{"--extension", file}, nil, err
}

type streamEvent struct {
	Type    string
	Message struct {
		Role, Model, StopReason, ErrorMessage string
		Content                               []struct{ Type, Text string }
		Usage                                 struct{ Input, CacheRead, CacheWrite, Output int64 }
	}
}

func newStream() client.Stream { return readEvent }

func readEvent(line []byte, run *client.Run) {
	var e streamEvent
	if json.Unmarshal(line, &e) != nil {
		return
	}
	if e.Type == "message_update" {
		run.Spoke = true
	}
	m := e.Message
	if e.Type != "message_end" || m.Role != "assistant" {
		return
	}
	run.Model, run.Usage = m.Model, run.Usage.Plus(tokens.Usage(m.Usage))
	// It exits with 0 even if the last request failed.
	run.Completed, run.Fault = m.StopReason == "stop", ""
	if !run.Completed {
		run.Fault = cmp.Or(m.ErrorMessage, "its last reply ended with the reason "+m.StopReason)
	}
	// It takes no schema, so the answer is its last words.
	run.Words, run.Answer = "", nil
	for _, part := range m.Content {
		if part.Type == "text" {
			run.Say(run.Words + part.Text)
		}
	}
}
