package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"rein/project/identity"

	"github.com/go-json-experiment/json/jsontext"
)

const anthropicVersion = "2026-10-21"

type messagesRequest struct {
	Model     string         `json:"model"`
	Tools     []messagesTool `json:"tools,omitempty"`
	System    []block        `json:"system,omitempty"`
	Messages  []turn         `json:"messages"`
	Stream    bool           `json:"stream"`
	MaxTokens int            `json:"max_tokens"`
	Thinking  typed          `json:"thinking,omitzero"`
	Output    struct {
		Effort Effort `json:"effort"`
	} `json:"output_config,omitzero"`
}

type messagesTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      jsontext.Value `json:"input_schema"`
}

type turn struct {
	Role    Role    `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string         `json:"type"`
	Text      string         `json:"text,omitempty"`
	Thinking  *string        `json:"thinking,omitzero"` // required even when it is empty
	Signature string         `json:"signature,omitempty"`
	Data      string         `json:"data,omitempty"`
	ID        string         `json:"id,omitempty"`
	Name      string         `json:"name,omitempty"`
	Input     jsontext.Value `json:"input,omitzero"`
	CallID    string         `json:"tool_use_id,omitempty"`
	Content   string         `json:"content,omitempty"`
	Failed    bool           `json:"is_error,omitzero"`
	Cache     typed          `json:"cache_control,omitzero"`
}

// encodeMessages writes a request for Anthropic's Messages API, with the reasoning that the server takes.
func encodeMessages(r Request, takes func(Reasoning) bool) ([]byte, error) {
	out := messagesRequest{Model: r.Model, Stream: true, MaxTokens: cmp.Or(r.MaxTokens, identity.Anthropic.Defaults().MaxTokens)}
	switch r.Effort {
	case "":
	case NoEffort: // the newest models refuse to have thinking switched off
		out.Output.Effort = LowEffort
	default:
		out.Thinking, out.Output.Effort = typed{"adaptive"}, r.Effort
	}
	for _, t := range r.Tools {
		out.Tools = append(out.Tools, messagesTool{t.Name, t.Description, t.schema()})
	}
	out.System = textBlocks(r.System)
	for _, m := range r.Messages {
		next := turn{User, textBlocks(m.Text)}
		switch m.Role {
		case Assistant:
			next = turn{Assistant, assistantBlocks(m, takes)}
		case Result:
			next.Content = []block{{Type: "tool_result", CallID: portableID(m.CallID), Content: cmp.Or(m.Text, noOutput), Failed: m.Failed}}
		case User:
		}
		if last := len(out.Messages) - 1; last >= 0 && out.Messages[last].Role == next.Role {
			out.Messages[last].Content = append(out.Messages[last].Content, next.Content...)
		} else if len(next.Content) > 0 {
			out.Messages = append(out.Messages, next)
		}
	}
	// The newest turn's mark writes the cache. The one before sits where the last
	// request wrote, which may be further back than the 20 blocks that the server searches.
	markCache(out.System)
	marks := 2
	for _, t := range slices.Backward(out.Messages) {
		if t.Role == User && marks > 0 {
			markCache(t.Content)
			marks--
		}
	}
	return encode(&out)
}

func markCache(blocks []block) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1].Cache = typed{"ephemeral"}
	}
}

// textBlocks returns no block for blank text, which the API refuses.
func textBlocks(text string) []block {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return []block{{Type: "text", Text: text}}
}

func assistantBlocks(m Message, takes func(Reasoning) bool) (blocks []block) {
	said := 0 // a message may not end in thinking
	for _, e := range m.elements() {
		switch r, c := e.reasoning, e.call; {
		case e.Kind == CallPart:
			blocks = append(blocks, block{Type: "tool_use", ID: portableID(c.ID), Name: c.Name, Input: object(c.Arguments)})
			said = len(blocks)
		case strings.TrimSpace(e.text) != "":
			blocks = append(blocks, textBlocks(e.text)...)
			said = len(blocks)
		case r.Signature == "" || !takes(r):
		case r.Field == thinkingField:
			blocks = append(blocks, block{Type: r.Field, Thinking: &r.Text, Signature: r.Signature})
		case r.Field == redactedField:
			blocks = append(blocks, block{Type: r.Field, Data: r.Signature})
		}
	}
	return blocks[:said]
}

// portableID replaces an id from another provider that is too long for OpenAI's Responses API, or holds characters that Anthropic refuses.
func portableID(id string) string {
	if id != "" && len(id) <= 64 && strings.Trim(id, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == "" {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return "call_" + hex.EncodeToString(sum[:12])
}
