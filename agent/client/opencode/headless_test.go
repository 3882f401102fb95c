package opencode

import (
	"strings"
	"testing"

	"rein/agent/client"
	"rein/internal/document"
	"rein/internal/tokens"
)

func TestReviewerKeepsUsersOtherSettings(t *testing.T) {
	for own, model := range map[string]string{
		"":                                 "",
		"[":                                "",
		`{"model": "a/b"}`:                 "a/b",
		`{"lsp": {}, "model": "a/b"}`:      "a/b",
		"{\"model\": \"a/b\", // mine\n }": "a/b",
	} {
		t.Setenv("OPENCODE_CONFIG_CONTENT", own)
		env := reviewEnv()
		_, settings, _ := strings.Cut(env[len(env)-1], "=")
		root, err := document.JSON5(settings)
		got := strings.Join(root.Texts("lsp agent.rein-reviewer.mode"), " ")
		if err != nil || root.StringAt("model") != model || got != "false primary" {
			t.Errorf("%q became %q: %v", own, settings, err)
		}
	}
}

func TestStream(t *testing.T) {
	const (
		start = `{"type":"step_start"}` + "\n"
		used  = `"tokens":{"input":10,"output":2,"reasoning":1,"cache":{"read":5,"write":4}}`
		look  = start + `{"type":"text","part":{"text":"A look."}}` + "\n" +
			`{"type":"step_finish","part":{"reason":"tool-calls",` + used + "}}\n"
		reply = start + `{"type":"text","part":{"text":"{}"}}` + "\n" + `{"type":"step_finish","part":{"reason":"stop",` + used + "}}\n"
		fault = `{"type":"error","error":{"name":"APIError","data":{"message":"no credit"}}}`
	)
	read := func(output string) (run client.Run) {
		for line := range strings.Lines(output) {
			readEvent([]byte(line), &run)
		}
		return run
	}
	total := tokens.Usage{Input: 20, CacheRead: 10, CacheWrite: 8, Output: 6}
	if run := read(look + reply); !run.Completed || string(run.Answer) != "{}" || run.Usage != total {
		t.Errorf("a whole run: %+v", run)
	}
	for _, output := range []string{look, reply + start, reply + fault, strings.Replace(reply, `"stop"`, `"length"`, 1)} {
		if run := read(output); run.Completed || !run.Spoke {
			t.Errorf("%s\ngives %+v", output, run)
		}
	}
	if run := read(fault); run.Spoke || run.Fault != "no credit" {
		t.Errorf("a refused request: %+v", run)
	}
}
