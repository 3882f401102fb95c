package terminal

import (
	"fmt"
	"slices"
	"strings"

	"rein/agent/builtin"
	"rein/internal/text"
)

// How much of a call is shown. The model gets the rest.
const (
	firstLines = 8
	lastLines  = 4
	diffLines  = 60
)

// Calling implements builtin.View.
func (s *Screen) Calling(verb, subject string) {
	defer s.change()()
	first, rest, _ := strings.Cut(strings.TrimSpace(subject), "\n")
	s.line(s.in(cyan, text.Safe(verb)) + " " + s.in(bold, safe(first)))
	s.block("", "  ", rest)
}

// Output implements builtin.View.
func (s *Screen) Output(chunk string) {
	defer s.change()()
	// Of a flood, only the end can show.
	if flood := len(chunk) - 4096; flood > 0 && s.lines >= firstLines {
		s.lines, s.partial, chunk = s.lines+strings.Count(chunk[:flood], "\n"), "", chunk[flood:]
	}
	for line := range strings.Lines(chunk) {
		line, ended := strings.CutSuffix(line, "\n")
		s.partial = text.Cut(s.partial+line, 2000)
		if ended {
			s.endLine()
		}
	}
	switch {
	case s.partial != "":
		s.status = "  │ " + s.partial
	case len(s.last) > 0:
		s.status = fmt.Sprintf("  │ (line %d) %s", s.lines, s.last[len(s.last)-1])
	}
}

func (s *Screen) endLine() {
	if s.lines++; s.lines <= firstLines {
		s.line(s.in(dim, s.fit("  │ "+s.partial)))
	} else {
		s.last = append(slices.Delete(s.last, 0, max(0, len(s.last)-lastLines+1)), s.partial)
	}
	s.partial = ""
}

// Result implements builtin.View.
func (s *Screen) Result(r builtin.Result) {
	defer s.change()()
	if s.partial != "" {
		s.endLine()
	}
	if hidden := s.lines - firstLines - len(s.last); hidden > 0 {
		s.line(s.in(dim, "  │ … "+text.Count(hidden, "more line")))
	}
	for _, line := range s.last {
		s.line(s.in(dim, s.fit("  │ "+line)))
	}
	s.lines, s.last = 0, nil
	s.settle()
	s.diff(r.Diff)
	if r.Failed {
		s.block(red, "  ", r.Note)
	} else {
		s.block(dim, "  ", r.Note)
	}
}

func (s *Screen) diff(unified string) {
	_, hunks, found := strings.Cut(unified, "\n@@")
	if !found {
		return
	}
	lines := strings.Split(strings.TrimSuffix("@@"+hunks, "\n"), "\n")
	for _, line := range lines[:min(len(lines), diffLines)] {
		c := map[string]colour{"+": green, "-": red, "@": dim, `\`: dim}[line[:min(len(line), 1)]]
		s.line(s.in(c, s.fit("  "+strings.TrimSuffix(line, "\r"))))
	}
	if len(lines) > diffLines {
		s.line(s.in(dim, "  … "+text.Count(len(lines)-diffLines, "more line")))
	}
}
