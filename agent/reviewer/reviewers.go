package reviewer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"rein/agent/builtin"
	"rein/internal/git"
	"rein/project/identity"
)

// A reviewer is a program that can give a verdict.
type reviewer struct {
	name  identity.Program
	model string
	args  func(schemaFile string) []string
	read  func(ending) reply
	// ask stands in for args and read, where there is no program to start.
	ask func(context.Context, builtin.Question) reply
	// unwanted are the repository's folders that no option stops it loading.
	unwanted []string
}

// A reply is what a reviewer's output comes to.
type reply struct {
	answer []byte
	model  string
	// spoke is set once the model has said anything. From then on no other reviewer
	// is asked, as what went wrong may have been a rejection.
	spoke bool
	err   error
}

// candidates returns the reviewers that are installed, in the order to try them.
func (r *Runner) candidates() []reviewer {
	s := r.Settings
	all := []reviewer{codex(s.CodexModel), claude(s.ClaudeModel), command(s.Command)}
	if r.Project.User.Agent().ID() == string(identity.Codex) {
		all[0], all[1] = all[1], all[0]
	}
	reader, unready := r.BuiltIn()
	return slices.DeleteFunc(append(all, builtIn(reader)), func(v reviewer) bool {
		if s.Use != "" && s.Use != v.name {
			return true
		}
		if v.name == identity.Rein {
			return unready != nil
		}
		if v.name == identity.Command {
			return strings.TrimSpace(s.Command) == ""
		}
		_, err := exec.LookPath(string(v.name))
		return err != nil
	})
}

func (r *Runner) environment(dir string) []string {
	return append(identity.OutsideSession(git.CleanEnv(r.Env)), "PWD="+dir, "OLDPWD="+dir)
}

func withModel(model string, args ...string) []string {
	if model == "" {
		return args
	}
	return append(args, "--model="+model)
}

func codex(model string) reviewer {
	return reviewer{name: identity.Codex, model: model, read: readCodex, unwanted: []string{".codex", ".agents"}, args: func(schemaFile string) []string {
		return withModel(model, "codex", "exec", "--sandbox", "read-only", "-c", `approval_policy="never"`, "-c", "project_doc_max_bytes=0",
			"--disable", "hooks", "--ignore-rules", "--ephemeral", "--json", "--output-schema", schemaFile)
	}}
}

func readCodex(e ending) (r reply) {
	completed, said := false, ""
	for line := range bytes.Lines(e.stdout) {
		var event struct {
			Type, Message string
			Item          struct{ Type, Text string }
			Error         struct{ Message string }
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			r.answer, r.spoke = []byte(event.Item.Text), true
		case event.Type == "turn.completed":
			completed, r.spoke = true, true
		case event.Type == "turn.failed", event.Type == "error":
			completed, said = false, cmp.Or(event.Error.Message, event.Message)
		}
	}
	if e.failure != nil || !completed {
		r.err = e.explain(said)
	}
	return r
}

// claude streams, because its plain JSON output is silent until the end, like a hang.
func claude(model string) reviewer {
	return reviewer{name: identity.Claude, model: model, read: readClaude, args: func(string) []string {
		return withModel(model, "claude", "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--json-schema", schema(),
			"--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--safe-mode", "--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence")
	}}
}

func readClaude(e ending) (r reply) {
	completed, said := false, ""
	for line := range bytes.Lines(e.stdout) {
		var event struct {
			Type, Model, Result string
			Errors              []string
			IsError             bool            `json:"is_error"`
			Output              json.RawMessage `json:"structured_output"`
			Usage               struct {
				Output int `json:"output_tokens"`
			}
		}
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		switch event.Type {
		case "system":
			r.model = cmp.Or(r.model, event.Model)
		case "stream_event":
			r.spoke = true
		case "result":
			completed, said = !event.IsError, cmp.Or(strings.Join(event.Errors, "; "), event.Result)
			r.answer, r.spoke = event.Output, r.spoke || completed || event.Usage.Output > 0
		}
	}
	if e.failure != nil || !completed {
		r.err = e.explain(said)
	} else if r.answer == nil {
		r.err = errors.New("it ended without a verdict")
	}
	return r
}

func command(line string) reviewer {
	return reviewer{name: identity.Command, args: func(string) []string { return []string{"sh", "-c", line} }, read: func(e ending) reply {
		r := reply{answer: e.stdout, spoke: e.failure == nil || len(e.stdout) > 0}
		if e.failure != nil {
			r.err = e.explain("")
		}
		return r
	}}
}
