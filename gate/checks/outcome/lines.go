package outcome

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// keptEnd is how much is kept of each end of a long line.
	keptEnd = 2 << 10
	// piece is how much output one remembered line can hold in memory.
	piece = 8 << 10
)

// A splitter cuts a stream into lines, at LF or CR.
type splitter struct {
	partial []byte
}

func (s *splitter) write(p []byte, emit func(string)) {
	for chunk := range slices.Chunk(p, piece) {
		if bytes.IndexByte(chunk, '\r') >= 0 {
			chunk = bytes.ReplaceAll(chunk, []byte("\r"), []byte("\n"))
		}
		first, last := bytes.IndexByte(chunk, '\n'), bytes.LastIndexByte(chunk, '\n')
		if first >= 0 {
			s.hold(chunk[:first])
			s.flush(emit)
			for text := range strings.SplitSeq(string(chunk[first:last]), "\n") {
				clean(text, emit)
			}
		}
		s.hold(chunk[last+1:])
	}
}

func (s *splitter) hold(p []byte) {
	if s.partial = append(s.partial, p...); len(s.partial) > 2*keptEnd {
		s.partial = slices.Delete(s.partial, keptEnd, len(s.partial)-keptEnd)
	}
}

func (s *splitter) flush(emit func(string)) {
	clean(string(s.partial), emit)
	s.partial = s.partial[:0]
}

func clean(text string, emit func(string)) {
	if len(text) > 2*keptEnd {
		text = text[:keptEnd] + text[len(text)-keptEnd:]
	}
	if strings.IndexByte(text, '\x1b') >= 0 {
		text = uncolour(text)
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if text != "" {
		emit(text)
	}
}

// uncolour removes control sequences, and the ESC ( B that some send with a reset.
func uncolour(text string) string {
	var plain strings.Builder
	plain.Grow(len(text))
	for text != "" {
		before, rest, _ := strings.Cut(text, "\x1b")
		plain.WriteString(before)
		if text = rest; rest != "" && (rest[0] == '[' || rest[0] == '(') {
			end := 1
			for end < len(rest)-1 && rest[end] < '@' {
				end++
			}
			text = rest[min(end+1, len(rest)):]
		}
	}
	return plain.String()
}

func unindent(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	return text
}

// number reads the digits that text starts with.
func number(text string) (n int, rest string, ok bool) {
	const longest = 9
	i := 0
	for ; i < len(text) && i < longest && '0' <= text[i] && text[i] <= '9'; i++ {
		n = n*10 + int(text[i]-'0')
	}
	return n, text[i:], i > 0
}

// between returns what stands after the first start and before the next end.
func between(text, start, end string) (string, bool) {
	_, text, started := strings.Cut(text, start)
	text, _, ended := strings.Cut(text, end)
	return text, started && ended
}

// prefixes are ways that a line may start.
type prefixes []string

func (p prefixes) start(text string) bool {
	for _, prefix := range p {
		if text != "" && text[0] == prefix[0] && strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
