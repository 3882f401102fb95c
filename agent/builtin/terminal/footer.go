package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"rein/agent/builtin/terminal/prose"
	"rein/internal/text"
)

const (
	frameTime = 25 * time.Millisecond
	// The most rows for what is being typed, and for the lines that wait.
	draftRows  = 6
	queuedRows = 4
)

// A footer is the last rows of the terminal, which are drawn again at each change: the model's unfinished line, the status,
// and what the person types. Each must fit the terminal's width.
type footer struct {
	terminal Stream       // nil where nothing can be drawn
	above    bytes.Buffer // whole lines that are to stay
	shown    bool
	cursor   position
	due      bool // a timer will draw
}

type position struct{ row, column int }

func (f *footer) size() (width, height int) {
	if f.terminal != nil {
		if width, height, err := term.GetSize(int(f.terminal.Fd())); err == nil && width >= 10 && height > 0 {
			return width, height
		}
	}
	return 160, 24
}

// draw makes one write, so that nothing flickers.
func (f *footer) draw(rows []string, cursor position) {
	var frame bytes.Buffer
	move := func(count int, direction rune) {
		if count > 0 {
			fmt.Fprintf(&frame, "\x1b[%d%c", count, direction)
		}
	}
	if f.shown {
		// From the top left corner, tmux would copy all that it erases into its history.
		move(f.cursor.row, 'A')
		frame.WriteString("\r \x1b[J\r\x1b[K")
	}
	_, _ = f.above.WriteTo(&frame)
	f.shown, f.cursor = len(rows) > 0, cursor
	if f.shown {
		frame.WriteString(strings.Join(rows, "\n") + "\r")
		move(len(rows)-1-cursor.row, 'A')
		move(cursor.column, 'C')
	}
	if frame.Len() > 0 {
		_, _ = frame.WriteTo(f.terminal)
	}
}

// drawSoon lets the many small pieces of a reply or a paste share one frame.
func (s *Screen) drawSoon() {
	if s.footer.due {
		return
	}
	s.footer.due = true
	time.AfterFunc(frameTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.footer.due {
			s.draw()
		}
	})
}

func (s *Screen) draw() {
	s.footer.due = false
	if s.footer.terminal == nil {
		return
	}
	width, height := s.footer.size()
	var rows []string
	var cursor position
	for _, row := range s.reply.Preview() {
		for _, part := range row.Fold(width) {
			rows, cursor.column = append(rows, s.paintRow(part)), uniseg.StringWidth(part.String())
		}
	}
	if s.status != "" && s.live && !s.open {
		rows, cursor.column = append(rows, s.paint(dim, s.fit(s.status))), uniseg.StringWidth(s.fit(s.status))
	}
	if s.held {
		rows = append(rows, s.queuedLines()...)
	}
	cursor.row = len(rows) - 1
	if typed, at := s.typedLines(width); len(typed) > 0 {
		cursor = position{len(rows) + at.row, at.column}
		rows = append(rows, typed...)
	} else if s.held && len(s.typing.queue) > 0 {
		rows, cursor = append(rows, ""), position{len(rows), 0}
	}
	// The cursor cannot go back to a row that has scrolled away.
	hidden := max(0, len(rows)-max(1, height-1))
	cursor.row = max(0, cursor.row-hidden)
	s.footer.draw(rows[hidden:], cursor)
}

func (s *Screen) queuedLines() (rows []string) {
	t := &s.typing
	first, corrections := max(0, len(t.queue)-queuedRows), t.corrections()
	if first > 0 {
		rows = append(rows, s.paint(dim, s.fit(text.Count(first, "earlier line")+"…")))
	}
	for i := first; i < len(t.queue); i++ {
		when := "after this turn: "
		if i < corrections {
			when = "at the next step: "
		}
		rows = append(rows, s.paint(dim, s.fit(when+strings.ReplaceAll(text.Cut(t.queue[i], 2000), "\n", " ↵ "))))
	}
	if t.question == waiting && !t.isEmpty() {
		rows = append(rows, s.paint(yellow, s.fit("To answer, first send your line (Enter) or clear it (Ctrl-U).")))
	}
	return rows
}

// typedLines returns the part of the draft around the cursor, and any choices for Tab.
func (s *Screen) typedLines(width int) (rows []string, cursor position) {
	t := &s.typing
	mark := prose.Span{Text: "» ", Style: prose.Bold}
	if t.question == asked {
		mark.Text = runIt
	} else if t.isEmpty() || !s.held {
		return nil, cursor
	}
	fold := func(words []byte) (folded []prose.Row) {
		lead := mark
		for line := range strings.SplitSeq(safe(string(bytes.ToValidUTF8(words, nil))), "\n") {
			folded = append(folded, prose.Row{lead, {Text: strings.ReplaceAll(line, "\t", "    ")}}.Fold(width-1)...)
			lead = prose.Span{Text: "  "}
		}
		return folded
	}
	most := 4 * draftRows * width
	before := t.before[max(0, len(t.before)-most):]
	upTo, all := fold(before), fold(slices.Concat(before, t.after[:min(len(t.after), most)]))
	first := max(0, len(upTo)-draftRows)
	for _, row := range all[first:min(len(all), first+draftRows)] {
		rows = append(rows, s.paintRow(row))
	}
	return append(rows, s.choices(string(before))...), position{len(upTo) - 1 - first, uniseg.StringWidth(upTo[len(upTo)-1].String())}
}

// choices lists what further presses of Tab would give.
func (s *Screen) choices(before string) (rows []string) {
	names, chosen := s.typing.completer.offered(before)
	for i, name := range names {
		if i == chosen {
			rows = append(rows, s.paint(cyan, s.fit("> "+name)))
		} else {
			rows = append(rows, s.paint(dim, s.fit("  "+name)))
		}
	}
	return rows
}
