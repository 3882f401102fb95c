package llm

import (
	"strings"
	"testing"

	"rein/internal/testenv/model"
	"rein/internal/tokens"
	"rein/project/identity"
)

var detailed = events(
	delta(`"reasoning_details":[{"type":"reasoning.text","text":"a","format":"f"}]`),
	delta(`"reasoning_details":[{"type":"reasoning.text","text":"b","signature":"S"},{"type":"reasoning.encrypted","data":"D","id":"c"}]`),
	delta(`"content":"Hi","extra_content":{"google":{"thought_signature":"G"}}`),
	delta(`"extra_content":7,"reasoning_details":7`), finish("stop"),
	`{"usage":{"prompt_tokens":2,"completion_tokens":1,"total_tokens":12,"prompt_tokens_details":{"cached_tokens":7}}}`)

func TestSignedReasoningReturnsAsItCame(t *testing.T) {
	reply, err := parse(chatAPI, detailed)
	body, _ := encodeChat(Request{Messages: []Message{reply.Message}}, plain(identity.OpenAI))
	const want = `"reasoning_details":[{"type":"reasoning.text","index":0,"text":"ab","signature":"S","format":"f"},` +
		`{"type":"reasoning.encrypted","index":0,"data":"D","id":"c"}],"extra_content":{"google":{"thought_signature":"G"}}`
	if err != nil || reply.Usage != (tokens.Usage{Input: 2, CacheRead: 7, Output: 3}) || !strings.Contains(string(body), want) {
		t.Errorf("got %+v, %v; sent %s", reply, err, body)
	}
}

func TestAConversationCanMoveBetweenAnyTwoModels(t *testing.T) {
	type place struct {
		provider identity.Provider
		service  model.Service
	}
	places := []place{
		{identity.OpenAI, model.OpenAIReasoning}, {identity.OpenAI, model.GoogleChat}, {identity.OpenAI, model.LlamaCPP},
		{identity.DeepSeek, model.DeepSeek}, {identity.Anthropic, model.DeepSeek},
	}
	for _, from := range places {
		for _, to := range places {
			r := task()
			for _, at := range []place{from, to} {
				c, s := strict(t, at.provider, thinking("plan", model.Together(ls, ls)), thinking("more", ls))
				s.Enforce(model.Rules{Chat: at.service})
				r.Model += "+"
				if first := step(t, c, &r); len(first.Message.Calls) != 2 {
					t.Errorf("%v to %v gave %+v", from, to, first)
				}
				learnt := len(s.Refusals())
				step(t, c, &r)
				if len(s.Refusals()) > learnt {
					t.Errorf("%v to %v did not learn from %q", from, to, s.Refusals())
				}
				seals := at.service == model.OpenAIReasoning || at.service == model.GoogleChat
				if body := string(s.Requests()[1].Body); seals && strings.Count(body, "sealed-") != 1 {
					t.Errorf("%v to %v sent %s", from, to, body)
				}
			}
		}
	}
}
