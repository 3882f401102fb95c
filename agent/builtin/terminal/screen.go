// Package terminal is how a person sees and drives the built-in agent.
package terminal

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"rein/agent/builtin"
	"rein/agent/builtin/llm"
	"rein/internal/text"
)

// How much of a call is shown. The model gets the rest.
const (
	firstLines = 8
	lastLines  = 4
	diffLines  = 60
)

// A colour is the parameters of an SGR sequence.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// A Screen is an agent.View on one stream. Nothing that passes through it can
// control the terminal.
type Screen struct {
	out   *os.File
	input *os.File
	// prose is where the model's text streams to; nil leaves it out.
	prose io.Writer
	live  bool // a status line can be drawn and taken back
	paint bool
	usual *unix.Termios // while the keyboard is held
	early string        // typed before a question showed

	mu      sync.Mutex
	status  bool   // a status line is showing
	open    bool   // the prose has stopped within a line
	fresh   bool   // this reply has shown no prose yet
	thought int    // bytes of reasoning in this reply
	partial string // the unfinished line of a command's output
	lines   int    // of that output
	last    []string
}

// NewScreen returns a screen that writes to out, streams the model's text to prose,
// and reads answers from input.
func NewScreen(input, out *os.File, prose io.Writer) *Screen {
	live := term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	return &Screen{out: out, input: input, prose: prose, live: live, paint: live && os.Getenv("NO_COLOR") == ""}
}

func (s *Screen) in(c colour, words string) string {
	if !s.paint || c == "" || words == "" {
		return words
	}
	return "\x1b[" + string(c) + "m" + words + "\x1b[0m"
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

// fit cuts a line to the terminal's width.
func (s *Screen) fit(line string) string {
	width, _, err := term.GetSize(int(s.out.Fd()))
	if err != nil || width < 10 {
		width = 160
	}
	line = safe(strings.ReplaceAll(text.Cut(line, 8*width), "\t", "    "))
	for used, rest, state := 0, line, -1; rest != ""; {
		var cells int
		end := len(line) - len(rest)
		_, rest, cells, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += cells; used > width-2 {
			return line[:end] + "…"
		}
	}
	return line
}

func (s *Screen) clearStatus() {
	if s.status {
		s.status = false
		_, _ = io.WriteString(s.out, "\r\x1b[K")
	}
}

// settle leaves the cursor at the start of an empty line.
func (s *Screen) settle() {
	if s.clearStatus(); s.open {
		s.open = false
		_, _ = io.WriteString(s.prose, "\n")
	}
}

func (s *Screen) line(painted string) {
	s.settle()
	_, _ = io.WriteString(s.out, painted+"\n")
}

func (s *Screen) showStatus(words string) {
	if s.live && !s.open {
		s.status = true
		_, _ = io.WriteString(s.out, "\r"+s.in(dim, s.fit(words))+"\x1b[K")
	}
}

func (s *Screen) block(c colour, indent, words string) {
	for line := range strings.Lines(safe(strings.TrimRight(words, "\n"))) {
		s.line(s.in(c, indent+strings.TrimSuffix(line, "\n")))
	}
}

// Waiting implements agent.View.
func (s *Screen) Waiting(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settle()
	s.fresh, s.thought = true, 0
	s.showStatus(what + "…")
}

// Progress implements agent.View.
func (s *Screen) Progress(p llm.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fresh {
		p.Text = strings.TrimLeft(p.Text, "\r\n")
	}
	switch {
	case p.Retry != "":
		s.block(yellow, "", "rein: "+p.Retry)
		s.fresh, s.thought = true, 0
	case p.Thinking != "":
		s.thought += utf8.RuneCountInString(p.Thinking)
		s.showStatus("thinking… " + Amount(int64(s.thought)) + " characters")
	case p.Text != "" && s.prose != nil:
		s.clearStatus()
		s.fresh, s.open = false, !strings.HasSuffix(p.Text, "\n")
		_, _ = io.WriteString(s.prose, safe(strings.ReplaceAll(p.Text, "\r", "")))
	}
}

// Calling implements agent.View.
func (s *Screen) Calling(verb, subject string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.partial, s.lines, s.last = "", 0, nil
	first, rest, _ := strings.Cut(strings.TrimSpace(subject), "\n")
	s.line(s.in(cyan, text.Safe(verb)) + " " + s.in(bold, safe(first)))
	s.block("", "  ", rest)
}

// Output implements agent.View.
func (s *Screen) Output(chunk string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Of a flood, only the end can show.
	if flood := len(chunk) - 4096; flood > 0 && s.lines >= firstLines {
		s.lines, s.partial, chunk = s.lines+strings.Count(chunk[:flood], "\n"), "", chunk[flood:]
	}
	for line := range strings.Lines(chunk) {
		line, ended := strings.CutSuffix(line, "\n")
		if s.partial = text.Cut(s.partial+line, 2000); ended {
			s.endLine()
		}
	}
	switch {
	case s.partial != "":
		s.showStatus("  │ " + s.partial)
	case len(s.last) > 0:
		s.showStatus(fmt.Sprintf("  │ (line %d) %s", s.lines, s.last[len(s.last)-1]))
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

// Result implements agent.View.
func (s *Screen) Result(r builtin.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.partial != "" {
		s.endLine()
	}
	if hidden := s.lines - firstLines - len(s.last); hidden > 0 {
		s.line(s.in(dim, "  │ … "+text.Count(hidden, "more line")))
	}
	for _, line := range s.last {
		s.line(s.in(dim, s.fit("  │ "+line)))
	}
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

// Notice implements agent.View.
func (s *Screen) Notice(words string) { s.print(yellow, words) }

// Aside prints what is not part of the conversation, such as the tokens used.
func (s *Screen) Aside(words string) { s.print(dim, words) }

// Plain prints lines as they are.
func (s *Screen) Plain(words string) { s.print("", words) }

// print with no words ends whatever line is open.
func (s *Screen) print(c colour, words string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settle()
	s.block(c, "", words)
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
