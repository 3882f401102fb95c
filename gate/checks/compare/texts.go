package compare

import (
	"slices"
	"strings"

	"rein/gate/checks/outcome"
)

// Texts are the test files that a change touches, before and after it.
type Texts struct{ Old, New []string }

// An index finds a test's source in any language, by its name and its indentation.
type index struct {
	lines []string
	// starts has the first line on which each word or quoted text stands. Spaces count as underscores, as in Go's subtests.
	starts map[string]int
}

func indexOf(texts []string) index {
	x := index{starts: map[string]int{}}
	for _, text := range texts {
		x.lines = append(x.lines, strings.Split(text, "\n")...)
	}
	for i, line := range slices.Backward(x.lines) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "#") {
			continue
		}
		for _, name := range append(wordsOf(line), quotedIn(line)...) {
			x.starts[strings.ReplaceAll(name, " ", "_")] = i
		}
	}
	return x
}

func quotedIn(line string) (texts []string) {
	for _, quote := range []string{`"`, "'", "`"} {
		pieces := strings.Split(line, quote)
		for i := 1; i < len(pieces)-1; i += 2 {
			texts = append(texts, pieces[i])
		}
	}
	return texts
}

// body returns a test's source without its name, or "". A name that is made at run time gives the source of what is around it.
func (x index) body(t outcome.Test) string {
	candidates := parts(t.Name)
	// A title may itself hold a slash or a bracket.
	for rest, more := t.Name, true; more; _, rest, more = strings.Cut(rest, "/") {
		if strings.ContainsAny(rest, "/[") {
			candidates = append(candidates, rest)
		}
	}
	for _, name := range slices.Backward(candidates) {
		name = strings.TrimSuffix(name, "()")
		if start, found := x.starts[strings.ReplaceAll(name, " ", "_")]; found && name != "" {
			return x.block(start, name)
		}
	}
	return ""
}

// block returns a line less the name, and those below it that are indented further or only carry its brackets on.
func (x index) block(start int, name string) string {
	first := x.lines[start]
	end := start + 1
	for ; end < len(x.lines); end++ {
		line := strings.TrimSpace(x.lines[end])
		continues := line == "" || line == "{" || strings.HasPrefix(line, ")")
		if indent(x.lines[end]) <= indent(first) && !continues {
			break
		}
	}
	first = strings.NewReplacer(name, "", strings.ReplaceAll(name, "_", " "), "").Replace(first)
	return x.decorators(start) + first + "\n" + strings.Join(x.lines[start+1:end], "\n")
}

// decorators returns those above a line, since they may hold a test's cases.
func (x index) decorators(line int) string {
	top := line
	for i := line - 1; i >= 0 && strings.TrimSpace(x.lines[i]) != ""; i-- {
		trimmed := strings.TrimSpace(x.lines[i])
		isOuter := indent(x.lines[i]) <= indent(x.lines[line])
		if isOuter && strings.HasPrefix(trimmed, "@") {
			top = i
		} else if isOuter && !strings.ContainsAny(trimmed[:1], ")]") {
			break
		}
	}
	return strings.Join(append(slices.Clone(x.lines[top:line]), ""), "\n")
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// wordsOf returns the distinct names and numbers in a text, which a formatter leaves as they are.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
	slices.Sort(words)
	return slices.Compact(words)
}
