package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Paths is a list of gitignore patterns. Letter case and the encoding of accents
// are ignored, since on some file systems Auth/ and auth/ are one folder.
type Paths []Pattern

// A Pattern is one line of a gitignore file.
type Pattern struct {
	text             string
	parts            []string // each is ** or a pattern for path.Match
	negated, dirOnly bool
}

// NewPaths compiles patterns that are known to be valid.
func NewPaths(patterns ...string) Paths {
	paths := make(Paths, len(patterns))
	for i, text := range patterns {
		p := Pattern{text: text}
		text, p.negated = strings.CutPrefix(fold(text), "!")
		text, p.dirOnly = strings.CutSuffix(text, "/")
		if !strings.Contains(text, "/") {
			text = "**/" + text
		}
		p.parts = strings.Split(negatedClass.Replace(strings.TrimPrefix(text, "/")), "/")
		if p.parts[len(p.parts)-1] == "**" {
			// A final ** means what is inside a folder, and not the folder.
			p.parts = append(p.parts, "*")
		}
		paths[i] = p
	}
	return paths
}

func fold(s string) string { return norm.NFC.String(strings.ToLower(s)) }

var negatedClass = strings.NewReplacer(`\[`, `\[`, "[!", "[^")

// UnmarshalText refuses a pattern that would silently match nothing.
func (p *Pattern) UnmarshalText(text []byte) error {
	written := strings.TrimSpace(string(text))
	if strings.HasPrefix(strings.TrimPrefix(written, "!"), "./") {
		written = strings.Replace(written, "./", "/", 1)
	}
	pattern := NewPaths(written)[0]
	if strings.HasPrefix(written, "#") {
		return fmt.Errorf(`%q is a comment; a name that starts with # is written \#`, text)
	}
	for _, part := range pattern.parts {
		_, malformed := path.Match(part, "")
		_, escaped, hasEscape := strings.Cut(part, `\`)
		switch {
		case hasEscape && strings.IndexAny(escaped, `*?[]!# \,`) != 0:
			return fmt.Errorf("%q has a backslash; separate folders with /", text)
		case malformed != nil, part == "", part == ".", part == "..", strings.Contains(part, "[:"), strings.ContainsFunc(part, unicode.IsControl):
			return fmt.Errorf("%q is not a valid pattern", text)
		case strings.Count(part, ",") > strings.Count(part, `\,`):
			return fmt.Errorf(`%q has a comma; give each pattern its own quotes, or write a comma in a name as \,`, text)
		}
	}
	*p = pattern
	return nil
}

func (p Pattern) String() string { return p.text }

// Match reports whether the patterns include the file. As in git, the last one
// that applies decides, and none takes a file out of an included folder.
func (paths Paths) Match(file string) bool {
	names := strings.Split(fold(file), "/")
	for depth := 1; depth <= len(names); depth++ {
		for _, p := range slices.Backward(paths) {
			if (depth < len(names) || !p.dirOnly) && matchParts(p.parts, names[:depth]) {
				if !p.negated {
					return true
				}
				break
			}
		}
	}
	return false
}

// matchParts works from the end, where most paths fail at once. After a
// mismatch only the latest ** needs to take one more name.
func matchParts(parts, names []string) bool {
	p, n := len(parts)-1, len(names)-1
	star, resume := -1, 0
	for n >= 0 {
		switch {
		case p == 0 && parts[p] == "**":
			return true
		case p >= 0 && parts[p] == "**":
			star, resume, p = p, n, p-1
		case p >= 0 && matchName(parts[p], names[n]):
			p, n = p-1, n-1
		case star >= 0:
			resume--
			p, n = star-1, resume
		default:
			return false
		}
	}
	return !slices.ContainsFunc(parts[:p+1], func(part string) bool { return part != "**" })
}

func matchName(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok
}
