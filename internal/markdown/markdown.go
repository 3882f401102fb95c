// Package markdown reads the little of Markdown that checklists need, a line at a
// time, so that callers keep each line's place in the file.
package markdown

import (
	"slices"
	"strings"
)

// Blocks follows the code blocks and comments of a file.
type Blocks struct {
	fence     string // the marker of the open code block
	inComment bool
}

// InFence reports whether a code block is open.
func (b *Blocks) InFence() bool { return b.fence != "" }

// Open reports whether a code block or a comment is open.
func (b *Blocks) Open() bool { return b.InFence() || b.inComment }

// Skips reports whether the next line, trimmed, is in a code block or a comment.
func (b *Blocks) Skips(line string) bool {
	switch {
	case b.fence != "":
		if strings.HasPrefix(line, b.fence) && strings.Trim(line, b.fence[:1]) == "" {
			b.fence = ""
		}
	case b.inComment || strings.HasPrefix(line, "<!--"):
		b.inComment = !strings.Contains(line, "-->")
	case strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
		b.fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	default:
		return false
	}
	return true
}

// ListItem strips a bullet or a number.
func ListItem(line string) (string, bool) {
	if strings.HasPrefix(line, "-[") {
		return line[1:], true
	}
	end := strings.IndexAny(line, " \t\u00a0")
	if end < 0 {
		end = len(line)
	}
	marker := line[:end]
	number := strings.TrimLeft(marker, "0123456789")
	if slices.Contains([]string{"-", "*", "+", "–", "—", "•"}, marker) || number != marker && (number == "." || number == ")") {
		return strings.TrimSpace(line[end:]), true
	}
	return line, false
}

// CutBox splits an item that starts with a checkbox. The marks for work in progress
// make an open box, so that no item is lost.
func CutBox(item string) (ticked bool, rest string, ok bool) {
	if len(item) < 3 || item[0] != '[' || item[2] != ']' || !strings.ContainsRune(" xX-~/", rune(item[1])) || strings.HasPrefix(item[3:], "(") {
		return false, item, false
	}
	return item[1] == 'x' || item[1] == 'X', strings.TrimSpace(item[3:]), true
}

// BoxFault says what is wrong with an item that was meant to start with a checkbox, or "".
func BoxFault(item string) string {
	inside, rest, closed := strings.Cut(strings.TrimPrefix(item, "["), "]")
	switch _, _, isBox := CutBox(item); {
	case isBox || !closed || !strings.HasPrefix(item, "[") || strings.HasPrefix(rest, "(") || strings.Trim(inside, " \t\u00a0xX") != "":
		return ""
	case inside == "\u00a0":
		return "this checkbox holds a no-break space; type an ordinary one"
	default:
		return `a checkbox needs a space or an x in it, and no more, as in "- [ ] …"`
	}
}

// Heading returns the text and level of a trimmed line, or level 0 if it is no heading.
func Heading(line string) (text string, level int) {
	text = strings.TrimLeft(line, "#")
	if text == line || text != "" && text == strings.TrimLeft(text, " \t\u00a0") {
		return line, 0
	}
	return strings.TrimSpace(text), len(line) - len(text)
}

// CutSpan splits text that starts with a code span.
func CutSpan(s string) (code, rest string, ok bool) {
	ticks := s[:len(s)-len(strings.TrimLeft(s, "`"))]
	code, rest, closed := strings.Cut(s[len(ticks):], ticks)
	return strings.TrimSpace(code), rest, ticks != "" && closed
}

// Unquote takes the code out of a code span, and drops any remark after it.
func Unquote(s string) string {
	s = strings.TrimSpace(s)
	if code, _, ok := CutSpan(s); ok {
		return code
	}
	return s
}

// CodeSpan quotes code.
func CodeSpan(code string) string {
	ticks := "`"
	for strings.Contains(code, ticks) {
		ticks += "`"
	}
	if ticks != "`" {
		code = " " + code + " "
	}
	return ticks + code + ticks
}

// Unfenced takes off a code fence that holds the whole text, and the space around the text.
func Unfenced(text string) string {
	text = strings.TrimSpace(text)
	opening, rest, _ := strings.Cut(text, "\n")
	if inside, closed := strings.CutSuffix(rest, "```"); closed && strings.HasPrefix(opening, "```") {
		return inside
	}
	return text
}
