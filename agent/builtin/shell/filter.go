package shell

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"rein/internal/redact"
)

// maxLine is how much of a line is held in case a carriage return overwrites it.
const maxLine = 64 << 10

type escapeState int

const (
	inText    escapeState = iota
	inEscape              // after ESC
	inControl             // after ESC [
	inString              // after ESC ] and its kin, up to BEL or ESC
)

// A filter turns what a program writes for a terminal into plain UTF-8 with no secrets.
type filter struct {
	secrets  *redact.Stream
	emit     func([]byte)
	state    escapeState
	text     []byte // whole lines, then the line being written
	line     int    // where that line starts
	returned bool   // the next character overwrites that line
}

func newFilter(secrets []string, emit func([]byte)) *filter {
	return &filter{secrets: redact.NewStream(secrets), emit: emit}
}

func (f *filter) Write(p []byte) (int, error) {
	for _, c := range p {
		switch {
		case c == '\n':
			f.text = append(f.text, c)
			f.state, f.line, f.returned = inText, len(f.text), false
		case c == 0x1b:
			f.state = inEscape
		case f.state != inText:
			f.state = f.state.after(c)
		case c == '\r':
			f.returned = true
		case c >= ' ' && c != 0x7f || c == '\t':
			if f.returned {
				f.text, f.returned = f.text[:f.line], false
			}
			f.text = append(f.text, c)
		}
	}
	end := f.line
	if len(f.text)-f.line > maxLine {
		end = len(f.text) - 1
		for end > len(f.text)-utf8.UTFMax && !utf8.RuneStart(f.text[end]) {
			end--
		}
	}
	f.show(f.secrets.Next(printable(f.text[:end])))
	f.text, f.line = append(f.text[:0], f.text[end:]...), 0
	return len(p), nil
}

func (f *filter) flush() { f.show(f.secrets.Last(printable(f.text))) }

func (f *filter) show(text []byte) {
	if len(text) > 0 {
		f.emit(text)
	}
}

func (s escapeState) after(c byte) escapeState {
	switch {
	case s == inEscape && c == '[':
		return inControl
	case s == inEscape && (c == ']' || c == 'P' || c == '_' || c == '^' || c == 'X'):
		return inString
	case s == inEscape && c < '0', s == inControl && c < '@', s == inString && c != '\a':
		return s
	}
	return inText
}

// printable drops the controls beyond ASCII, and marks bytes that are not UTF-8.
func printable(text []byte) []byte {
	const leadOfControls = 0xc2
	if utf8.Valid(text) && bytes.IndexByte(text, leadOfControls) < 0 {
		return text
	}
	return bytes.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text)
}
