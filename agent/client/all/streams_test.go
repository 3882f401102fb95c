package all

import (
	"strings"
	"testing"

	"rein/agent/client"
	"rein/internal/tokens"
)

func TestStreams(t *testing.T) {
	const (
		geminiLooks = `{"type":"init","model":"m"}
{"type":"message","role":"user","content":"Review."}
{"type":"message","role":"assistant","content":"I will look.","delta":true}
{"type":"tool_use","tool_name":"glob"}
`
		copilotSays = `{"type":"assistant.message","data":{"model":"m","content":"{}"}}` + "\n"
	)
	for _, row := range []struct {
		id, output, answer, fault string
		spoke, completed          bool
		usage                     tokens.Usage
	}{
		{id: "gemini", output: geminiLooks + `{"type":"message","role":"assistant","content":"{","delta":true}
{"type":"message","role":"assistant","content":"}","delta":true}
{"type":"result","status":"success","stats":{"total_tokens":120,"input_tokens":100,"output_tokens":7,"cached":30}}`,
			answer: "{}", spoke: true, completed: true, usage: tokens.Usage{Input: 70, CacheRead: 30, Output: 20}},
		{id: "gemini", output: geminiLooks, spoke: true},
		{id: "gemini", output: `{"type":"result","status":"error","error":{"message":"no key"}}`, fault: "no key"},
		{id: "copilot", output: copilotSays + `{"type":"result","exitCode":0}`, answer: "{}", spoke: true, completed: true},
		{id: "copilot", output: copilotSays, answer: "{}", spoke: true},
		{id: "copilot", output: `{"type":"session.error","data":{"message":"no key"}}
{"type":"result","exitCode":1}`, fault: "no key"},
	} {
		var run client.Run
		read := Find(row.id).Headless.Stream()
		for line := range strings.Lines(row.output) {
			read([]byte(line), &run)
		}
		isRight := string(run.Answer) == row.answer && run.Fault == row.fault && run.Usage == row.usage
		if !isRight || run.Spoke != row.spoke || run.Completed != row.completed {
			t.Errorf("%s read %s\nas %+v", row.id, row.output, run)
		}
	}
}

func TestOnlyAWholeFenceIsTakenOff(t *testing.T) {
	for words, want := range map[string]string{
		"```json\n{}\n```\n":          "{}\n",
		"A sample:\n```json\n{}\n```": "A sample:\n```json\n{}\n```",
		"```json\n{}\n```\nBut no.":   "```json\n{}\n```\nBut no.",
	} {
		var run client.Run
		if run.Say(words); string(run.Answer) != want {
			t.Errorf("%q gave %q, want %q", words, run.Answer, want)
		}
	}
}

func TestEveryClientsAnswerMayBeFenced(t *testing.T) {
	const fenced = `"` + "```" + `json\n{}\n` + "```" + `"`
	outputs := map[string]string{
		"claude":   `{"type":"result","result":` + fenced + `,"structured_output":{}}`,
		"codex":    `{"type":"item.completed","item":{"type":"agent_message","text":` + fenced + `}}`,
		"copilot":  `{"type":"assistant.message","data":{"content":` + fenced + `}}`,
		"gemini":   `{"type":"message","role":"assistant","content":` + fenced + "}\n" + `{"type":"result","status":"success"}`,
		"opencode": `{"type":"text","part":{"text":` + fenced + `}}`,
		"pi":       `{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":` + fenced + `}]}}`,
	}
	for _, c := range Headless() {
		var run client.Run
		read := c.Headless.Stream()
		for line := range strings.Lines(outputs[c.ID]) {
			read([]byte(line), &run)
		}
		if strings.TrimSpace(string(run.Answer)) != "{}" {
			t.Errorf("%s gave the answer %q", c.ID, run.Answer)
		}
	}
}
