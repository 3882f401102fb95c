package model

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// A turn is a message of Gemini's own API.
type turn struct {
	Parts []struct {
		Text             string
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
	}
}

// readContents reads a request to Gemini's streamGenerateContent.
func readContents(body []byte) (Request, error) {
	var sent struct {
		SystemInstruction turn
		Contents          []turn
		Tools             []struct{ FunctionDeclarations []tool }
	}
	err := json.Unmarshal(body, &sent)
	var r Request
	for _, t := range sent.Tools {
		r.Tools = append(r.Tools, names(t.FunctionDeclarations)...)
	}
	var all content
	for _, t := range append([]turn{sent.SystemInstruction}, sent.Contents...) {
		for _, part := range t.Parts {
			if result := part.FunctionResponse; result != nil {
				part.Text = result.Response.Output + result.Response.Error
				r.Results = append(r.Results, part.Text)
			}
			all = append(all, block{Text: part.Text})
		}
	}
	r.Text = all.String()
	return r, err
}

func streamContent(w io.Writer, _ string, to Request, r Reply) {
	var parts []string
	if r.Text != "" {
		parts = append(parts, `{"text":`+encode(r.Text)+`}`)
	}
	for _, c := range r.calls() {
		parts = append(parts, `{"functionCall":{"name":`+encode(c.Tool)+`,"args":`+c.Input+`}}`)
	}
	candidate := `{"content":{"role":"model","parts":[` + strings.Join(parts, ",") + `]},"finishReason":"STOP"}`
	usage := fmt.Sprintf(`{"promptTokenCount":%d,"candidatesTokenCount":%d,"totalTokenCount":%d}`,
		to.Tokens(), r.tokens(), to.Tokens()+r.tokens())
	_, _ = fmt.Fprintf(w, "data: {\"candidates\":[%s],\"usageMetadata\":%s}\n\n", candidate, usage)
}
