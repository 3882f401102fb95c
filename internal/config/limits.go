package config

import (
	"fmt"
	"strings"
)

// CheckTOML refuses what would cost the TOML parser too much time or memory.
func CheckTOML(file, text string) *Error {
	if len(text) > MaxSize {
		return &Error{file, 0, tooLarge}
	}
	if line := tooDeep(text); line > 0 {
		return &Error{file, line, fmt.Sprintf("the settings are nested more than %d deep", maxNesting)}
	}
	return nil
}

// CheckYAML is the same for the YAML parser, which compares each key of a table with every other.
func CheckYAML(file, text string) *Error {
	if len(text) > 256<<10 {
		return &Error{file, 0, "the file is larger than the limit of 256 KiB"}
	}
	return nil
}

const tooLarge = "the file is larger than the limit of 1 MiB"

const maxNesting = 32

// tooDeep bounds the parser's work, which grows with the square of a key's
// depth. It returns the line on which brackets or a key's dots pass the limit.
func tooDeep(text string) int {
	var open []int // the depth outside each open bracket
	depth, floor := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'', '#':
			i += literalLength(text[i:]) - 1
		case '.':
			depth++
		case '[', '{':
			open, depth = append(open, floor), depth+1
			floor = depth
		case ']', '}':
			if last := len(open) - 1; last >= 0 {
				open, floor = open[:last], open[last]
			}
		case ',', '\n':
			depth = floor
		}
		if depth > maxNesting {
			return strings.Count(text[:i], "\n") + 1
		}
	}
	return 0
}

// literalLength measures the string or comment that text starts with.
func literalLength(text string) int {
	if text[0] == '#' {
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	}
	quote := text[:1]
	if long := strings.Repeat(quote, 3); strings.HasPrefix(text, long) {
		quote = long
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && text[0] == '"':
			i++
		case strings.HasPrefix(text[i:], quote):
			return len(text) - len(strings.TrimLeft(text[i:], quote))
		}
	}
	return len(text)
}
