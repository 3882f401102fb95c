package text

import (
	"bytes"
	"io"
	"unicode/utf8"
)

// SafeLines passes on whole lines with their control characters as escapes. Tabs,
// form feeds, CRLF and bytes of other encodings stay.
type SafeLines struct {
	To      io.Writer
	Escaped bool // whether any was found
	partial []byte
}

func (s *SafeLines) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end == 0 {
		s.partial = append(s.partial, p...)
		return len(p), nil
	}
	s.partial = append(s.partial, p[:end]...)
	lines := s.partial
	safe := make([]byte, 0, len(lines))
	for {
		i := bytes.IndexFunc(lines, func(r rune) bool { return (r < ' ' || r > '~') && r != '\n' && r != '\t' && r != '\f' && isControl(r) })
		if i < 0 {
			break
		}
		_, size := utf8.DecodeRune(lines[i:])
		shown := string(lines[i : i+size])
		if !bytes.HasPrefix(lines[i:], []byte("\r\n")) {
			shown, s.Escaped = Safe(shown), true
		}
		safe, lines = append(append(safe, lines[:i]...), shown...), lines[i+size:]
	}
	_, err := s.To.Write(append(safe, lines...))
	s.partial = append(s.partial[:0], p[end:]...)
	return len(p), err
}
