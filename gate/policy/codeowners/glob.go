package codeowners

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// A glob matches a whole path. Each part is anyNames, or a pattern of path.Match for one name.
type glob []string

// anyNames stands for any number of names, or none.
const anyNames = "**"

// newGlob splits a pattern. With a slash at its end it matches all that is in the folder.
func newGlob(pattern string, atAnyDepth bool) glob {
	g := make(glob, 0, strings.Count(pattern, "/")+3)
	if atAnyDepth {
		g = append(g, anyNames)
	}
	for part := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		g = append(g, part)
	}
	if g.last() == "" {
		g = append(g[:len(g)-1], anyNames, "*")
	}
	return g
}

func (g glob) last() string { return g[len(g)-1] }

func isLiteral(part string) bool {
	for i := range len(part) {
		switch part[i] {
		case '*', '?', '[', ']', '\\':
			return false
		}
	}
	return true
}

// addGlob adds an entry, and reports a pattern that cannot mean what its writer wanted.
func (f *File) addGlob(e *Entry) {
	keys := make([]string, 0, 16)
	for _, part := range e.glob {
		if cause := faultOfPart(part); cause != "" {
			f.report(e.Line, "%#q %s", e.Pattern, cause)
		}
		if isLiteral(part) {
			keys = append(keys, part)
		} else if extension := path.Ext(part); extension != "" && isLiteral(extension) {
			keys = append(keys, extension)
		}
	}
	if strings.HasPrefix(e.Pattern, "@") && !strings.HasSuffix(e.Pattern, "/") && isLiteral(e.Pattern) {
		f.report(e.Line, "%#q is read as a path; for an owner of every file, put * before it", e.Pattern)
	}
	f.add(e, keys)
}

func faultOfPart(part string) string {
	switch {
	case part == "", part == ".", part == "..":
		return "matches no file; write the path from the top, as in /docs/"
	case part == anyNames, isLiteral(part):
		return ""
	}
	if _, escaped, _ := strings.Cut(part, `\`); strings.IndexFunc(escaped, unicode.IsLetter) == 0 {
		return "has a backslash; separate folders with /"
	}
	if _, err := path.Match(part, ""); err != nil {
		return "matches no file, because a bracket or a backslash is left open"
	}
	return ""
}

// match goes back only to the latest anyNames after a mismatch, so it makes at most len(g) × len(names) steps.
func (g glob) match(names []string) bool {
	part, name := 0, 0
	retryPart, retryName := -1, 0
	for name < len(names) {
		switch {
		case part < len(g) && g[part] == anyNames:
			part++
			retryPart, retryName = part, name
		case part < len(g) && matchName(g[part], names[name]):
			part, name = part+1, name+1
		case retryPart >= 0:
			retryName++
			part, name = retryPart, retryName
		default:
			return false
		}
	}
	return !slices.ContainsFunc(g[part:], func(rest string) bool { return rest != anyNames })
}

func matchName(part, name string) bool {
	if isLiteral(part) {
		return part == name
	}
	matches, _ := path.Match(part, name) // addGlob has reported a malformed part
	return matches
}
