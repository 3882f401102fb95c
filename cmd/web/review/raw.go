package review

import (
	"strings"
	"unicode/utf8"
)

// raw is a path or a file's text, which may hold bytes that are not UTF-8. JSON would make them all look alike,
// so each travels as the character at byteBase plus its value, which the page shows as an escape.
type raw string

// byteBase starts the last 256 code points, which are for private use.
const byteBase = 0x10FF00

func (r raw) String() string {
	s := string(r)
	if utf8.ValidString(s) && !strings.Contains(s, "\xf4\x8f") {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		if (c == utf8.RuneError && size == 1) || c >= byteBase {
			c, size = byteBase+rune(s[0]), 1
		}
		out.WriteRune(c)
		s = s[size:]
	}
	return out.String()
}

func (r raw) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r *raw) UnmarshalText(text []byte) error {
	var out []byte
	for _, c := range string(text) {
		if c >= byteBase {
			out = append(out, byte(c-byteBase))
		} else {
			out = utf8.AppendRune(out, c)
		}
	}
	*r = raw(out)
	return nil
}
