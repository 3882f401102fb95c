package model

import (
	"encoding/json"
	"io"
	"strings"
)

// readResponses reads a request to OpenAI's Responses API.
func readResponses(body []byte) (Request, error) {
	var sent struct {
		Model        string
		Instructions content
		Input        []struct {
			Type            string
			Content, Output content
			Tools           []tool
		}
		Tools []tool
	}
	err := json.Unmarshal(body, &sent)
	r, all := Request{Model: sent.Model, Tools: names(sent.Tools)}, sent.Instructions
	for _, item := range sent.Input {
		all = append(append(all, item.Content...), item.Output...)
		r.Tools = append(r.Tools, names(item.Tools)...)
		if strings.HasSuffix(item.Type, "_call_output") {
			r.Results = append(r.Results, item.Output.String())
		}
	}
	r.Text = all.String()
	return r, err
}

func streamResponse(w io.Writer, id string, _ Request, r Reply) {
	call := `"call_id":"call_` + id + `","name":` + encode(r.Tool)
	item := `{"type":"function_call",` + call + `,"arguments":` + encode(r.Input) + `}`
	switch {
	case r.Tool == "":
		item = `{"type":"message","id":"msg_` + id + `","role":"assistant","content":[{"type":"output_text","text":` + encode(r.Text) + `}]}`
	case r.Freeform:
		item = `{"type":"custom_tool_call",` + call + `,"input":` + encode(r.Input) + `}`
	}
	send(w, "response.created", `,"response":{"id":"resp_`+id+`"}`)
	send(w, "response.output_item.done", `,"output_index":0,"item":`+item)
	send(w, "response.completed", `,"response":{"id":"resp_`+id+`","usage":{"input_tokens":10,"output_tokens":5,"total_tokens":15}}`)
}
