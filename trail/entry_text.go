package trail

import (
	"strings"
	"unicode/utf8"

	"rein/gate"
)

// SplitEntry returns the title and body of what a person typed. The first line is the title.
func SplitEntry(words string) (title, body string, err error) {
	if len(words) > MaxText {
		return "", "", gate.UsageError("the entry is larger than the limit of 1 MiB")
	}
	if !utf8.ValidString(words) || strings.Contains(words, "\x00") {
		return "", "", gate.UsageError("the entry is not UTF-8 text")
	}
	if words = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(words)); words == "" {
		return "", "", gate.UsageError(`this needs some text: rein trail add "WHAT HAPPENED"`)
	}
	title, body, _ = strings.Cut(words, "\n")
	return strings.TrimSpace(strings.TrimPrefix(title, "# ")), strings.Trim(body, "\n"), nil
}
