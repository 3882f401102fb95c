package suite

import (
	"path"
	"strings"

	"rein/internal/patch"
)

// Each line is tagged as one of these before two versions are compared, so that no line of a test is paired with one of code.
const (
	testTag = "t"
	codeTag = "c"
)

// CanInline reports a language whose tests may stand among its code.
func CanInline(file string) bool { return path.Ext(file) == ".rs" || path.Ext(file) == ".py" }

// Splice returns a source file with the tests of one version and the code of another.
func Splice(file, withTests, withCode string) string {
	var spliced strings.Builder
	for side, line := range patch.Lines(tagged(file, withTests), tagged(file, withCode)) {
		rest, isTest := strings.CutPrefix(line, testTag)
		if !isTest {
			rest = line[len(codeTag):]
		}
		if side == patch.Both || isTest == (side == patch.OnlyFrom) {
			spliced.WriteString(rest)
		}
	}
	return spliced.String()
}

// InlineTests returns the lines of a source file that are tests.
func InlineTests(file, source string) string {
	var tests strings.Builder
	for line := range strings.Lines(tagged(file, source)) {
		if rest, isTest := strings.CutPrefix(line, testTag); isTest {
			tests.WriteString(rest)
		}
	}
	return tests.String()
}

func tagged(file, source string) string {
	isTest := (&doctests{}).holds
	if path.Ext(file) == ".rs" {
		isTest = (&rustTests{}).holds
	}
	var out strings.Builder
	for line := range strings.Lines(source) {
		tag := codeTag
		if isTest(strings.TrimSpace(line)) {
			tag = testTag
		}
		out.WriteString(tag + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// doctests finds Python's examples: a line after >>>, and its output up to a blank line.
type doctests struct{ isInside bool }

func (d *doctests) holds(line string) bool {
	endsText := strings.Contains(line, `"""`) || strings.Contains(line, "'''")
	d.isInside = (d.isInside || strings.HasPrefix(line, ">>> ")) && line != "" && !endsText
	return d.isInside
}

// rustTests finds the examples in Rust's doc comments, and the items that are compiled only for tests.
type rustTests struct {
	isInExample, isInItem bool
	depth                 int    // of the item's brackets
	closer                string // ends the string or comment that the last line left open
}

func (r *rustTests) holds(line string) bool {
	isDoc := strings.HasPrefix(line, "///") || strings.HasPrefix(line, "//!")
	if isDoc && !r.isInItem {
		isFence := strings.HasPrefix(strings.TrimSpace(line[len("///"):]), "```")
		r.isInExample = r.isInExample != isFence
		return r.isInExample || isFence
	}
	r.isInExample = false
	if !r.isInItem && !isTestAttribute(line) {
		return false
	}
	r.isInItem = !r.endsItem(line)
	return true
}

func isTestAttribute(line string) bool {
	attribute, _, _ := strings.Cut(strings.ReplaceAll(line, " ", ""), "]")
	isTest := attribute == "#[test" || (strings.HasPrefix(attribute, "#[") && strings.HasSuffix(attribute, "::test"))
	return isTest || attribute == "#[cfg(test)" || strings.HasPrefix(attribute, "#[cfg(all(test,")
}

// endsItem follows the brackets of a line. An item ends with its last brace, or with a semicolon or comma outside all brackets.
func (r *rustTests) endsItem(line string) bool {
	for line != "" {
		if r.closer != "" {
			line = r.skipText(line)
			continue
		}
		c, rest := line[0], line[1:]
		hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
		switch {
		case strings.HasPrefix(line, "//"):
			return false
		case strings.HasPrefix(line, "/*"):
			r.closer = "*/"
		case c == 'r' && hashes > 0 && strings.HasPrefix(rest[hashes:], `"`):
			r.closer, rest = `"`+rest[:hashes], rest[hashes+1:]
		case c == '"':
			r.closer = `"`
		case c == '\'':
			rest = afterCharacter(rest)
		case c == '{' || c == '(' || c == '[':
			r.depth++
		case c == '}' || c == ')' || c == ']':
			r.depth = max(r.depth-1, 0)
		}
		if r.depth == 0 && (c == '}' || c == ';' || (c == ',' && rest == "")) {
			return true
		}
		line = rest
	}
	return false
}

// skipText returns what follows the open string or comment.
func (r *rustTests) skipText(line string) string {
	for i := 0; i < len(line); i++ {
		if rest, closes := strings.CutPrefix(line[i:], r.closer); closes {
			r.closer = ""
			return rest
		}
		if line[i] == '\\' && r.closer == `"` {
			i++
		}
	}
	return ""
}

// afterCharacter passes over a literal such as '{', and not over a lifetime.
func afterCharacter(rest string) string {
	unescaped := strings.TrimPrefix(rest, `\`)
	if len(unescaped) > 1 && unescaped[1] == '\'' {
		return unescaped[2:]
	}
	return rest
}
