package main

import (
	"fmt"
	"strings"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/sessions"
	"rein/internal/testenv/model"
	"rein/internal/tokens"
	"rein/project/identity"
)

const (
	shellCalls    = 100
	sessionEvents = 10_000
)

// instantModel answers at once. A prompt that says "work" gets shell calls first.
func instantModel() *model.Server {
	s := model.Start()
	s.Play(func(r model.Request) model.Reply {
		if strings.Contains(r.Text, "\nwork") && len(r.Results) < shellCalls {
			calls := make([]model.Reply, shellCalls)
			for i := range calls {
				calls[i] = model.Reply{Tool: "bash", Input: `{"command":"true"}`}
			}
			return model.Together(calls[0], calls[1:]...)
		}
		return model.Say("done")
	})
	return s
}

// longSession stores a session of shell calls in a project.
func longSession(l *lab, top string) error {
	w, err := sessions.Folder{Top: top, Name: ".rein/long"}.Create("long")
	if err != nil {
		return err
	}
	err = w.Append(sessions.Event{Kind: sessions.Opened, Model: "instant", Endpoint: sessions.Endpoint{Provider: identity.DeepSeek, URL: l.model},
		Header: &sessions.Header{Version: sessions.Version, ID: "long", Dir: top}})
	for i := 0; i < sessionEvents && err == nil; i++ {
		id := fmt.Sprint("call_", i/3)
		err = w.Append([]sessions.Event{
			{Kind: sessions.Replied, Usage: tokens.Usage{Input: 100, Output: 50}, Message: &llm.Message{Role: llm.Assistant,
				Reasoning: []llm.Reasoning{{Field: "reasoning_content", Text: "The tests of this module should show whether the change holds."}},
				Calls:     []llm.Call{{ID: id, Name: "bash", Arguments: shellInput(ordinaryCommand)}}}},
			{Kind: sessions.Started, Call: id},
			{Kind: sessions.Returned, Message: &llm.Message{Role: llm.Result, CallID: id, Text: strings.Repeat(fmt.Sprintf("ok  \tshop/module%d\t0.%ds\n", i, i), 20)}},
		}[i%3])
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// agentRows time the built-in agent against a model that takes no time.
func agentRows() []row {
	const (
		piModels = `mkdir -p ~/.pi/agent; echo "{\"providers\":{\"instant\":{\"baseUrl\":\"$MODEL/v1\",\"api\":\"openai-completions\",\"apiKey\":\"none\",` +
			`\"models\":[{\"id\":\"instant\"}]}}}" >~/.pi/agent/models.json; `
		settings = `printf '[agent]\nbase_url = "%s"\n' "$MODEL" >../agent.toml; mkdir -p ../plain; `
		ask      = "rein ask --config ../agent.toml "
	)
	pi := contender{name: "pi", command: "pi --offline --provider instant --model instant -p hello", says: "done"}
	hello := contender{command: ask + "hello", says: "done"}
	outside := func(c contender) contender { c.dir = "../plain"; return c }
	return []row{{
		name: "agent, one prompt, in a gated project", shape: toolCallShape, needs: "pi", rounds: 11, target: 1.0 / 30, memory: true,
		setUp: piModels + settings, rein: hello, peer: pi,
	}, {
		name: "agent, one prompt, elsewhere", shape: toolCallShape, needs: "pi", rounds: 11, target: 1.0 / 30, memory: true,
		setUp: piModels + settings, rein: outside(hello), peer: outside(pi),
	}, {
		name: fmt.Sprintf("agent, %d shell calls", shellCalls), shape: toolCallShape, rounds: 11,
		setUp: settings + "rein dod new Measure --criterion 'It is fast'; " + edit,
		rein:  contender{command: ask + "work", says: "$ true"}, peer: emptyProgram, floor: &hello, reinsFloor: true,
	}, {
		name: fmt.Sprintf("agent, resuming %d events", sessionEvents), shape: toolCallShape, rounds: 11, memory: true,
		setUp: settings, fill: longSession,
		rein: contender{before: "mkdir -p .rein/sessions; cp .rein/long/* .rein/sessions", command: "rein agent --config ../agent.toml --resume long"}, peer: emptyProgram,
	}}
}
