package document

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The limits bound the stack and memory, as a value can take a hundred times its text.
const (
	maxDepth  = 64
	maxValues = 1_000_000
)

// A reader parses JSON5's values, and keeps the place of each. It stops at its first error.
type reader struct {
	document    *Document
	text        string
	format      string // what a faulty text is not
	lineComment string
	at          int
	values      int
	err         error
}

func newReader(text, format, lineComment string) *reader {
	return &reader{document: &Document{Text: text}, text: text, format: format, lineComment: lineComment}
}

func (r *reader) root() *Value {
	r.document.root = r.value(0)
	return r.document.root
}

func (r *reader) fail(problem string) { r.stop("not " + r.format + ": " + problem) }

func (r *reader) stop(problem string) {
	if r.err == nil {
		r.err = &SyntaxError{r.document.lineAt(r.at), problem}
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

func (r *reader) value(depth int) *Value {
	r.more()
	r.values++
	v := &Value{Document: r.document, start: r.at, open: r.at}
	switch {
	case depth > maxDepth:
		r.stop("the settings are nested more than 64 deep")
	case r.values > maxValues:
		r.stop("it has more than the limit of 1,000,000 values")
	case r.take("{"):
		v.Kind = Object
		r.members(v, ":", "}", depth)
	case r.take("["):
		v.Kind = List
		r.items("]", func() { v.Adopt("", r.value(depth+1)) })
	case r.atQuote():
		v.Kind, v.Text = String, r.quoted()
	default:
		v.Text = r.word()
		if !isLiteral(v.Text) {
			r.fail("text needs quotes")
		}
	}
	v.end = r.at
	return v
}

func isLiteral(word string) bool {
	unsigned := strings.TrimLeft(word, "+-.")
	isNumber := unsigned != "" && unicode.IsDigit(rune(unsigned[0]))
	return isNumber || slices.Contains([]string{"true", "false", "null", "Infinity", "NaN"}, unsigned)
}

func (r *reader) members(object *Value, separator, closer string, depth int) {
	r.items(closer, func() {
		readName := r.word
		if r.atQuote() {
			readName = r.quoted
		}
		start := r.at
		name := readName()
		r.need(separator)
		member := r.value(depth + 1)
		member.start = start
		object.Adopt(name, member)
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
