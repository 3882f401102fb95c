package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"rein/internal/text"
)

const (
	// marks are the characters that may start something other than text.
	marks = "\\`*_~[!"
	// escapable is fewer than Markdown's, so that a Windows path or a regular expression keeps its backslashes.
	escapable = "`*_~[]|#<>"
	// These limits keep the work linear.
	maxOpen     = 16
	maxLink     = 2000
	longestLine = 64 << 10
)

var (
	link = text.Pattern{Source: `^!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(((?:[^ ()]|\([^ ()]*\))+)(?: +"[^"]*")?\)`}
	// specialName is Python's, which is no emphasis.
	specialName = text.Pattern{Source: `^__[a-z]+(?:_[a-z]+)*__`}
)

// A styler finds the emphasis, code and links in one line.
type styler struct {
	line       string
	keepsMarks bool
	row        Row
	open       []int // the spans in row that are marks, and may yet be closed
}

func inline(line string, keepsMarks bool) Row {
	if len(line) > longestLine {
		return Row{{line, 0}}
	}
	s := styler{line: line, keepsMarks: keepsMarks}
	for at := 0; at < len(line); {
		at += s.next(at)
	}
	return s.row
}

// next takes what starts at an offset, and returns its size.
func (s *styler) next(at int) int {
	rest := s.line[at:]
	switch rest[0] {
	case '\\':
		if len(rest) > 1 && strings.Contains(escapable, rest[1:2]) {
			return 1 + s.plain(rest[1:2])
		}
	case '`':
		return s.code(rest)
	case '[', '!':
		if parts := link.Compiled().FindStringSubmatch(rest[:min(len(rest), maxLink)]); parts != nil {
			s.link(parts[1], parts[2])
			return len(parts[0])
		}
	case '*', '_', '~':
		if name := specialName.Compiled().FindString(rest); name != "" {
			return s.plain(name)
		}
		if !s.keepsMarks {
			return s.emphasis(at)
		}
	}
	if size := strings.IndexAny(rest[1:], marks); size >= 0 {
		rest = rest[:1+size]
	}
	return s.plain(rest)
}

func (s *styler) plain(words string) int {
	s.row = append(s.row, Span{words, 0})
	return len(words)
}

// run returns the first character of a text, as often as it is repeated.
func run(s string) string { return s[:len(s)-len(strings.TrimLeft(s, s[:1]))] }

func (s *styler) code(rest string) int {
	ticks := run(rest)
	for end := len(ticks); ; {
		next := strings.Index(rest[end:], ticks)
		if next < 0 {
			return s.plain(ticks)
		}
		closing := run(rest[end+next:])
		end += next + len(closing)
		if closing != ticks {
			continue
		}
		code := rest[len(ticks) : end-len(ticks)]
		if s.keepsMarks {
			code = rest[:end]
		} else if len(code) > 2 && code[0] == ' ' && code[len(code)-1] == ' ' {
			code = code[1 : len(code)-1]
		}
		s.row = append(s.row, Span{code, Code})
		return end
	}
}

// link always shows the address, so that a label cannot hide where it leads.
func (s *styler) link(label, address string) {
	words := inline(label, s.keepsMarks)
	if label == "" || words.String() == address {
		s.row = append(s.row, Span{address, Underlined})
		return
	}
	s.row = append(append(s.row, words.with(Underlined)...), Span{" (" + address + ")", Faint})
}

// emphasis is stricter than Markdown's: it starts only where a word does, so a*b*c and src/**/*.go keep their stars.
func (s *styler) emphasis(at int) int {
	found := run(s.line[at:])
	before, _ := utf8.DecodeLastRuneInString(" " + s.line[max(0, at-utf8.UTFMax):at])
	after := ' '
	if rest := s.line[at+len(found):]; rest != "" {
		after, _ = utf8.DecodeRuneInString(rest)
	}
	if len(found) > 3 || (found[0] == '~' && len(found) != 2) {
		return s.plain(found)
	}
	left := found
	endsWord := !inWord(after) || found == "**"
	inPattern := before == '/' && found == "*"
	if !unicode.IsSpace(before) && endsWord && !inPattern {
		left = s.close(found)
	}
	startsWord := strings.ContainsRune(" ([{\"'*_~", before) || (before >= utf8.RuneSelf && !inWord(before))
	if left == found && startsWord && !unicode.IsSpace(after) && len(s.open) < maxOpen {
		s.open = append(s.open, len(s.row))
	}
	s.plain(left)
	return len(found)
}

// inWord is false for Chinese and Japanese, which have no spaces between their words.
func inWord(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana)
}

// close styles all since the marks that match, and returns the marks that are left over.
func (s *styler) close(closing string) (left string) {
	for i, start := range slices.Backward(s.open) {
		opening := &s.row[start].Text
		matches := closing != "" && (*opening)[0] == closing[0]
		if !matches || len(*opening)+len(closing) == 3 {
			continue
		}
		size := min(len(*opening), len(closing))
		style := [...]Style{1: Italic, 2: Bold, 3: Bold | Italic}[size]
		if closing[0] == '~' {
			style = Struck
		}
		s.row[start+1:].with(style)
		*opening, closing = (*opening)[size:], closing[size:]
		s.open = s.open[:i+1]
		if *opening == "" {
			s.open = s.open[:i]
		}
	}
	return closing
}
