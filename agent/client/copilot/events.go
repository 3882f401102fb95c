package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/gate"
)

type dialect struct{}

// It gives its tools Claude Code's names, and keeps its own for their fields.
var reader = hookjson.Dialect{
	// It sends a Stop's reminder as the next prompt.
	OwnPrompts: []string{"rein: ", "<system_notification"},
	Tools: []hookjson.Tool{
		{Name: "Bash", Does: hookjson.Runs, On: "command"},
		{Name: "Read", Does: hookjson.Reads, On: "path"},
		{Name: "Grep", Does: hookjson.Searches, On: "paths path", Glob: "glob"},
		{Name: "Write", Does: hookjson.Writes, On: "path"},
		{Name: "Edit", Does: hookjson.Writes, On: "path"},
		{Name: "sql", Does: hookjson.StaysInSession},
	},
}

// isOwnEvent tells its events from Claude Code's, which have no time, always name a transcript, and give no reason for a stop.
func isOwnEvent(data []byte) bool {
	if !bytes.Contains(data, []byte(`"timestamp"`)) {
		return false
	}
	var sent struct {
		Time       jsontext.Value `json:"timestamp"`
		Transcript jsontext.Value `json:"transcript_path"`
		StopReason jsontext.Value `json:"stop_reason"`
	}
	return client.Decode(data, &sent) == nil && sent.Time != nil && (sent.Transcript == nil || sent.StopReason != nil)
}

type event struct {
	hookjson.Message
	Parent  string `json:"parent_agent_id"`
	Outcome struct {
		Text string `json:"text_result_for_llm"`
	} `json:"tool_result"`
}

func (dialect) Read(data []byte) (client.Event, error) {
	var sent event
	if err := client.Decode(data, &sent); err != nil {
		return reader.Invalid(sent.Message, err)
	}
	sent.Session, sent.Tool, sent.Result = cmp.Or(sent.Parent, sent.Session), toolName(sent.Tool), []byte(sent.Outcome.Text)
	e, err := reader.Event(sent.Message, data)
	if e.Kind == client.Stop && e.Subagent != "" {
		e.Kind = client.Other
	}
	return e, err
}

// toolName recognises an MCP tool by the hyphen after its server's name. Either name may have hyphens
// of its own, but a tool's name with an underscore rarely has.
func toolName(name string) string {
	cut := strings.IndexByte(name, '-')
	if cut < 0 {
		return name
	}
	if last := strings.LastIndexByte(name, '-'); strings.Contains(name[last:], "_") {
		cut = last
	}
	return hookjson.MCPTool(name[:cut], name[cut+1:])
}

type answer struct {
	Decision   string          `json:"decision,omitempty"`
	Reason     string          `json:"reason,omitempty"`
	Permission gate.Action     `json:"permissionDecision,omitempty"`
	Why        string          `json:"permissionDecisionReason,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	Input      json.RawMessage `json:"modifiedArgs,omitempty"`
	// Nested repeats a decision for Copilot in VS Code, which loads the same file and follows Claude Code's form.
	Nested *nested `json:"hookSpecificOutput,omitempty"`
}

type nested struct {
	Event      string      `json:"hookEventName"`
	Permission gate.Action `json:"permissionDecision"`
	Why        string      `json:"permissionDecisionReason"`
}

func (dialect) Write(stdout io.Writer, e client.Event, a client.Answer) error {
	var written answer
	switch {
	case a.Words+a.Notice+a.Input == "":
		return nil
	case e.Kind == client.BeforeCall && a.Words == "":
		written = answer{Context: a.Notice, Input: json.RawMessage(a.Input)}
	case e.Kind == client.BeforeCall && e.Call.Dir == "":
		// No call was judged, so exit code 2 follows. With that, a nested decision would make it drop the reason.
		written = answer{Permission: a.Action, Why: a.Words}
	case e.Kind == client.BeforeCall:
		written = answer{Permission: a.Action, Why: a.Words, Context: a.Notice, Nested: &nested{e.Name, a.Action, a.Words}}
	case e.Kind == client.Stop:
		written = answer{Decision: "block", Reason: a.Words}
	default:
		written = answer{Context: a.Words}
	}
	return json.NewEncoder(stdout).Encode(written)
}

func (d dialect) Fail(stdout, stderr io.Writer, e client.Event, err error) int {
	return hookjson.FailInJSON(d, stdout, stderr, e, err)
}
