package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

type responsesRequest struct {
	Store     *bool
	Include   []string
	MaxTokens *int `json:"max_tokens"`
	MaxOutput int  `json:"max_output_tokens"`
	Reasoning struct{ Effort string }
	Tools     []struct {
		Name   string
		Strict *bool
	}
	Input []struct {
		Type, ID  string
		CallID    string `json:"call_id"`
		Encrypted string `json:"encrypted_content"`
		Summary   *content
	}
}

// sealed is the signature or encrypted reasoning that a model gives out. No other model takes it.
func sealed(model string) string { return fmt.Sprintf("sealed-%x", model) }

// checkResponses applies OpenAI's rules, as for an account that lets it store nothing.
func checkResponses(rules Rules, header http.Header, r Request) *refusal {
	if no := checkKey(rules, header, r); no != nil || rules.Chat != OpenAIReasoning {
		return no
	}
	var sent responsesRequest
	if err := json.Unmarshal(r.Body, &sent); err != nil {
		return invalid(err.Error())
	}
	switch {
	case sent.Store == nil || *sent.Store:
		return invalid("Store must be set to false")
	case sent.MaxTokens != nil:
		return invalid("Unknown parameter: 'max_tokens'.")
	case sent.MaxOutput != 0 && sent.MaxOutput < 16:
		return invalid("Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.")
	case sent.Reasoning.Effort == "none":
		return invalid("Unsupported value: 'reasoning.effort' does not support 'none' with this model.")
	case rules.Window > 0 && r.Tokens() > rules.Window:
		return invalid("Your input exceeds the context window of this model. Please adjust your input and try again.")
	}
	for i, t := range sent.Tools {
		if t.Name == "" || t.Strict == nil {
			return invalid(fmt.Sprintf("Missing required parameter: 'tools[%d].name' or 'tools[%[1]d].strict'.", i))
		}
	}
	return sent.checkInput(r.Model)
}

func (sent responsesRequest) checkInput(model string) *refusal {
	var open []string
	for i, item := range sent.Input {
		switch {
		case item.ID != "" && item.Encrypted == "" && item.Type == "reasoning":
			return &refusal{http.StatusNotFound,
				"Item with id '" + item.ID + "' not found. Items are not persisted when `store` is set to false."}
		case len(item.CallID) > 64:
			return invalid(fmt.Sprintf("Invalid 'input[%d].call_id': string too long.", i))
		case item.Type == "function_call":
			open = append(open, item.CallID)
		case item.Type == "function_call_output":
			at := slices.Index(open, item.CallID)
			if at < 0 {
				return invalid("No tool call found for function call output with call_id " + item.CallID + ".")
			}
			open = slices.Delete(open, at, at+1)
		case item.Type != "reasoning":
		case item.Summary == nil:
			return invalid(fmt.Sprintf("Missing required parameter: 'input[%d].summary'.", i))
		case item.Encrypted != sealed(model):
			return invalid("The encrypted content could not be verified.")
		case i == len(sent.Input)-1:
			return invalid("Item of type 'reasoning' was provided without its required following item.")
		}
	}
	if len(open) > 0 {
		return invalid("No tool output found for function call " + open[0] + ".")
	}
	return nil
}
