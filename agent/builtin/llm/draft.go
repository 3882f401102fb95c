package llm

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"

	"rein/internal/tokens"
)

// The names under which reasoning arrives.
const (
	reasoningContentField = "reasoning_content"
	reasoningField        = "reasoning"
	thinkingField         = "thinking"
	redactedField         = "redacted_thinking" // its data is kept as the signature
	encryptedField        = "encrypted_content" // likewise, and its text is a summary
	signatureField        = "thought_signature"
	detailsField          = "reasoning_details" // its JSON is kept as the signature
)

// A draft is a reply on its way.
type draft struct {
	tell   func(Progress)
	pieces []*piece
	size   int
	usage  tokens.Usage
	ending Ending
	excess Excess
}

// A piece is a text, a reasoning or a call.
type piece struct {
	kind      PartKind
	id, name  string // a call's; name is also a reasoning's field
	body      []byte
	signature []byte
	phase     string
}

func (d *draft) tooLarge() bool { return d.size > maxReply || len(d.pieces) > maxParts }

func (d *draft) begin(kind PartKind, id, name string) *piece {
	p := &piece{kind: kind, id: id, name: name}
	d.pieces = append(d.pieces, p)
	d.size += len(id) + len(name)
	return p
}

// keep adds a whole piece, and does not show it.
func (d *draft) keep(kind PartKind, id, name, body string) *piece {
	p := d.begin(kind, id, name)
	p.body = []byte(body)
	d.size += len(body)
	return p
}

func (d *draft) write(p *piece, text string) {
	p.body = append(p.body, text...)
	d.size += len(text)
	switch {
	case text == "":
	case p.kind == TextPart:
		d.tell(Progress{Text: text})
	case p.kind == ReasoningPart:
		d.tell(Progress{Thinking: text})
	}
}

func (d *draft) sign(p *piece, signature string) {
	p.signature = append(p.signature, signature...)
	d.size += len(signature)
}

// reply returns the finished message, whose calls have ids that the history does not.
func (d *draft) reply(history []Message) Reply {
	m := Message{Role: Assistant}
	var text strings.Builder
	for _, p := range d.pieces {
		part := Part{Kind: p.kind, Phase: p.phase}
		switch {
		case p.kind == ReasoningPart:
			m.Reasoning = append(m.Reasoning, Reasoning{p.name, string(p.body), string(p.signature)})
		case p.kind == TextPart && len(p.body) > 0:
			part.Bytes, _ = text.Write(p.body)
		case p.kind == CallPart && d.ending == Complete:
			// No API takes back a call without a name.
			m.Calls = append(m.Calls, Call{p.id, cmp.Or(p.name, "unnamed"), cmp.Or(string(p.body), "{}"), string(p.signature)})
		default:
			continue
		}
		m.Layout = append(m.Layout, part)
	}
	m.Text = text.String()
	if slices.Equal(m.Layout, m.plainLayout()) {
		m.Layout = nil
	}
	makeUnique(m.Calls, history)
	return Reply{m, d.usage, d.ending, d.excess}
}

func makeUnique(calls []Call, history []Message) {
	taken := map[string]bool{"": true}
	for _, m := range history {
		for _, c := range m.Calls {
			taken[c.ID] = true
		}
	}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = "call_" + rand.Text()
		}
		taken[calls[i].ID] = true
	}
}
