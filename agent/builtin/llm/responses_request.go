package llm

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions,omitempty"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Input        []inputItem     `json:"input"`
	Stream       bool            `json:"stream"`
	// Store is always false, so that the server keeps nothing. Its reasoning then comes encrypted, to be passed back.
	Store     bool     `json:"store"`
	Include   []string `json:"include,omitempty"`
	MaxTokens int      `json:"max_output_tokens,omitzero"`
	Reasoning struct {
		Effort  Effort `json:"effort,omitempty"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	Text struct {
		Format answerFormat `json:"format"`
	} `json:"text,omitzero"`
}

type responsesTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	// Strict is always false. Left out, it would make every optional argument a required one.
	Strict bool `json:"strict"`
}

type answerFormat struct {
	Type   string         `json:"type"`
	Name   string         `json:"name"`
	Schema jsontext.Value `json:"schema"`
	Strict bool           `json:"strict"`
}

// An inputItem has no id, since an id refers to what the server has stored.
type inputItem struct {
	Type      string     `json:"type"`
	Role      Role       `json:"role,omitempty"`
	Content   string     `json:"content,omitempty"`
	Phase     string     `json:"phase,omitempty"`
	CallID    string     `json:"call_id,omitempty"`
	Name      string     `json:"name,omitempty"`
	Arguments string     `json:"arguments,omitempty"`
	Output    string     `json:"output,omitempty"`
	Summary   []itemText `json:"summary,omitzero"` // required of reasoning, even when it is empty
	Encrypted string     `json:"encrypted_content,omitempty"`
}

type itemText struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal,omitempty"`
}

// encodeResponses writes a request for OpenAI's Responses API.
func encodeResponses(r Request, d dialect) ([]byte, error) {
	out := responsesRequest{Model: r.Model, Instructions: r.System, Stream: d.has(streaming), MaxTokens: r.MaxTokens}
	out.Reasoning.Effort = r.Effort
	if d.has(encryptedReasoning) {
		out.Include = []string{"reasoning.encrypted_content"}
	}
	if d.has(reasoningSummary) { // the only sign of life while a model thinks
		out.Reasoning.Summary = "auto"
	}
	if r.Schema != "" && d.has(answerSchema) {
		out.Text.Format = answerFormat{"json_schema", "answer", jsontext.Value(r.Schema), true}
	}
	for _, t := range r.Tools {
		out.Tools = append(out.Tools, responsesTool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.schema()})
	}
	for _, m := range r.Messages {
		switch {
		case m.Role == Assistant:
			out.Input = append(out.Input, assistantItems(m, d.takes)...)
		case m.Role == Result:
			out.Input = append(out.Input, inputItem{Type: "function_call_output", CallID: portableID(m.CallID),
				Output: cmp.Or(m.Text, noOutput)})
		case strings.TrimSpace(m.Text) != "":
			out.Input = append(out.Input, inputItem{Type: "message", Role: User, Content: m.Text})
		}
	}
	return encode(&out)
}

func assistantItems(m Message, takes func(Reasoning) bool) (items []inputItem) {
	said := 0 // reasoning must be followed by what it led to
	for _, e := range m.elements() {
		switch r, c := e.reasoning, e.call; {
		case e.Kind == CallPart:
			items = append(items, inputItem{Type: "function_call", CallID: portableID(c.ID), Name: c.Name,
				Arguments: string(object(c.Arguments))})
			said = len(items)
		case strings.TrimSpace(e.text) != "":
			items = append(items, inputItem{Type: "message", Role: Assistant,
				Content: strings.TrimPrefix(e.text, paragraph), Phase: e.Phase})
			said = len(items)
		case r.Field == encryptedField && r.Signature != "" && takes(r):
			summary := []itemText{}
			if r.Text != "" {
				summary = append(summary, itemText{Type: "summary_text", Text: r.Text})
			}
			items = append(items, inputItem{Type: "reasoning", Summary: summary, Encrypted: r.Signature})
		}
	}
	return items[:said]
}
