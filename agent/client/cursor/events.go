package cursor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/agent/client/hookjson"
)

type dialect struct{}

var reader = hookjson.Dialect{
	KindOf: kindOf,
	// It sends a stop's reminder as the next prompt.
	OwnPrompts: []string{"rein: "},
	Tools: []hookjson.Tool{
		{Name: "Shell", Does: hookjson.Runs, On: "command", In: "working_directory cwd"},
		{Name: "Read", Does: hookjson.Reads, On: "file_path path"},
		{Name: "Grep", Does: hookjson.Searches, On: "file_path path", Glob: "glob"},
		{Name: "Write", Does: hookjson.Writes, On: "file_path path"},
		{Name: "Delete", Does: hookjson.Deletes, On: "file_path path"},
	},
}

func kindOf(name string) client.Kind {
	switch name {
	case "sessionStart":
		return client.Start
	case "beforeSubmitPrompt":
		return client.Prompt
	case "preToolUse", "beforeShellExecution", "beforeReadFile", "beforeMCPExecution":
		return client.BeforeCall
	case "postToolUse":
		return client.AfterCall
	case "stop":
		return client.Stop
	// The agent hears no answer to these, so a notice would be lost. What a failed call did is found at the next event.
	case "postToolUseFailure", "afterShellExecution", "afterMCPExecution", "afterFileEdit", "afterAgentResponse", "afterAgentThought",
		"subagentStart", "subagentStop", "preCompact", "sessionEnd", "workspaceOpen":
		return client.Other
	default:
		return client.Unknown
	}
}

// ownName returns its name for an event, in case a hook of Claude Code's gets that one's.
func ownName(name string) string {
	switch {
	case name == "UserPromptSubmit":
		return "beforeSubmitPrompt"
	case hookjson.KindOf(name) != client.Unknown:
		return strings.ToLower(name[:1]) + name[1:]
	default:
		return name
	}
}

func isOwnEvent(data []byte) bool {
	if !bytes.Contains(data, []byte(`"workspace_roots"`)) {
		return false
	}
	var sent struct {
		Roots jsontext.Value `json:"workspace_roots"`
		// Conversation is in no event of Claude Code's either.
		Conversation string `json:"conversation_id"`
	}
	return client.Decode(data, &sent) == nil && sent.Roots != nil && sent.Conversation != ""
}

type event struct {
	hookjson.Message
	Conversation string   `json:"conversation_id"`
	Generation   string   `json:"generation_id"`
	Roots        []string `json:"workspace_roots"`
	Output       string   `json:"tool_output"`
	Status       string   `json:"status"`
	Server       string   `json:"mcp_server_name"`
}

func (dialect) Read(data []byte) (client.Event, error) {
	var sent event
	err := client.Decode(data, &sent)
	if sent.Conversation != "" {
		sent.Name = ownName(sent.Name)
	}
	if err != nil {
		return reader.Invalid(sent.Message, err)
	}
	// A user's own hooks do not run in the project, so this process's folder says nothing.
	folders := slices.Concat([]string{sent.Dir}, sent.Roots, []string{os.Getenv("CURSOR_PROJECT_DIR")})
	sent.Dir = cmp.Or(folders...)
	if sent.Dir == "" && kindOf(sent.Name) == client.BeforeCall {
		return reader.Invalid(sent.Message, errors.New("it names no folder"))
	}
	sent.Session, sent.Turn, sent.Result = cmp.Or(sent.Conversation, sent.Session), sent.Generation, []byte(sent.Output)
	sent.Stopping = sent.Status != "completed"
	sent.nameTool(data)
	return reader.Event(sent.Message, data)
}

// nameTool puts each kind of call in the form of preToolUse.
func (e *event) nameTool(data []byte) {
	tool, isMCP := strings.CutPrefix(e.Tool, "MCP:")
	switch {
	case e.Name == "beforeShellExecution":
		e.Tool, e.Input = "Shell", data
	case e.Name == "beforeReadFile":
		e.Tool, e.Input = "Read", data
	case isMCP || (e.Name == "beforeMCPExecution" && tool != ""):
		e.Tool = hookjson.MCPTool(cmp.Or(e.Server, "cursor"), tool)
		var quoted string
		if e.Input.Kind() == '"' && client.Decode(e.Input, &quoted) == nil {
			e.Input = []byte(quoted)
		}
	}
}

type answer struct {
	Permission string          `json:"permission,omitempty"`
	ToUser     string          `json:"user_message,omitempty"`
	ToAgent    string          `json:"agent_message,omitempty"`
	Input      json.RawMessage `json:"updated_input,omitempty"`
	Context    string          `json:"additional_context,omitempty"`
	FollowUp   string          `json:"followup_message,omitempty"`
}

func (dialect) Write(stdout io.Writer, e client.Event, a client.Answer) error {
	var written answer
	switch {
	case a.Words == "" && a.Input == "":
		return nil
	case a.Words == "":
		written = answer{Input: json.RawMessage(a.Input)}
	case e.Kind == client.BeforeCall:
		written = answer{Permission: "deny", ToUser: a.Words, ToAgent: a.Words}
	case e.Kind == client.Stop:
		written = answer{FollowUp: a.Words}
	default:
		written = answer{Context: a.Words}
	}
	return json.NewEncoder(stdout).Encode(written)
}

func (d dialect) Fail(stdout, stderr io.Writer, e client.Event, err error) int {
	return hookjson.FailInJSON(d, stdout, stderr, e, err)
}
