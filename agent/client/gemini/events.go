package gemini

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"rein/agent/client"
	"rein/agent/client/hookjson"
	"rein/internal/disk"
)

type dialect struct{}

var reader = hookjson.Dialect{
	KindOf: kindOf,
	// It sends a Stop's reminder as the next prompt.
	OwnPrompts: []string{"rein: ", "System: Please continue."},
	Tools: []hookjson.Tool{
		{Name: "run_shell_command", Does: hookjson.Runs, On: "command", In: "dir_path"},
		{Name: "read_file", Does: hookjson.Reads, On: "file_path"},
		{Name: "read_many_files", Does: hookjson.Reads, On: "include"},
		{Name: "grep_search", Does: hookjson.Searches, On: "dir_path", Glob: "include_pattern"},
		{Name: "write_file", Does: hookjson.Writes, On: "file_path"},
		{Name: "replace", Does: hookjson.Writes, On: "file_path"},
	},
}

func kindOf(name string) client.Kind {
	switch name {
	case "SessionStart":
		return client.Start
	case "BeforeAgent":
		return client.Prompt
	case "BeforeTool":
		return client.BeforeCall
	case "AfterTool":
		return client.AfterCall
	case "AfterAgent":
		return client.Stop
	case "SessionEnd", "Notification", "PreCompress", "BeforeModel", "AfterModel", "BeforeToolSelection":
		return client.Other
	default:
		return client.Unknown
	}
}

type event struct {
	hookjson.Message
	Response string `json:"prompt_response"`
	MCP      struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
}

func (dialect) Read(data []byte) (client.Event, error) {
	var sent event
	if err := client.Decode(data, &sent); err != nil {
		return reader.Invalid(sent.Message, err)
	}
	if name, isMCP := strings.CutPrefix(sent.Tool, "mcp_"); sent.MCP.Server != "" {
		sent.Tool = hookjson.MCPTool(sent.MCP.Server, sent.MCP.Tool)
	} else if isMCP {
		server, tool, _ := strings.Cut(name, "_")
		sent.Tool = hookjson.MCPTool(server, tool)
	}
	// With no terminal, the briefing stands before the first prompt.
	if strings.HasPrefix(sent.Asked, "<hook_context>") {
		_, sent.Asked, _ = strings.Cut(sent.Asked, "</hook_context>\n\n")
	}
	sent.LastWords = sent.Response
	var result struct {
		Content jsontext.Value `json:"llmContent"`
	}
	if strings.HasPrefix(sent.Tool, "mcp__") && client.Decode(sent.Result, &result) == nil {
		sent.Result = result.Content
	}
	e, err := reader.Event(sent.Message, data)
	if err != nil {
		return e, err
	}
	e.Call.Command = strings.TrimPrefix(e.Call.Command, hooksOn)
	for _, files := range [][]string{e.Call.Reads, e.Call.Writes} {
		for i, file := range files {
			files[i] = opened(e.Dir, file)
		}
	}
	if e.Kind == client.BeforeCall && sent.Tool == "replace" {
		err = findsFile(e.Dir, e.Call.Writes[0], sent.Input)
	}
	return e, err
}

// opened returns the file that a tool opens for a name. It drops an @ before it, and reads % as in a URL.
func opened(dir, name string) string {
	name = strings.ReplaceAll(name, "\x00", "")
	first, _, _ := strings.Cut(name, "/")
	if strings.HasPrefix(name, "@") && !disk.Exists(filepath.Join(dir, first)) {
		name = strings.TrimLeft(name[1:], "/")
	}
	if decoded, err := url.PathUnescape(name); err == nil {
		return decoded
	}
	return name
}

// findsFile refuses a replacement in a file that is not there, as the client would look for one of that name in other folders.
func findsFile(dir, file string, input []byte) error {
	if filepath.IsAbs(file) || disk.Exists(filepath.Join(dir, file)) {
		return nil
	}
	var in struct {
		Old string `json:"old_string"`
	}
	if client.Decode(input, &in) == nil && in.Old == "" {
		return nil // it makes the file
	}
	return fmt.Errorf("there is no %s in %s; give the file's full path", file, dir)
}

type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event   string          `json:"hookEventName"`
	Context string          `json:"additionalContext,omitempty"`
	Input   json.RawMessage `json:"tool_input,omitempty"`
}

func (dialect) Write(stdout io.Writer, e client.Event, a client.Answer) error {
	if e.Kind == client.BeforeCall && a.Input == "" {
		a.Input = withGitHooks(e.Call.Command)
	}
	var written answer
	switch {
	case a.Words == "" && a.Input == "":
		return nil
	case a.Words == "":
		written.Specific = &specific{Event: e.Name, Input: json.RawMessage(a.Input)}
	case e.Kind == client.BeforeCall, e.Kind == client.Stop:
		written.Decision, written.Reason = "deny", a.Words
	default:
		written.Specific = &specific{Event: e.Name, Context: a.Words}
	}
	return json.NewEncoder(stdout).Encode(written)
}

func (d dialect) Fail(stdout, stderr io.Writer, e client.Event, err error) int {
	return hookjson.FailInJSON(d, stdout, stderr, e, err)
}
