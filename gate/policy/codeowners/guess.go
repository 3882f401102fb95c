package codeowners

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// dialectAt returns the dialect of the only forge that looks at a location, or "".
func dialectAt(location string) Dialect {
	forges := slices.DeleteFunc([]Dialect{GitHub, GitLab, Gitea}, func(d Dialect) bool { return !slices.Contains(Locations(d), location) })
	if len(forges) != 1 {
		return ""
	}
	return forges[0]
}

// dialectOf takes a file for GitHub's unless it has a form that only another forge reads.
// A ! is no such form: people write it on GitHub by mistake, and one line must not change what all the others mean.
func dialectOf(lines []line) Dialect {
	expressions, globs := 0, 0
	for _, l := range lines {
		pattern, rest := cutWord(l.text)
		switch {
		case isPlainHeading(l.text), strings.Contains(withoutComment(rest), "@@"):
			return GitLab
		case looksLikeGlob(pattern):
			globs++
		case looksLikeExpression(pattern):
			expressions++
		}
	}
	if expressions > globs {
		return Gitea
	}
	return GitHub
}

// isPlainHeading tells [Docs] @ann from a pattern that starts with a range, such as [Dd]ocs/.
func isPlainHeading(s string) bool {
	_, rest, isClosed := strings.Cut(s, "]")
	if !isClosed || !startsHeading(s) {
		return false
	}
	return rest == "" || isBlank(rest[0]) || strings.IndexAny(strings.TrimPrefix(rest, "["), "0123456789") == 0
}

func looksLikeGlob(pattern string) bool {
	isAnchored := pattern[0] == '/' && !looksLikeExpression(strings.TrimPrefix(pattern[1:], ".*"))
	return isAnchored || pattern[0] == '*' || strings.HasSuffix(pattern, "/") || strings.Contains(pattern, "/*")
}

// looksLikeExpression leaves out README.*, which is a common glob too.
func looksLikeExpression(pattern string) bool {
	hasForm := func(form string) bool { return strings.Contains(pattern, form) }
	return strings.HasPrefix(pattern, ".*") || slices.ContainsFunc([]string{"/.*", "/.+", `\\.`, "[^/]"}, hasForm)
}

// doubts reports the first rule that would cover more files if the guess at the dialect were wrong.
func (f *File) doubts() []Fault {
	if !f.Guessed {
		return nil
	}
	for _, e := range f.Entries {
		if other := widerOn(f.Dialect, e.Pattern); other != "" {
			const format = "rein guessed that the file is for %s, and %#q covers more files on %s; set review.codeowners_dialect"
			return []Fault{{e.Line, fmt.Sprintf(format, f.Dialect, e.Pattern, other), Nothing}}
		}
	}
	return nil
}

// widerOn returns a dialect in which a pattern matches files that it does not in the guessed one, or "".
func widerOn(guessed Dialect, pattern string) Dialect {
	name := path.Base(pattern)
	mayBeFolder := !strings.HasSuffix(pattern, "/") && name != "*" && strings.LastIndex(name, ".") <= 0
	isRelativePath := strings.Index(strings.TrimSuffix(pattern, "/"), "/") > 0 && !strings.HasPrefix(pattern, "**/")
	mayBeExpression := looksLikeExpression(pattern) || strings.Contains(pattern, ".*")
	switch {
	case guessed == GitHub && mayBeExpression:
		return Gitea
	case guessed == GitHub && isRelativePath:
		return GitLab
	case guessed == GitLab && mayBeFolder:
		return GitHub
	case guessed == Gitea && !mayBeExpression:
		return GitHub
	}
	return ""
}
