package shell

import (
	"bytes"
	"unicode"
	"unicode/utf8"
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
	redactor
	state    escapeState
	text     []byte // whole lines, then the line being written
	line     int    // where that line starts
	returned bool   // the next character overwrites that line
}

func newFilter(secrets []string, emit func([]byte)) *filter {
	f := &filter{redactor: redactor{emit: emit}}
	for _, secret := range secrets {
		if secret != "" {
			f.secrets = append(f.secrets, []byte(secret))
		}
	}
	return f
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
	f.redact(printable(f.text[:end]), false)
	f.text, f.line = append(f.text[:0], f.text[end:]...), 0
	return len(p), nil
}

func (f *filter) flush() { f.redact(printable(f.text), true) }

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

// A redactor replaces secrets in a stream.
type redactor struct {
	secrets [][]byte
	held    []byte // may be the start of a secret
	emit    func([]byte)
}

func (r *redactor) redact(text []byte, last bool) {
	r.held = append(r.held, text...)
	var out []byte
	rest, copied := r.held, 0
	i := 0
	for len(r.secrets) > 0 && i < len(rest) {
		length, undecided := r.match(rest[i:])
		if undecided && !last {
			break
		}
		if length == 0 {
			i++
			continue
		}
		out = append(append(out, rest[copied:i]...), "[redacted]"...)
		i += length
		copied = i
	}
	if len(r.secrets) == 0 {
		i = len(rest)
	}
	if out = append(out, rest[copied:i]...); len(out) > 0 {
		r.emit(out)
	}
	r.held = append(r.held[:0], rest[i:]...)
}

// match returns the length of the longest secret that starts text, and whether more text could make a longer one.
func (r *redactor) match(text []byte) (length int, undecided bool) {
	for _, secret := range r.secrets {
		switch {
		case secret[0] != text[0]:
		case bytes.HasPrefix(text, secret):
			length = max(length, len(secret))
		case bytes.HasPrefix(secret, text):
			undecided = true
		}
	}
	return length, undecided
}
