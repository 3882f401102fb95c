package suite

import (
	"path"
	"strings"
)

// ReachesOtherTests reports whether a test file may change the tests of other files. Python runs them all in one
// process, so one that patches a module as it is imported does so for the rest.
func ReachesOtherTests(file, source string) bool {
	if path.Ext(file) != ".py" {
		return false
	}
	for line := range strings.Lines(source) {
		target, _, assigns := strings.Cut(line, "=")
		isAtTop := line[0] != ' ' && line[0] != '\t' && line[0] != '@' && line[0] != '#'
		setsOthers := assigns && strings.ContainsAny(target, ".[") && !strings.ContainsAny(target, "(:")
		patches := strings.HasPrefix(line, "setattr(") || strings.HasSuffix(strings.TrimSpace(line), ".start()")
		if (isAtTop && (setsOthers || patches)) || strings.Contains(line, "pytest_plugins") || strings.Contains(line, `scope="session"`) {
			return true
		}
	}
	return false
}
