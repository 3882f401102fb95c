package gemini

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"rein/agent/client"
	"rein/internal/tokens"
)

// readOnly is an administrator's policy, which outranks whatever the user has allowed.
var readOnly = client.File{Name: "read-only.toml", Text: `[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999

[[rule]]
toolName = "*"
decision = "deny"
priority = 998
`}

// reviewCommand skips the question of trust, which would end the run. No server has the name that it allows.
func reviewCommand(_, schemaFile string) []string {
	return []string{
		"gemini", "--output-format", "stream-json", "--skip-trust", "--approval-mode", "default",
		"--admin-policy", filepath.Join(filepath.Dir(schemaFile), readOnly.Name),
		"--extensions", "none", "--allowed-mcp-server-names", "rein-allows-none",
	}
}

func workCommand(*client.Description) []string {
	return []string{"gemini", "--output-format", "stream-json"}
}

// permit allows the shell only together with rein's hooks, which no option can add to a project that lacks them.
func permit(c *client.Description, top string) (args, env []string, err error) {
	mode := "auto_edit"
	if c.HasHook(top, client.BeforeCall) && switchedOff(c, top) == nil {
		mode = "yolo"
	}
	// With --skip-trust it would run, but without the project's settings.
	return []string{"--approval-mode", mode}, []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}, nil
}

// escape stops it taking each @word for a file to attach, and putting a space before it.
func escape(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	const note = "One backslash was added before each at sign in this message. " +
		"It is no part of the text, so read and write as if it were not there.\n\n"
	return note + strings.ReplaceAll(prompt, "@", `\@`)
}

type streamEvent struct {
	Type, Model, Role, Content, Status string
	Error                              struct{ Message string }
	Stats                              struct {
		Total  int64 `json:"total_tokens"` // with its thoughts, which output_tokens leaves out
		Prompt int64 `json:"input_tokens"`
		Cached int64
	}
}

func newStream() client.Stream {
	var words strings.Builder // since its last tool call
	return func(line []byte, run *client.Run) {
		var e streamEvent
		if json.Unmarshal(line, &e) != nil {
			return
		}
		switch {
		case e.Type == "init":
			run.Model = e.Model
		case e.Type == "message" && e.Role == "assistant":
			words.WriteString(e.Content)
			run.Spoke = true
		case e.Type == "tool_use":
			words.Reset()
			run.Spoke = true
		case e.Type == "result":
			used := e.Stats
			run.Usage = tokens.Usage{Input: max(0, used.Prompt-used.Cached), CacheRead: used.Cached, Output: max(0, used.Total-used.Prompt)}
			run.Completed, run.Fault = e.Status == "success", e.Error.Message
			if run.Completed {
				run.Say(words.String())
			}
		}
	}
}
