package copilot

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"rein/agent/client"
	"rein/agent/client/claude"
	"rein/internal/state"
)

// reviewCommand names the search tool twice, as some models get it as rg.
func reviewCommand(_, _ string) []string {
	return []string{
		"copilot", "--output-format", "json", "--available-tools", "view", "glob", "grep", "rg",
		"--no-custom-instructions", "--disable-builtin-mcps", "--no-ask-user",
	}
}

// reviewEnv takes back a variable with which it would trust the checkout, and load that one's hooks and servers.
func reviewEnv() []string { return []string{"COPILOT_ALLOW_ALL=false"} }

func workCommand(*client.Description) []string {
	return []string{"copilot", "--output-format", "json", "--no-ask-user"}
}

// permit allows the shell only together with rein's hooks. Where the project has none, a plugin brings them.
func permit(c *client.Description, top string) (args, env []string, err error) {
	if switchedOffBy(c, top) != "" {
		return []string{"--allow-tool=write"}, []string{"COPILOT_ALLOW_ALL=false"}, nil
	}
	args = []string{"--allow-tool=write", "--allow-tool=shell"}
	if c.HasHook(top, client.BeforeCall) || claude.Description.HasHook(top, client.BeforeCall) {
		return append(args, "--trust-folder"), nil, nil
	}
	dir, err := writePlugin(c)
	return append(args, "--plugin-dir", dir), nil, err
}

func writePlugin(c *client.Description) (dir string, err error) {
	if dir, err = c.PluginDir(); err != nil {
		return "", err
	}
	hooks, _ := c.Add("") // that text is valid
	if err := state.Write(filepath.Join(dir, "hooks.json"), []byte(hooks), 0o666); err != nil {
		return "", err
	}
	return dir, state.Write(filepath.Join(dir, "plugin.json"), []byte(`{"name": "rein"}`+"\n"), 0o666)
}

func newStream() client.Stream { return readEvent }

// readEvent finds no count of tokens, as the stream has none.
func readEvent(line []byte, run *client.Run) {
	var e struct {
		Type     string
		Subagent string `json:"agentId"`
		ExitCode int
		Data     struct{ Model, Content, Message string }
	}
	if json.Unmarshal(line, &e) != nil || e.Subagent != "" {
		return
	}
	switch e.Type {
	case "assistant.message_delta", "assistant.reasoning_delta":
		run.Spoke = true
	case "assistant.message":
		run.Model = cmp.Or(e.Data.Model, run.Model)
		run.Say(e.Data.Content)
	case "session.error":
		run.Fault = e.Data.Message
	case "result":
		run.Completed = e.ExitCode == 0
	}
}
