package model

import (
	"encoding/json"
	"fmt"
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
		Tools     []tool
		MaxOutput int `json:"max_output_tokens"`
	}
	err := json.Unmarshal(body, &sent)
	r, all := Request{Model: sent.Model, Tools: names(sent.Tools), counting: sent.MaxOutput == 16}, sent.Instructions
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

func streamResponse(w io.Writer, id string, to Request, r Reply) {
	var items []string
	if r.Reasoning != "" {
		summary := `"summary":[{"type":"summary_text","text":` + encode(r.Reasoning) + `}]`
		items = append(items, `{"type":"reasoning","id":"rs_`+id+`",`+summary+`,"encrypted_content":`+encode(sealed(to.Model))+`}`)
	}
	if r.Text != "" || len(r.calls()) == 0 {
		text := `{"type":"output_text","text":` + encode(r.Text) + `}`
		items = append(items, `{"type":"message","id":"msg_`+id+`","role":"assistant","content":[`+text+`]}`)
	}
	for i, c := range r.calls() {
		call := fmt.Sprintf(`"call_id":"call_%s_%d","name":%s`, id, i, encode(c.Tool))
		if c.Freeform {
			items = append(items, `{"type":"custom_tool_call",`+call+`,"input":`+encode(c.Input)+`}`)
		} else {
			items = append(items, `{"type":"function_call",`+call+`,"arguments":`+encode(c.Input)+`}`)
		}
	}
	send(w, "response.created", `,"response":{"id":"resp_`+id+`"}`)
	for i, item := range items {
		send(w, "response.output_item.done", fmt.Sprintf(`,"output_index":%d,"item":%s`, i, item))
	}
	read, written := 10, 5
	if to.rules.Chat == OpenAIReasoning {
		read, written = to.Tokens(), r.tokens()
	}
	ending := "response.completed"
	fields := fmt.Sprintf(`"usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}`, read, written, read+written)
	if r.CutOff {
		ending, fields = "response.incomplete", fields+`,"incomplete_details":{"reason":"max_output_tokens"}`
	}
	send(w, ending, `,"response":{"id":"resp_`+id+`",`+fields+`}`)
}
