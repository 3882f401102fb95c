package model

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// checkService applies the rules of chat completions that one service alone has.
func (sent chatRequest) checkService(service Service) *refusal {
	switch {
	case service == GoogleChat:
		return sent.checkSignatures()
	case service != OpenAIReasoning:
		return nil
	case sent.MaxTokens > 0:
		return invalid("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case len(sent.Tools) > 0:
		return invalid("Function tools with reasoning_effort are not supported for " + sent.Model +
			" in /v1/chat/completions. Please use /v1/responses instead.")
	default:
		return nil
	}
}

// checkSignatures demands one on the first call of each step since the user last spoke.
func (sent chatRequest) checkSignatures() *refusal {
	current := true
	for _, m := range slices.Backward(sent.Messages) {
		current = current && m.Role != "user"
		for i, c := range m.Calls {
			switch signature := c.Extra.Google.Signature; {
			case signature == "" && i == 0 && current:
				return invalid("Function call is missing a thought_signature in functionCall parts.")
			case !slices.Contains([]string{"", sealed(sent.Model), "skip_thought_signature_validator"}, signature):
				return invalid("Corrupted thought signature.")
			}
		}
	}
	return nil
}

// streamWholeCalls answers as Gemini and Ollama do: each call comes whole at index 0, and the reply ends with "stop".
func streamWholeCalls(w io.Writer, id string, to Request, r Reply) {
	fingerprint, read := "", to.Tokens()
	if to.rules.Chat == Ollama {
		fingerprint, read = "fp_ollama", readByOllama(to)
	}
	chunk := func(fields string) {
		_, _ = fmt.Fprintf(w, "data: {\"system_fingerprint\":%q,%s}\n\n", fingerprint, fields)
	}
	chunk(`"choices":[{"delta":{"role":"assistant","content":` + encode(r.Text) + `}}]`)
	for i, c := range r.calls() {
		call := fmt.Sprintf(`"index":0,"id":"call_%s_%d","function":{"name":%s,"arguments":%s}`, id, i, encode(c.Tool), encode(c.Input))
		if i == 0 && to.rules.Chat == GoogleChat {
			call += `,"extra_content":{"google":{"thought_signature":` + encode(sealed(to.Model)) + `}}`
		}
		chunk(`"choices":[{"delta":{"tool_calls":[{` + call + `}]}}]`)
	}
	finish := "stop"
	if r.CutOff {
		finish = "length"
	}
	chunk(fmt.Sprintf(`"choices":[{"delta":{},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}`,
		finish, read, r.tokens()))
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

// readByOllama returns how many tokens Ollama keeps. It drops the oldest messages but
// the system's and the last, and cuts what is still too long to half of its window.
func readByOllama(r Request) int {
	var sent chatRequest
	_ = json.Unmarshal(r.Body, &sent) // checkChat has read it
	read, window := r.Tokens(), r.rules.Window
	if window == 0 {
		return read
	}
	read = tokens(len(r.Text)) + 100*len(r.Tools)
	for _, m := range sent.Messages[:len(sent.Messages)-1] {
		if read > window && m.Role != "system" {
			read -= tokens(len(m.Content.String()))
		}
	}
	if read > window {
		return window/2 + 3
	}
	return read
}
