package llm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"rein/internal/tokens"

	"github.com/go-json-experiment/json/jsontext"
)

// paragraph parts the messages of one response.
const paragraph = "\n\n"

type response struct {
	Status     string         `json:"status"`
	Output     []outputItem   `json:"output"`
	Error      jsontext.Value `json:"error"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int64       `json:"input_tokens"`
		Output  int64       `json:"output_tokens"`
		Details cacheCounts `json:"input_tokens_details"`
	} `json:"usage"`
}

type cacheCounts struct {
	Read    int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

// usage splits a prompt's count, which includes the cached tokens unless it is too small to.
func (c cacheCounts) usage(prompt, output int64) tokens.Usage {
	u := tokens.Usage{Input: max(prompt, 0), CacheRead: max(c.Read, 0), Output: max(output, 0)}
	if u.Input >= u.CacheRead {
		u.Input -= u.CacheRead
	}
	u.CacheWrite = min(max(c.Written, 0), u.Input)
	u.Input -= u.CacheWrite
	return u
}

type outputItem struct {
	Type      string     `json:"type"`
	Phase     string     `json:"phase"`
	Content   []itemText `json:"content"`
	Summary   []itemText `json:"summary"`
	Encrypted string     `json:"encrypted_content"`
	CallID    string     `json:"call_id"`
	Name      string     `json:"name"`
	Arguments arguments  `json:"arguments"`
}

// UnmarshalJSON passes over an item of an unknown type, which may have any shape.
func (i *outputItem) UnmarshalJSON(data []byte) error {
	type plain outputItem
	var kind typed
	if err := decode(data, &kind); err != nil || !slices.Contains([]string{"message", "reasoning", "function_call"}, kind.Type) {
		return err
	}
	return decode(data, (*plain)(i))
}

// A responsesParser reads OpenAI's Responses API. Deltas are only shown: the
// reply is made of finished items, since only those hold all of the encrypted reasoning.
type responsesParser struct {
	*draft
	items    []outputItem
	shown    bool // some text has been
	finished bool
}

func (p *responsesParser) event(data []byte) (last bool, err error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var head struct {
		Type  string         `json:"type"`
		Error jsontext.Value `json:"error"`
	}
	if err := decode(data, &head); err != nil {
		return false, err
	}
	if head.Type == "error" || present(head.Error) {
		return false, complaint(data)
	}
	var e struct {
		Delta    string     `json:"delta"`
		Item     outputItem `json:"item"`
		Response response   `json:"response"`
	}
	err = decode(data, &e)
	switch kind := strings.TrimPrefix(head.Type, "response."); kind {
	case "output_text.delta", "refusal.delta":
		p.show(Progress{Text: e.Delta})
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		p.show(Progress{Thinking: e.Delta})
	case "output_item.done":
		p.items = append(p.items, e.Item)
		p.size += len(data)
		if len(p.items) > maxParts {
			return false, errTooLarge
		}
	case "completed", "incomplete", "failed":
		if err != nil {
			return false, err
		}
		e.Response.Status = cmp.Or(e.Response.Status, kind)
		return true, p.finish(e.Response)
	default:
		return false, nil // an event of another type may have any shape
	}
	return false, err
}

func (p *responsesParser) show(news Progress) {
	if news != (Progress{}) {
		p.tell(news)
	}
	p.size += len(news.Text) + len(news.Thinking)
	p.shown = p.shown || news.Text != ""
}

func (p *responsesParser) whole(data []byte) error {
	var r response
	if err := decode(data, &r); err != nil {
		return err
	}
	return p.finish(r)
}

func (p *responsesParser) finish(r response) error {
	switch {
	case present(r.Error):
		return complaint(r.Error)
	case r.Status == "completed":
		p.ending = Complete
	case r.Status != "incomplete":
		return errors.New("the server gave up: " + cmp.Or(r.Status, "no status"))
	case r.Incomplete.Reason == "content_filter":
		p.ending = Refused
	default:
		p.ending = CutOff
	}
	if len(r.Output) > 0 { // some servers do not repeat the items here
		p.items = r.Output
	}
	p.size, p.finished = 0, true
	p.usage = r.Usage.Details.usage(r.Usage.Input, r.Usage.Output)
	gap := ""
	for _, item := range p.items {
		switch text := joined(item.Content, ""); item.Type {
		case "reasoning":
			p.sign(p.keep(ReasoningPart, "", encryptedField, joined(item.Summary, paragraph)), item.Encrypted)
		case "function_call":
			p.keep(CallPart, item.CallID, item.Name, string(item.Arguments))
		case "message":
			if text != "" {
				text, gap = gap+text, paragraph
			}
			p.keep(TextPart, "", "", text).phase = item.Phase
			if !p.shown && text != "" {
				p.tell(Progress{Text: text})
			}
			if slices.ContainsFunc(item.Content, func(t itemText) bool { return t.Refusal != "" }) {
				p.ending = Refused
			}
		}
	}
	return nil
}

func joined(parts []itemText, between string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text + part.Refusal
	}
	return strings.Join(texts, between)
}

func (p *responsesParser) end() error {
	switch {
	case !p.finished:
		return errCut
	case p.ending == Complete && !slices.ContainsFunc(p.pieces, func(c *piece) bool { return c.kind != ReasoningPart }):
		return errEmpty
	default:
		return nil
	}
}
