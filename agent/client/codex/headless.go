package codex

import (
	"cmp"
	"encoding/json"

	"rein/agent/client"
)

const neverAsk = `approval_policy="never"`

func reviewCommand(_, schemaFile string) []string {
	return []string{
		"codex", "exec", "--sandbox", "read-only", "-c", neverAsk, "-c", "project_doc_max_bytes=0",
		"--disable", "hooks", "--ignore-rules", "--ephemeral", "--json", "--output-schema", schemaFile,
	}
}

func workCommand(*client.Description) []string {
	return []string{"codex", "exec", "--json", "--sandbox", "workspace-write", "-c", neverAsk}
}

func newStream() client.Stream { return readEvent }

func readEvent(line []byte, run *client.Run) {
	var e struct {
		Type, Message string
		Item          struct{ Type, Text string }
		Error         struct{ Message string }
		Usage         apiUsage[int64]
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch {
	case e.Type == "item.completed" && e.Item.Type == "agent_message":
		// It does not check an answer against the schema, and gives it as its last words.
		run.Say(e.Item.Text)
	case e.Type == "turn.completed":
		used := e.Usage.tokens()
		used.Input = max(0, used.Input)
		run.Completed, run.Spoke, run.Usage = true, true, run.Usage.Plus(used)
	case e.Type == "turn.failed", e.Type == "error":
		run.Completed, run.Fault = false, cmp.Or(e.Error.Message, e.Message)
	}
}
