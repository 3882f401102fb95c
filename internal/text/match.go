package text

import (
	"path"
	"strings"
)

// Matches reports whether a name matches any of some patterns, which have spaces between them and may hold * and [].
func Matches(patterns, name string) bool {
	if name == "" {
		return false
	}
	for pattern := range strings.SplitSeq(patterns, " ") {
		// Most patterns are a whole name or an ending, and need no matcher.
		ending, open := strings.CutPrefix(pattern, "*")
		switch {
		case strings.IndexByte(ending, '*') >= 0 || strings.IndexByte(ending, '[') >= 0:
			if matched, _ := path.Match(pattern, name); matched {
				return true
			}
		case name == ending, open && strings.HasSuffix(name, ending):
			return true
		}
	}
	return false
}
