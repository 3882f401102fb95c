package scan

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"rein/agent/client"
)

// A reader parses JSON5 and keeps each value's place. The arguments in Codex's
// rules are the same literals, with another kind of comment.
type reader struct {
	*file
	format      string
	lineComment string
	at          int
	err         error
}

func parseJSON5(f *file) (*setting, error) {
	r := reader{file: f, format: "valid JSON5", lineComment: "//"}
	root := r.value(0)
	if root.shape != object || r.more() {
		r.fail("it must hold one object")
	}
	return root, r.err
}

// parseRules returns a file's calls, each named for its function, with its arguments as members.
func parseRules(f *file) (*setting, error) {
	r := reader{file: f, format: "a plain list of rules", lineComment: "#"}
	root := &setting{file: f, shape: list}
	for r.more() {
		call := &setting{file: f, shape: object, start: r.at}
		root.adopt(r.word(), call)
		r.need("(")
		r.members(call, "=", ")", 0)
	}
	return root, r.err
}

func (r *reader) fail(problem string) {
	if r.err == nil {
		r.err = client.ErrorAt(r.text, r.at, "not "+r.format+": "+problem)
	}
	r.at = len(r.text)
}

// more passes over spaces and comments, and reports whether anything follows.
func (r *reader) more() bool {
	for {
		rest := strings.TrimLeftFunc(r.text[r.at:], func(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' })
		r.at = len(r.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, r.lineComment):
			r.until(func(c rune) bool { return strings.ContainsRune("\n\r\u2028\u2029", c) })
		case strings.HasPrefix(rest, "/*"):
			if comment, _, closed := strings.Cut(rest[2:], "*/"); closed {
				r.at += len(comment) + len("/**/")
			} else {
				r.fail("a comment is not closed")
			}
		default:
			return rest != ""
		}
	}
}

func (r *reader) until(stop func(rune) bool) string {
	rest := r.text[r.at:]
	if i := strings.IndexFunc(rest, stop); i >= 0 {
		rest = rest[:i]
	}
	r.at += len(rest)
	return rest
}

func (r *reader) take(token string) bool {
	found := r.more() && strings.HasPrefix(r.text[r.at:], token)
	if found {
		r.at += len(token)
	}
	return found
}

func (r *reader) need(token string) {
	if !r.take(token) {
		r.fail("expected " + strconv.Quote(token))
	}
}

func (r *reader) word() string {
	word := r.until(func(c rune) bool {
		return !unicode.In(c, unicode.L, unicode.M, unicode.N) && !strings.ContainsRune("_$.+-", c)
	})
	if word == "" {
		r.fail("expected a name or a value")
	}
	return word
}

func (r *reader) atQuote() bool {
	return r.more() && (r.text[r.at] == '"' || r.text[r.at] == '\'')
}

func (r *reader) value(depth int) *setting {
	r.more()
	s := &setting{file: r.file, start: r.at}
	switch {
	case depth > maxDepth:
		r.fail(tooDeep)
	case r.take("{"):
		s.shape = object
		r.members(s, ":", "}", depth)
	case r.take("["):
		s.shape = list
		r.items("]", func() { s.adopt("", r.value(depth+1)) })
	case r.atQuote():
		s.shape, s.text = str, r.quoted()
	default:
		if s.text = r.word(); !isLiteral(s.text) {
			r.fail("text needs quotes")
		}
	}
	s.end = r.at
	return s
}

func isLiteral(word string) bool {
	number := strings.TrimLeft(word, "+-.")
	return oneOf("true false null Infinity NaN", number) || number != "" && unicode.IsDigit(rune(number[0]))
}

func (r *reader) members(s *setting, separator, closer string, depth int) {
	r.items(closer, func() {
		name := r.word
		if r.atQuote() {
			name = r.quoted
		}
		key := name()
		r.need(separator)
		s.adopt(key, r.value(depth+1))
	})
}

func (r *reader) items(closer string, item func()) {
	for r.err == nil && !r.take(closer) {
		if item(); !r.take(",") {
			r.need(closer)
			return
		}
	}
}

// quoted respells a string as JSON, whose decoder then reads its escapes.
func (r *reader) quoted() (text string) {
	quote, spelt := r.text[r.at], []byte{'"'}
	for r.at++; r.at < len(r.text) && r.text[r.at] != '\n'; r.at++ {
		c := r.text[r.at]
		if c == quote {
			if json.Unmarshal(append(spelt, '"'), &text) != nil {
				break
			}
			r.at++
			return text
		}
		if c == '\\' && r.at+1 < len(r.text) {
			r.at++
			c = r.text[r.at]
			if i := strings.IndexByte("bfnrtuxv0\n\r", c); i >= 0 {
				spelt = append(spelt, [...]string{`\b`, `\f`, `\n`, `\r`, `\t`, `\u`, `\u00`, `\u000b`, `\u0000`, "", ""}[i]...)
				if strings.HasPrefix(r.text[r.at:], "\r\n") {
					r.at++
				}
				continue
			}
		}
		if c == '"' || c == '\\' || c < ' ' {
			spelt = append(spelt, '\\', 'u', '0', '0', '0'+c>>4, "0123456789abcdef"[c&15])
		} else {
			spelt = append(spelt, c)
		}
	}
	r.fail("a string is not closed, or has a bad escape")
	return ""
}
