package model

import (
	"encoding/json"
	"fmt"
	"io"
)

// readMessages reads a request to Anthropic's Messages API.
func readMessages(body []byte) (Request, error) {
	var sent struct {
		Model    string
		System   content
		Messages []struct{ Content content }
		Tools    []tool
	}
	err := json.Unmarshal(body, &sent)
	r, all := Request{Model: sent.Model, Tools: names(sent.Tools)}, sent.System
	for _, m := range sent.Messages {
		all = append(all, m.Content...)
	}
	for _, b := range all {
		if b.Type == "tool_result" {
			r.Results = append(r.Results, b.Content.String())
		}
	}
	r.Text = all.String()
	return r, err
}

func streamMessage(w io.Writer, id string, to Request, r Reply) {
	send(w, "message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":%d,"output_tokens":0}}`, id, to.Tokens()))
	index := 0
	sendBlock := func(start string, deltas ...string) {
		at := fmt.Sprintf(`,"index":%d`, index)
		index++
		send(w, "content_block_start", at+`,"content_block":`+start)
		for _, delta := range deltas {
			send(w, "content_block_delta", at+`,"delta":`+delta)
		}
		send(w, "content_block_stop", at)
	}
	if r.Reasoning != "" {
		sendBlock(`{"type":"thinking","thinking":"","signature":""}`,
			`{"type":"thinking_delta","thinking":`+encode(r.Reasoning)+`}`,
			`{"type":"signature_delta","signature":"`+signatureFor(to, r.Reasoning)+`"}`)
	}
	if r.Text != "" || len(r.calls()) == 0 {
		sendBlock(`{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(r.Text)+`}`)
	}
	stop := "end_turn"
	for i, c := range r.calls() {
		stop = "tool_use"
		sendBlock(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s_%d","name":%s,"input":{}}`, id, i, encode(c.Tool)),
			`{"type":"input_json_delta","partial_json":`+encode(c.Input)+`}`)
	}
	if r.CutOff {
		stop = "max_tokens"
	}
	send(w, "message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, stop, r.tokens()))
	send(w, "message_stop", "")
}
