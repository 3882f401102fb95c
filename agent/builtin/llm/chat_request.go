package llm

import (
	"cmp"
	"strings"

	"rein/project/identity"

	"github.com/go-json-experiment/json/jsontext"
)

// noOutput stands for an empty result, which some servers refuse.
const noOutput = "(no output)"

type chatRequest struct {
	Model         string        `json:"model,omitempty"`
	Tools         []chatTool    `json:"tools,omitempty"`
	Messages      []chatMessage `json:"messages"`
	Stream        bool          `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	Store               *bool  `json:"store,omitzero"`
	MaxTokens           int    `json:"max_tokens,omitzero"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitzero"`
	Thinking            typed  `json:"thinking,omitzero"`
	Effort              Effort `json:"reasoning_effort,omitempty"`
}

type typed struct {
	Type string `json:"type"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
}

type chatMessage struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
	// Empty reasoning is not absent reasoning: DeepSeek demands the one and refuses the other.
	ReasoningContent *string        `json:"reasoning_content,omitzero"`
	Reasoning        *string        `json:"reasoning,omitzero"`
	Calls            []chatCall     `json:"tool_calls,omitempty"`
	CallID           string         `json:"tool_call_id,omitempty"`
	Details          jsontext.Value `json:"reasoning_details,omitzero"`
	Extra            extraContent   `json:"extra_content,omitzero"`
}

type chatCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra extraContent `json:"extra_content,omitzero"`
}

// encodeChat writes a request for chat completions, with the reasoning that the server takes.
func encodeChat(r Request, d dialect) ([]byte, error) {
	p := d.provider
	out := chatRequest{Model: r.Model, Stream: d.has(streaming), MaxTokens: r.MaxTokens, Effort: r.Effort}
	out.StreamOptions.IncludeUsage = out.Stream && d.has(streamUsage)
	switch {
	case p == identity.DeepSeek && r.Effort == NoEffort:
		out.Thinking, out.Effort = typed{"disabled"}, ""
	case p == identity.DeepSeek:
		out.Thinking = typed{"enabled"}
	}
	if d.atOpenAI { // other servers keep no chat completion, and some refuse the word
		out.Store = new(false)
	}
	if !d.has(oldLimitName) {
		out.MaxTokens, out.MaxCompletionTokens = 0, r.MaxTokens
	}
	for _, t := range r.Tools {
		out.Tools = append(out.Tools, chatTool{"function", chatFunction{t.Name, t.Description, t.schema()}})
	}
	out.Messages = make([]chatMessage, 0, len(r.Messages)+1)
	if r.System != "" {
		out.Messages = append(out.Messages, chatMessage{Role: "system", Content: r.System})
	}
	for _, m := range r.Messages {
		last := len(out.Messages) - 1
		switch {
		case m.Role == Result:
			out.Messages = append(out.Messages, chatMessage{Role: Result, Content: cmp.Or(m.Text, noOutput), CallID: m.CallID})
		case len(m.Calls) == 0 && strings.TrimSpace(m.Text) == "":
		case m.Role == Assistant:
			out.Messages = append(out.Messages, chatAssistant(m, d))
		case p == identity.OpenAI && last >= 0 && out.Messages[last].Role == User:
			// The templates of many local models demand that roles alternate.
			out.Messages[last].Content += "\n\n" + m.Text
		default:
			out.Messages = append(out.Messages, chatMessage{Role: User, Content: m.Text})
		}
	}
	return encode(&out)
}

func chatAssistant(m Message, d dialect) chatMessage {
	out := chatMessage{Role: Assistant, Content: m.Text}
	if d.provider == identity.DeepSeek {
		out.ReasoningContent = new("")
	}
	for _, r := range m.Reasoning {
		switch {
		case !d.takes(r):
		case r.Field == reasoningContentField, r.Field == reasoningField && d.provider == identity.DeepSeek:
			out.ReasoningContent = &r.Text
		case r.Field == reasoningField:
			out.Reasoning = &r.Text
		case r.Field == signatureField:
			out.Extra = signed(r.Signature)
		case r.Field == detailsField && jsontext.Value(r.Signature).IsValid():
			out.Details = jsontext.Value(r.Signature)
		}
	}
	for i, c := range m.Calls {
		call := chatCall{ID: c.ID, Type: "function"}
		call.Function.Name, call.Function.Arguments = c.Name, string(object(c.Arguments))
		switch {
		case c.Signature != "" && d.takes(c.reasoning()):
			call.Extra = signed(c.Signature)
		case i == 0 && !d.has(unsignedCalls): // of parallel calls, only the first is signed
			call.Extra = signed(noSignature)
		}
		out.Calls = append(out.Calls, call)
	}
	return out
}
