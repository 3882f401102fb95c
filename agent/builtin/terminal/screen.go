// Package terminal is how a person sees and drives the built-in agent.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"rein/agent/builtin/llm"
	"rein/agent/builtin/terminal/prose"
	"rein/internal/text"
)

// A colour is the parameters of an SGR sequence.
type colour string

const (
	bold       colour = "1"
	dim        colour = "2"
	italic     colour = "3"
	underlined colour = "4"
	struck     colour = "9"
	red        colour = "31"
	green      colour = "32"
	yellow     colour = "33"
	cyan       colour = "36"
)

// A Stream may be a terminal.
type Stream interface {
	io.Writer
	Fd() uintptr
}

// CanDraw reports whether a stream is a terminal that can move its cursor.
func CanDraw(s Stream) bool {
	return s != nil && term.IsTerminal(int(s.Fd())) && os.Getenv("TERM") != "dumb"
}

// A Screen is a builtin.View. Nothing that passes through it can control the terminal.
type Screen struct {
	out   Stream
	input *os.File
	// answers is where the model's text streams to; nil leaves it out.
	answers Stream
	live    bool // out is a terminal
	renders bool // answers is one, and gets Markdown laid out
	colours bool

	mu      sync.Mutex
	footer  footer
	status  string
	reply   prose.Reply
	open    bool   // text that is not laid out has stopped within a line
	fresh   bool   // this reply has shown no text yet
	thought int    // characters of reasoning in this reply
	partial string // the unfinished line of a command's output
	lines   int    // of that output
	last    []string
	held    bool // the keyboard
	lastKey time.Time
	typing  typing
	history *History
}

// NewScreen returns a screen that writes to out, streams the model's text to answers, and reads keys from input.
func NewScreen(input *os.File, out, answers Stream) *Screen {
	s := &Screen{out: out, input: input, answers: answers, live: CanDraw(out), renders: CanDraw(answers)}
	s.colours = os.Getenv("NO_COLOR") == ""
	if s.renders {
		s.footer.terminal = answers
	} else if s.live {
		s.footer.terminal = out
	}
	return s
}

// change locks the screen, and returns what shows the change and unlocks it.
func (s *Screen) change() (show func()) {
	s.mu.Lock()
	return func() {
		s.draw()
		s.mu.Unlock()
	}
}

func (s *Screen) paint(c colour, words string) string {
	if !s.colours || c == "" || words == "" {
		return words
	}
	return "\x1b[" + string(c) + "m" + words + "\x1b[0m"
}

// in is paint for what goes to out.
func (s *Screen) in(c colour, words string) string {
	if !s.live {
		return words
	}
	return s.paint(c, words)
}

var styles = []struct {
	style  prose.Style
	colour colour
}{
	{prose.Bold, bold}, {prose.Italic, italic}, {prose.Struck, struck},
	{prose.Underlined, underlined}, {prose.Code, cyan}, {prose.Faint, dim},
}

func (s *Screen) paintRow(row prose.Row) string {
	var b strings.Builder
	for _, span := range row {
		var all []string
		for _, one := range styles {
			if span.Style&one.style != 0 {
				all = append(all, string(one.colour))
			}
		}
		b.WriteString(s.paint(colour(strings.Join(all, ";")), span.Text))
	}
	return b.String()
}

// safe is text.Safe, but for line ends and tabs.
func safe(s string) string {
	var b strings.Builder
	for s = strings.ReplaceAll(s, "\r\n", "\n"); ; {
		at := strings.IndexAny(s, "\n\t")
		if at < 0 {
			return b.String() + text.Safe(s)
		}
		b.WriteString(text.Safe(s[:at]) + s[at:at+1])
		s = s[at+1:]
	}
}

// fit cuts a text to one row of the terminal.
func (s *Screen) fit(line string) string {
	width, _ := s.footer.size()
	line = text.Safe(strings.ReplaceAll(text.Cut(line, 8*width), "\t", "    "))
	if rows := (prose.Row{{Text: line}}).Fold(width - 2); len(rows) > 1 {
		return rows[0].String() + "…"
	}
	return line
}

// settle ends the model's text, and drops the status.
func (s *Screen) settle() {
	s.status = ""
	s.keep(s.reply.End())
	if s.open {
		s.open = false
		_, _ = io.WriteString(s.answers, "\n")
	}
}

func (s *Screen) keep(rows []prose.Row) {
	for _, row := range rows {
		s.footer.above.WriteString(s.paintRow(row) + "\n")
	}
}

func (s *Screen) line(painted string) {
	s.settle()
	if s.live {
		s.footer.above.WriteString(painted + "\n")
		return
	}
	s.footer.draw(nil, position{})
	_, _ = io.WriteString(s.out, painted+"\n")
}

func (s *Screen) block(c colour, indent, words string) {
	for line := range strings.Lines(safe(strings.TrimRight(words, "\n"))) {
		s.line(s.in(c, indent+strings.TrimSuffix(line, "\n")))
	}
}

func (s *Screen) startReply() {
	s.settle()
	s.reply, s.fresh, s.thought = prose.Reply{KeepsMarks: !s.colours}, true, 0
}

// Waiting implements builtin.View.
func (s *Screen) Waiting(what string) {
	defer s.change()()
	s.startReply()
	s.status = what + "…"
}

// Progress implements builtin.View.
func (s *Screen) Progress(p llm.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.drawSoon()
	if s.fresh {
		p.Text = strings.TrimLeft(p.Text, "\r\n")
	}
	switch {
	case p.Retry != "":
		s.block(yellow, "", "rein: "+p.Retry)
		s.startReply()
	case p.Thinking != "":
		s.thought += utf8.RuneCountInString(p.Thinking)
		s.status = "thinking… " + Amount(int64(s.thought)) + " characters"
	case p.Text == "" || s.answers == nil:
	case s.renders:
		s.status, s.fresh = "", false
		s.reply.Width, _ = s.footer.size()
		s.keep(s.reply.Add(p.Text))
	default:
		s.status, s.fresh, s.open = "", false, !strings.HasSuffix(p.Text, "\n")
		s.draw()
		_, _ = io.WriteString(s.answers, safe(strings.ReplaceAll(p.Text, "\r", "")))
	}
}

// Recall shows an earlier reply of the model's.
func (s *Screen) Recall(words string) {
	defer s.change()()
	if !s.renders {
		s.block("", "", words)
		return
	}
	s.startReply()
	s.reply.Width, _ = s.footer.size()
	s.keep(s.reply.Add(words))
	s.settle()
}

// Notice implements builtin.View.
func (s *Screen) Notice(words string) { s.print(yellow, words) }

// Aside prints what is not part of the conversation, such as the tokens used.
func (s *Screen) Aside(words string) { s.print(dim, words) }

// Plain prints lines as they are, the empty ones too. With no words, it ends whatever line is open.
func (s *Screen) Plain(words string) {
	defer s.change()()
	s.settle()
	for line := range strings.Lines(safe(words)) {
		s.line(strings.TrimSuffix(line, "\n"))
	}
}

func (s *Screen) print(c colour, words string) {
	defer s.change()()
	s.settle()
	s.block(c, "", words)
}

// Clear scrolls all that shows out of sight.
func (s *Screen) Clear() {
	defer s.change()()
	if s.renders {
		_, height := s.footer.size()
		s.footer.above.WriteString(strings.Repeat("\n", height) + "\x1b[H")
	}
}

// Amount writes a count in three digits or so.
func Amount(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	default:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
}
