// Package text keeps other people's words inert where rein prints them.
package text

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Safe makes s one line of plain text: control characters, direction overrides
// and invalid bytes appear as escapes.
func Safe(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1, isControl(r):
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

// SafeJSON escapes the control characters and direction overrides that JSON allows
// in a string. The value stays the same.
func SafeJSON(data []byte) []byte {
	safe := make([]byte, 0, len(data))
	for {
		i := bytes.IndexFunc(data, func(r rune) bool { return r > '~' && isControl(r) })
		if i < 0 {
			return append(safe, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		safe, data = fmt.Appendf(append(safe, data[:i]...), `\u%04x`, r), data[i+size:]
	}
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Cut shortens s to about n bytes, at the end of a character.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}

// CutMiddle is Cut for a text whose end matters as much as its start.
func CutMiddle(s string, n int) string {
	if len(s) <= n {
		return s
	}
	end := len(s) - n/2
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end++
	}
	return Cut(s, n/2) + " " + s[end:]
}

// OneLine is Cut for a text that may have several lines.
func OneLine(s string, n int) string { return Cut(strings.Join(strings.Fields(s), " "), n) }

// WithoutBOM drops a byte order mark.
func WithoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Decode reads text as its byte order mark says, and ends every line in LF.
func Decode(data []byte) string {
	data, _, _ = transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
}

// Shell quotes s as one word of a POSIX shell, if it needs quoting.
func Shell(s string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./@:+,", r)
	}
	if s != "" && strings.TrimFunc(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// ShellLine is Shell for a word that may have several lines, in a command that is printed on one.
func ShellLine(s string) string {
	lines := strings.Split(s, "\n")
	if len(lines) == 1 {
		return Shell(s)
	}
	for i, line := range lines {
		lines[i] = Shell(line)
	}
	return `"$(printf '%s\n' ` + strings.Join(lines, " ") + `)"`
}

// List writes strings as a TOML array.
func List[S ~string](items []S) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strings.ReplaceAll(strconv.Quote(string(item)), `\x`, `\u00`)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Count writes "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some lists the first few items and counts the rest.
func Some(items []string, n int) string {
	if len(items) <= n {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:n], ", "), len(items)-n)
}

// Either writes a choice, as in "a, b or c".
func Either(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " or " + items[len(items)-1]
}
