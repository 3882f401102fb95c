package tasks

import (
	"regexp"
	"strings"
)

// maxExpansion bounds what variables may add to a text in one pass. It is far above real use.
const maxExpansion = 64 << 10

// unknown stands in a command for a value that the file does not settle.
const unknown = "${unknown}"

// expand replaces the variables that it knows, written between opener and closer.
func expand(text, opener, closer string, vars map[string]string) string {
	for range 4 {
		var out strings.Builder
		rest, grown := text, 0
		for grown < maxExpansion {
			before, after, _ := strings.Cut(rest, closer)
			if len(before) == len(rest) {
				break
			}
			i := strings.LastIndex(before, opener)
			name := strings.Trim(before[min(len(before), i+len(opener)):], " .")
			if value, known := vars[name]; known && i >= 0 {
				out.WriteString(before[:i] + value)
				grown += len(value)
			} else {
				out.WriteString(before + closer)
			}
			rest = after
		}
		out.WriteString(rest)
		if out.String() == text {
			break
		}
		text = out.String()
	}
	return text
}

// hideTemplates makes each {{expression}} a shell variable of unknown value.
func hideTemplates(text string) string {
	return regexp.MustCompile(`\{\{.*?\}\}`).ReplaceAllLiteralString(text, unknown)
}
