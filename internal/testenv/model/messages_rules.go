package model

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A strictRequest has the parts of a request to the Messages API that its rules speak of.
// Cache marks are not among them, so moving one unbinds no thinking.
type strictRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	System    content
	Tools     []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content strictContent
	}
}

type strictBlock struct {
	Type, Text, Signature, ID, Name string
	Thinking                        *string
	Input                           json.RawMessage
	CallID                          string `json:"tool_use_id"`
	Content                         content
}

type strictContent []strictBlock

func (c *strictContent) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = strictContent{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]strictBlock)(c))
}

// A binding is a digest of all that precedes a message.
type binding struct{ hash.Hash }

func (r strictRequest) binding() binding {
	b := binding{sha256.New()}
	b.add(r.Model + encode(r.System) + encode(r.Tools))
	return b
}

func (b binding) add(text string) { _, _ = b.Write([]byte(text)) }

func (b binding) sign(thinking string) string {
	return fmt.Sprintf("%x", sha256.Sum256(b.Sum([]byte(thinking))))
}

func signatureFor(to Request, thinking string) string {
	var sent strictRequest
	_ = json.Unmarshal(to.Body, &sent) // a lenient server signs whatever it could read
	b := sent.binding()
	for _, m := range sent.Messages {
		b.add(encode(m))
	}
	return b.sign(thinking)
}

func checkMessages(rules Rules, header http.Header, r Request) *refusal {
	var sent strictRequest
	err := json.Unmarshal(r.Body, &sent)
	switch version := header.Get("Anthropic-Version"); {
	case rules.Key != "" && r.Key == "":
		return &refusal{http.StatusUnauthorized, "x-api-key header is required"}
	case rules.Key != "" && r.Key != rules.Key:
		return &refusal{http.StatusUnauthorized, "invalid x-api-key"}
	case version == "":
		return invalid("anthropic-version: header is required")
	case version != "2023-06-01" && version != "2026-10-21":
		return invalid(fmt.Sprintf("anthropic-version: %q is not a valid version", version))
	case err != nil:
		return invalid(err.Error())
	case sent.MaxTokens < 1:
		return invalid("max_tokens: Field required")
	case len(sent.Messages) == 0:
		return invalid("messages: at least one message is required")
	case sent.Messages[len(sent.Messages)-1].Role != "user":
		return invalid("This model does not support assistant message prefill. The conversation must end with a user message.")
	case bytes.Count(r.Body, []byte(`"cache_control":`)) > 4:
		return invalid("A maximum of 4 blocks with cache_control may be provided.")
	case rules.Window > 0 && r.Tokens() > rules.Window:
		return invalid(fmt.Sprintf("prompt is too long: %d tokens > %d maximum", r.Tokens(), rules.Window))
	case rules.Window > 0 && r.Tokens()+sent.MaxTokens > rules.Window:
		return invalid(fmt.Sprintf("input length and `max_tokens` exceed context limit: %d + %d > %d, decrease input length or `max_tokens` and try again", r.Tokens(), sent.MaxTokens, rules.Window))
	}
	return sent.checkHistory()
}

func (r strictRequest) checkHistory() *refusal {
	validID := regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	bound, used := r.binding(), map[string]bool{}
	var open []string
	for i, m := range r.Messages {
		if len(m.Content) == 0 {
			return invalid(fmt.Sprintf("messages.%d: all messages must have non-empty content except for the optional final assistant message", i))
		}
		var calls []string
		for j, b := range m.Content {
			fault := ""
			switch {
			case b.Type == "tool_result" && slices.Contains(open, b.CallID):
				open = slices.DeleteFunc(open, func(id string) bool { return id == b.CallID })
			case b.Type == "tool_result":
				fault = "unexpected `tool_use_id` found in `tool_result` blocks: " + b.CallID + ". Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
			case len(open) > 0:
				return unansweredUse(i-1, open)
			case b.Type == "text" && strings.TrimSpace(b.Text) == "":
				fault = "text content blocks must contain non-whitespace text"
			case b.Type == "thinking" && (b.Thinking == nil || b.Signature != bound.sign(*b.Thinking)):
				fault = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
			case b.Type == "thinking" && j == len(m.Content)-1:
				fault = "The final block in an assistant message cannot be `thinking`."
			case b.Type != "tool_use":
			case !validID.MatchString(b.ID):
				fault = "tool_use.id: String should match pattern '" + validID.String() + "'"
			case used[b.ID]:
				fault = "`tool_use` ids must be unique"
			case !bytes.HasPrefix(b.Input, []byte("{")):
				fault = "tool_use.input: Input should be a valid dictionary"
			default:
				calls, used[b.ID] = append(calls, b.ID), true
			}
			if fault != "" {
				return invalid(fmt.Sprintf("messages.%d.content.%d: %s", i, j, fault))
			}
		}
		if len(open) > 0 {
			return unansweredUse(i-1, open)
		}
		open = calls
		bound.add(encode(m))
	}
	return nil
}

func unansweredUse(message int, ids []string) *refusal {
	return invalid(fmt.Sprintf("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. Each `tool_use` block must have a corresponding `tool_result` block in the next message.", message, strings.Join(ids, ", ")))
}
