package comments

import (
	"strings"

	"rein/internal/text"
)

// Heading says in one line which thread it is, where, and in what state.
func (t Thread) Heading() string {
	parts := []string{t.ID, t.Place()}
	switch {
	case t.Finding != nil && t.Finding.Blocks():
		parts = []string{"finding", t.Place(), "(blocking)"}
	case t.Finding != nil:
		parts[0] = "finding"
	case t.Resolved:
		parts = append(parts, "(resolved by "+t.ResolvedBy+")")
	case t.Outdated:
		parts = append(parts, "(outdated: the line is gone)")
	}
	return strings.Join(parts, "  ")
}

// Summary adds to the heading how the thread began, and who answered last.
func (t Thread) Summary() string {
	first := t.Messages[0]
	line := t.Heading() + "  " + first.Author() + ": " + text.OneLine(first.Text, 100)
	if len(t.Messages) > 1 {
		line += " (" + t.Last().Author() + " replied: " + text.OneLine(t.Last().Text, 60) + ")"
	}
	return line
}
