package llm

import (
	"cmp"

	"rein/internal/tokens"

	"github.com/go-json-experiment/json/jsontext"
)

// A replyBlock is a block of a reply, or a delta to one.
type replyBlock struct {
	Type        string         `json:"type"`
	Text        string         `json:"text"`
	Thinking    string         `json:"thinking"`
	Signature   string         `json:"signature"`
	Data        string         `json:"data"`
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Input       jsontext.Value `json:"input"`
	PartialJSON string         `json:"partial_json"`
	StopReason  string         `json:"stop_reason"`
}

type messagesUsage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// A messagesParser reads Anthropic's Messages API.
type messagesParser struct {
	*draft
	atIndex map[int]*piece
	// inputs are the arguments that calls began with, which stand if no delta follows.
	inputs  map[*piece]string
	stop    string
	stopped bool
}

func (p *messagesParser) event(data []byte) (last bool, err error) {
	var e struct {
		Type    string        `json:"type"`
		Index   int           `json:"index"`
		Block   replyBlock    `json:"content_block"`
		Delta   replyBlock    `json:"delta"`
		Usage   messagesUsage `json:"usage"`
		Message struct {
			Usage messagesUsage `json:"usage"`
		} `json:"message"`
	}
	if err := decode(data, &e); err != nil {
		// An event of an unknown type may have any shape.
		var kind typed
		if decode(data, &kind) != nil || isKnownEvent(kind.Type) {
			return false, err
		}
		e.Type = kind.Type
	}
	switch e.Type {
	case "error":
		return false, complaint(data)
	case "message_start":
		p.count(e.Message.Usage)
	case "content_block_start":
		p.start(e.Index, e.Block)
	case "content_block_delta":
		p.add(e.Index, e.Delta)
	case "message_delta":
		p.count(e.Usage)
		p.stop = cmp.Or(e.Delta.StopReason, p.stop)
	case "message_stop":
		p.stopped = true
	}
	return p.stopped, nil
}

func isKnownEvent(kind string) bool {
	return kind == "message_start" || kind == "content_block_start" || kind == "content_block_delta" || kind == "message_delta"
}

func (p *messagesParser) whole(data []byte) error {
	var m struct {
		Content    []replyBlock   `json:"content"`
		StopReason string         `json:"stop_reason"`
		Usage      messagesUsage  `json:"usage"`
		Error      jsontext.Value `json:"error"`
	}
	if err := decode(data, &m); err != nil {
		return err
	}
	if present(m.Error) {
		return complaint(data)
	}
	for i, b := range m.Content {
		p.start(i, b)
	}
	p.count(m.Usage)
	p.stop, p.stopped = m.StopReason, true
	return nil
}

// count takes running totals, of which an event may give only some.
func (p *messagesParser) count(u messagesUsage) {
	latest := func(next, was int64) int64 { return cmp.Or(max(next, 0), was) }
	was := p.usage
	p.usage = tokens.Usage{
		Input:      latest(u.Input, was.Input),
		CacheRead:  latest(u.CacheRead, was.CacheRead),
		CacheWrite: latest(u.CacheWrite, was.CacheWrite),
		Output:     latest(u.Output, was.Output),
	}
}

func (p *messagesParser) start(index int, b replyBlock) {
	if p.atIndex == nil {
		p.atIndex, p.inputs = map[int]*piece{}, map[*piece]string{}
	}
	switch b.Type {
	case "text":
		p.atIndex[index] = p.begin(TextPart, "", "")
	case thinkingField, redactedField:
		p.atIndex[index] = p.begin(ReasoningPart, "", b.Type)
	case "tool_use":
		p.atIndex[index] = p.begin(CallPart, b.ID, b.Name)
		p.inputs[p.atIndex[index]] = string(b.Input)
		p.size += len(b.Input)
	default:
		delete(p.atIndex, index)
	}
	p.add(index, b)
}

func (p *messagesParser) add(index int, b replyBlock) {
	if to := p.atIndex[index]; to != nil {
		p.write(to, b.Text+b.Thinking+b.PartialJSON)
		p.sign(to, b.Signature+b.Data)
	}
}

func (p *messagesParser) end() error {
	if !p.stopped || p.stop == "" {
		return errCut
	}
	for call, input := range p.inputs {
		if len(call.body) == 0 {
			call.body = []byte(input)
		}
	}
	switch p.stop {
	case "max_tokens", "model_context_window_exceeded", "pause_turn":
		p.ending = CutOff
	case "refusal":
		p.ending = Refused
	default:
		p.ending = Complete
	}
	return nil
}
