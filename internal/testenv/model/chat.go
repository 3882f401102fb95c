package model

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
)

type chatRequest struct {
	Model     string
	Tools     []tool
	MaxTokens int `json:"max_tokens"`
	Thinking  struct{ Type string }
	Messages  []struct {
		Role      string
		Content   content
		Reasoning *string `json:"reasoning_content"`
		CallID    string  `json:"tool_call_id"`
		Calls     []struct {
			ID       string
			Function struct{ Arguments string }
			Extra    struct {
				Google struct {
					Signature string `json:"thought_signature"`
				}
			} `json:"extra_content"`
		} `json:"tool_calls"`
	}
}

// readChat reads a request for chat completions.
func readChat(body []byte) (Request, error) {
	var sent chatRequest
	err := json.Unmarshal(body, &sent)
	r := Request{Model: sent.Model, Tools: names(sent.Tools), counting: sent.MaxTokens == 16}
	var all content
	for _, m := range sent.Messages {
		all = append(all, m.Content...)
		if m.Role == "tool" {
			r.Results = append(r.Results, m.Content.String())
		}
	}
	r.Text = all.String()
	return r, err
}

func checkChat(rules Rules, header http.Header, r Request) *refusal {
	if no := checkKey(rules, header, r); no != nil {
		return no
	}
	var sent chatRequest
	if err := json.Unmarshal(r.Body, &sent); err != nil {
		return invalid(err.Error())
	}
	if len(sent.Messages) == 0 {
		return invalid("Empty input messages")
	}
	if no := sent.checkService(rules.Chat); no != nil {
		return no
	}
	const unanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. (insufficient tool messages following tool_calls message)"
	passBack := rules.Chat == DeepSeek && len(sent.Tools) > 0 && sent.Thinking.Type != "disabled"
	var open []string
	for i, m := range sent.Messages {
		switch {
		case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
			return invalid(fmt.Sprintf("Failed to deserialize the JSON body into the target type: messages[%d].role: unknown variant `%s`", i, m.Role))
		case m.Role == "tool":
			at := slices.Index(open, m.CallID)
			if at < 0 {
				return invalid("Messages with role 'tool' must be a response to a preceding message with 'tool_calls'")
			}
			open = slices.Delete(open, at, at+1)
		case len(open) > 0:
			return invalid(unanswered)
		case m.Role == "assistant" && m.Reasoning == nil && passBack:
			return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
		case rules.Chat == LlamaCPP && i > 0 && m.Role == sent.Messages[i-1].Role:
			return &refusal{http.StatusInternalServerError, "Conversation roles must alternate user/assistant/user/assistant/..."}
		}
		for _, c := range m.Calls {
			if rules.Chat == LlamaCPP && !json.Valid([]byte(c.Function.Arguments)) {
				return &refusal{http.StatusInternalServerError, "Failed to parse tool call arguments as JSON"}
			}
			if slices.Contains(open, c.ID) {
				return invalid(fmt.Sprintf("Duplicate value for 'tool_call_id' of %s in message[%d]", c.ID, i))
			}
			open = append(open, c.ID)
		}
	}
	switch total := r.Tokens() + sent.MaxTokens; {
	case len(open) > 0:
		return invalid(unanswered)
	case rules.Window == 0 || total <= rules.Window || rules.Chat == Ollama:
		return nil
	case rules.Chat == LlamaCPP:
		return invalid(fmt.Sprintf("request (%d tokens) exceeds the available context size (%d tokens), try increasing it", total, rules.Window))
	default:
		return invalid(fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens (%d in the messages, %d in the completion). Please reduce the length of the messages or completion.",
			rules.Window, total, r.Tokens(), sent.MaxTokens))
	}
}

func streamChat(w io.Writer, id string, to Request, r Reply) {
	if to.rules.Chat == GoogleChat || to.rules.Chat == Ollama {
		streamWholeCalls(w, id, to, r)
		return
	}
	chunk := func(fields string) {
		_, _ = fmt.Fprintf(w, "data: {\"id\":\"chatcmpl-%s\",\"object\":\"chat.completion.chunk\",\"model\":\"scripted\",%s}\n\n", id, fields)
	}
	delta := func(fields string) { chunk(`"choices":[{"index":0,"delta":{` + fields + `},"finish_reason":null}]`) }
	delta(`"role":"assistant","content":null,"reasoning_content":""`)
	if r.Reasoning != "" {
		delta(`"reasoning_content":` + encode(r.Reasoning))
	}
	if r.Text != "" {
		delta(`"content":` + encode(r.Text))
	}
	finish := "stop"
	for i, c := range r.calls() {
		finish = "tool_calls"
		delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":"call_%s_%[1]d","type":"function","function":{"name":%[3]s,"arguments":""}}]`, i, id, encode(c.Tool)))
		delta(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, encode(c.Input)))
	}
	if r.CutOff {
		finish = "length"
	}
	chunk(`"choices":[{"index":0,"delta":{},"finish_reason":"` + finish + `"}]`)
	chunk(fmt.Sprintf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, to.Tokens(), r.tokens(), to.Tokens()+r.tokens()))
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
