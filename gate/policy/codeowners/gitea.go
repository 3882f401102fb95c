package codeowners

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

func (f *File) readGitea(lines []line) {
	for _, l := range lines {
		if comment := indexUnescaped(l.text, "#"); comment >= 0 {
			l.text = l.text[:comment]
		}
		written, rest := cutWord(l.text)
		if rest == "" {
			f.skip(l.number, "Gitea needs both a pattern and an owner")
			continue
		}
		source, isNegated := strings.CutPrefix(unescape(written), "!")
		x := newExpression(strings.TrimPrefix(source, "/"))
		e := &Entry{Pattern: written, Line: l.number, Owners: giteaOwners(rest), Approvals: 1, expression: x, isNegated: isNegated}
		if isNegated {
			f.add(e, nil)
			continue
		}
		if strings.HasSuffix(written, "/") || strings.HasSuffix(written, "/*") {
			f.report(l.number, "%#q matches no file in a folder, because Gitea reads a regular expression; end it in /.*", written)
		}
		names := strings.Split(x.prefix, "/")
		f.add(e, names[:len(names)-1])
	}
}

// unescape drops one level of backslashes, as Gitea does before it reads an expression. A literal dot is thus written \\. in the file.
func unescape(word string) string {
	var plain strings.Builder
	for {
		before, after, _ := strings.Cut(word, `\`)
		plain.WriteString(before)
		if after == "" {
			return plain.String()
		}
		plain.WriteByte(after[0])
		word = after[1:]
	}
}

// giteaOwners takes every word for an owner, since Gitea needs no @ before a name.
func giteaOwners(written string) []string {
	owners := strings.Fields(strings.ToLower(written))
	for i, owner := range owners {
		if !strings.Contains(owner, "@") {
			owners[i] = "@" + owner
		}
	}
	return owners
}

// An expression is a regular expression for a whole path. It is compiled when a path first has its prefix.
type expression struct {
	source  string
	prefix  string // what every match starts with
	compile func() (*regexp.Regexp, error)
}

func newExpression(source string) *expression {
	// Gitea puts no brackets around the source, so a|b is anchored at one end on each side.
	compile := sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile("^" + source + "$") })
	return &expression{source: source, prefix: literalPrefix(source), compile: compile}
}

func literalPrefix(source string) string {
	end := strings.IndexAny(source, `\.+*?()[]{}^$`)
	switch {
	case strings.Contains(source, "|"):
		return ""
	case end < 0:
		return source
	}
	// A repetition may leave out the last character, even from behind (?i), so that one is not counted.
	letters := []rune(source[:end])
	return string(letters[:max(0, len(letters)-1)])
}

// applies reports whether a line with the expression holds for a path. A line that Gitea skips holds for none.
func (x *expression) applies(path string, isNegated bool) bool {
	hasPrefix := strings.HasPrefix(path, x.prefix)
	if !hasPrefix && !isNegated {
		return false
	}
	compiled, err := x.compile()
	if err != nil {
		return x.looksAround()
	}
	return compiled.MatchString(path) != isNegated
}

// looksAround reports whether the expression has a form that new versions of Gitea accept, and Go does not, because it can take
// exponential time. Such a line holds for every path that it might match.
func (x *expression) looksAround() bool {
	return slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!"}, func(form string) bool { return strings.Contains(x.source, form) })
}

func (f *File) expressionFaults() (faults []Fault) {
	for _, e := range f.Entries {
		if e.expression == nil {
			continue
		}
		_, err := e.expression.compile()
		invalid, isInvalid := errors.AsType[*syntax.Error](err)
		switch {
		case isInvalid && e.expression.looksAround():
			const message = "rein cannot look ahead or behind, so the rule holds for more paths than it names"
			faults = append(faults, Fault{e.Line, message, Nothing})
		case isInvalid:
			message := fmt.Sprintf("the line is skipped, because %#q is no regular expression: %s", e.Pattern, invalid.Code)
			faults = append(faults, Fault{e.Line, message, Skipped})
		}
	}
	return faults
}
