package opencode

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"

	"rein/agent/client"
	"rein/internal/document"
	"rein/internal/tokens"
)

// A title spares the request that would make one.
func reviewCommand(_, _ string) []string {
	return []string{"opencode", "run", "--format", "json", "--title", "rein review", "--pure", "--agent", "rein-reviewer"}
}

// reviewEnv describes an agent of its own, since an agent's permissions override all others.
// A language server or a formatter would run the project's code.
func reviewEnv() []string {
	const agent = `{"mode":"primary","permission":{"*":"deny","read":"allow","grep":"allow","glob":"allow"}}`
	return []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1",
		withSettings(
			setting{"agent", `{"rein-reviewer":` + agent + `}`},
			setting{"lsp", "false"}, setting{"formatter", "false"}, setting{"snapshot", "false"}, setting{"share", `"disabled"`},
		),
	}
}

func workCommand(*client.Description) []string {
	return []string{"opencode", "run", "--format", "json", "--title", "rein ship"}
}

// loadPlugin also lets the worker go on when opencode refuses what it would have asked a person about.
func loadPlugin(c *client.Description, top string) (args, env []string, err error) {
	file, err := c.PluginFor(top)
	list, _ := json.Marshal([]string{(&url.URL{Scheme: "file", Path: file}).String()})
	settings := withSettings(setting{"plugin", string(list)}, setting{"experimental", `{"continue_loop_on_deny":true}`})
	return nil, []string{"OPENCODE_PURE=0", settings}, err
}

type setting struct{ name, json string }

// withSettings returns the variable whose settings override the files'. Any others that the user has there stay.
func withSettings(settings ...setting) string {
	const variable = "OPENCODE_CONFIG_CONTENT"
	text := os.Getenv(variable)
	for _, s := range settings {
		root, err := document.JSON5(text)
		if err != nil || root == nil {
			root, _ = document.JSON("{}")
		}
		if old := root.Member(s.name); old != nil {
			text = document.Apply(text, []*document.Edit{old.Replace(s.json)})
		} else {
			text, _ = document.With(root, s.name, json.RawMessage(s.json)) // that is valid
		}
	}
	return variable + "=" + text
}

type streamEvent struct {
	Type string
	Part struct {
		Text, Reason string
		Tokens       struct {
			Input, Output, Reasoning int64
			Cache                    struct{ Read, Write int64 }
		}
	}
	Error struct {
		Name string
		Data struct{ Message string }
	}
}

func newStream() client.Stream { return readEvent }

func readEvent(line []byte, run *client.Run) {
	var e streamEvent
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch e.Type {
	case "step_start":
		run.Words, run.Answer, run.Spoke, run.Completed = "", nil, true, false
	case "text":
		// It takes no schema, so the answer is all that it says in its last step.
		run.Say(run.Words + e.Part.Text)
	case "step_finish":
		t := e.Part.Tokens
		used := tokens.Usage{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}
		run.Usage, run.Completed = run.Usage.Plus(used), e.Part.Reason == "stop"
	case "error":
		run.Completed, run.Fault = false, cmp.Or(e.Error.Data.Message, e.Error.Name)
	}
}
