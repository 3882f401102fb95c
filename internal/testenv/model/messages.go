package model

import (
	"encoding/json"
	"io"
)

// readMessages reads a request to Anthropic's Messages API.
func readMessages(body []byte) (Request, error) {
	var sent struct {
		System   content
		Messages []struct{ Content content }
		Tools    []tool
	}
	err := json.Unmarshal(body, &sent)
	r, all := Request{Tools: names(sent.Tools)}, sent.System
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

func streamMessage(w io.Writer, id string, r Reply) {
	start, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(r.Text)+`}`, "end_turn"
	if r.Tool != "" {
		start = `{"type":"tool_use","id":"toolu_` + id + `","name":` + encode(r.Tool) + `,"input":{}}`
		delta, stop = `{"type":"input_json_delta","partial_json":`+encode(r.Input)+`}`, "tool_use"
	}
	send(w, "message_start", `,"message":{"id":"msg_`+id+`","type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":10,"output_tokens":0}}`)
	send(w, "content_block_start", `,"index":0,"content_block":`+start)
	send(w, "content_block_delta", `,"index":0,"delta":`+delta)
	send(w, "content_block_stop", `,"index":0`)
	send(w, "message_delta", `,"delta":{"stop_reason":"`+stop+`"},"usage":{"output_tokens":5}`)
	send(w, "message_stop", "")
}
