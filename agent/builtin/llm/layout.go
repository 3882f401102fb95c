package llm

import (
	"cmp"
	"slices"
	"strings"
)

func (m Message) plainLayout() []Part {
	parts := slices.Repeat([]Part{{Kind: ReasoningPart}}, len(m.Reasoning))
	if m.Text != "" {
		parts = append(parts, Part{Kind: TextPart, Bytes: len(m.Text)})
	}
	return append(parts, slices.Repeat([]Part{{Kind: CallPart}}, len(m.Calls))...)
}

// layout returns the order of the parts: as they arrived, unless the message has been edited since.
func (m Message) layout() []Part {
	var reasoning, text, calls int
	for _, p := range m.Layout {
		switch {
		case p.Kind == ReasoningPart:
			reasoning++
		case p.Kind == CallPart:
			calls++
		case p.Kind == TextPart && p.Bytes >= 0 && p.Bytes <= len(m.Text):
			text += p.Bytes
		default:
			return m.plainLayout()
		}
	}
	if reasoning != len(m.Reasoning) || text != len(m.Text) || calls != len(m.Calls) {
		return m.plainLayout()
	}
	return m.Layout
}

// An element is a Part with what it stands for.
type element struct {
	Part
	reasoning Reasoning
	text      string
	call      Call
}

func (m Message) elements() (all []element) {
	for _, part := range m.layout() {
		e := element{Part: part}
		switch part.Kind {
		case ReasoningPart:
			e.reasoning, m.Reasoning = m.Reasoning[0], m.Reasoning[1:]
		case TextPart:
			e.text, m.Text = m.Text[:part.Bytes], m.Text[part.Bytes:]
		case CallPart:
			e.call, m.Calls = m.Calls[0], m.Calls[1:]
		}
		all = append(all, e)
	}
	return all
}

// Answer returns the text without the model's commentary on its way there, unless that is all of it.
func (m Message) Answer() string {
	var answer strings.Builder
	for _, e := range m.elements() {
		if e.Phase != "commentary" {
			answer.WriteString(e.text)
		}
	}
	return cmp.Or(answer.String(), m.Text)
}
