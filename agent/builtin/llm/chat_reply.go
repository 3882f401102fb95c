package llm

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

type chatChunk struct {
	Choices []struct {
		Delta   chatDelta `json:"delta"`
		Message chatDelta `json:"message"`
		Finish  string    `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int64       `json:"prompt_tokens"`
		Completion int64       `json:"completion_tokens"`
		Total      int64       `json:"total_tokens"`
		CacheHit   int64       `json:"prompt_cache_hit_tokens"`
		Details    cacheCounts `json:"prompt_tokens_details"`
	} `json:"usage"`
	Error       jsontext.Value `json:"error"`
	Object      string         `json:"object"`
	Fingerprint string         `json:"system_fingerprint"`
}

type chatDelta struct {
	Content          string         `json:"content"`
	Refusal          string         `json:"refusal"`
	ReasoningContent *string        `json:"reasoning_content"`
	Reasoning        *string        `json:"reasoning"`
	Calls            []fragment     `json:"tool_calls"`
	Details          jsontext.Value `json:"reasoning_details"`
	Extra            jsontext.Value `json:"extra_content"`
}

// A fragment is some of a call, or all of it.
type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra jsontext.Value `json:"extra_content"`
}

// arguments is JSON text, which comes in a string, or from some servers bare.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if kind := jsontext.Value(data).Kind(); kind == '"' || kind == 'n' {
		return decode(data, (*string)(a))
	}
	*a = arguments(data)
	return nil
}

// A chatParser reads chat completions.
type chatParser struct {
	*draft
	text, reasoning *piece
	atIndex         map[int]*piece
	// echoes may be calls, or only a server repeating a finished call's name: arguments decide.
	echoes    map[*piece]bool
	details   []detail
	signature string // of the message, as against a call
	finish    string
	refused   bool
}

func (p *chatParser) event(data []byte) (last bool, err error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	return false, p.chunk(data, false)
}

func (p *chatParser) whole(data []byte) error { return p.chunk(data, true) }

func (p *chatParser) chunk(data []byte, whole bool) error {
	var c chatChunk
	if err := decode(data, &c); err != nil {
		return err
	}
	if present(c.Error) || c.Object == "error" {
		return complaint(data)
	}
	if u := c.Usage; u != nil {
		u.Details.Read = max(u.Details.Read, u.CacheHit)
		p.usage = u.Details.usage(u.Prompt, u.Completion)
		// Gemini counts its thinking in the total alone.
		p.usage.Output = max(p.usage.Output, u.Total-p.usage.Prompt())
	}
	if c.Fingerprint == "fp_ollama" {
		p.excess = DropsExcess
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := c.Choices[0]
	if whole {
		choice.Delta, choice.Finish = choice.Message, cmp.Or(choice.Finish, "stop")
		for i := range choice.Delta.Calls {
			choice.Delta.Calls[i].Index = i
		}
	}
	p.finish = cmp.Or(choice.Finish, p.finish)
	p.delta(choice.Delta)
	return nil
}

func (p *chatParser) delta(d chatDelta) {
	// A server that sends both names sends the same text under each.
	field, thought := reasoningContentField, d.ReasoningContent
	if thought == nil || *thought == "" && d.Reasoning != nil {
		field, thought = reasoningField, d.Reasoning
	}
	if thought != nil {
		if p.reasoning == nil {
			p.reasoning = p.begin(ReasoningPart, "", field)
		}
		p.write(p.reasoning, *thought)
	}
	if text := d.Content + d.Refusal; text != "" {
		if p.text == nil {
			p.text = p.begin(TextPart, "", "")
		}
		p.write(p.text, text)
		p.refused = p.refused || d.Refusal != ""
	}
	for _, f := range d.Calls {
		p.fragment(f)
	}
	var details []detail
	if present(d.Details) && decode(d.Details, &details) == nil {
		p.details = append(p.details, details...)
		p.size += len(d.Details)
	}
	p.signature = cmp.Or(signatureIn(d.Extra), p.signature)
}

// fragment adds to the call at its index, or starts another: servers give
// several calls one index, one id, or neither.
func (p *chatParser) fragment(f fragment) {
	if p.atIndex == nil {
		p.atIndex, p.echoes = map[int]*piece{}, map[*piece]bool{}
	}
	name, text := f.Function.Name, string(f.Function.Arguments)
	call := p.atIndex[f.Index]
	switch {
	case call == nil, name != "" && call.name != "" && (name != call.name || f.ID != "" && call.id != "" && f.ID != call.id):
		call = p.begin(CallPart, f.ID, name)
	case name != "" && name == call.name && (text == "" || strings.HasPrefix(text, "{")) && closed(call.body):
		call = p.begin(CallPart, f.ID, name)
		p.echoes[call] = true
	case call.id == "" || call.name == "":
		call.id, call.name = cmp.Or(call.id, f.ID), cmp.Or(call.name, name)
		p.size += len(f.ID) + len(name)
	}
	p.atIndex[f.Index] = call
	p.write(call, text)
	if len(call.signature) == 0 {
		p.sign(call, signatureIn(f.Extra))
	}
}

func closed(arguments []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(arguments), []byte("}")) && jsontext.Value(arguments).IsValid()
}

func (p *chatParser) end() error {
	p.pieces = slices.DeleteFunc(p.pieces, func(c *piece) bool { return p.echoes[c] && len(c.body) == 0 })
	switch {
	case p.finish == "":
		return errCut
	case slices.Contains([]string{"insufficient_system_resource", "aborted", "abort", "error"}, p.finish):
		return errors.New("the server gave up: " + p.finish)
	case p.finish == "length", p.finish == "model_length":
		p.ending = CutOff
	case p.finish == "content_filter", p.refused:
		p.ending = Refused
	case !slices.ContainsFunc(p.pieces, func(c *piece) bool { return c.kind == CallPart || len(c.body) > 0 }):
		return errEmpty
	default:
		p.ending = Complete
	}
	if p.signature != "" {
		p.sign(p.begin(ReasoningPart, "", signatureField), p.signature)
	}
	if details := mergeDetails(p.details); details != "" {
		p.sign(p.begin(ReasoningPart, "", detailsField), details)
	}
	return nil
}
