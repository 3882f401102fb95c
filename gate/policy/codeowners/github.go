package codeowners

import "strings"

func (f *File) readGitHub(lines []line) {
	for _, l := range lines {
		pattern, rest := cutWord(l.text)
		if cause := refusedByGitHub(pattern); cause != "" {
			f.skip(l.number, "%s", cause)
			continue
		}
		list := f.lists.read(withoutComment(rest))
		if list.plainWord != "" {
			f.skip(l.number, `%#q is no owner; write @login or an email, and put \ before a space in a path`,
				list.plainWord)
			continue
		}
		if list.oddWord != "" {
			f.report(l.number, "GitHub may skip the line for %#q, though rein keeps it; put only spaces between owners", list.oddWord)
		}
		f.addGlob(&Entry{Pattern: pattern, Line: l.number, Owners: list.owners, Approvals: 1, glob: gitHubGlob(pattern)})
	}
}

// refusedByGitHub says why GitHub skips a line with the pattern, or returns "".
func refusedByGitHub(pattern string) string {
	switch {
	case pattern[0] == '!':
		return "GitHub has no ! to exclude a path; write the path with no owner"
	case pattern == "/":
		return "/ matches no file on GitHub; for every file, write *"
	case isLiteral(pattern):
		return ""
	case strings.HasPrefix(pattern, `\#`):
		return "GitHub has no pattern that starts with #; put / or **/ before it"
	case strings.Contains(pattern, "***"):
		return "GitHub has no ***; write * or **"
	case indexUnescaped(pattern, "[]") >= 0:
		return `GitHub has no sections and no ranges; write a bracket in a name as \[ or \]`
	}
	return ""
}

// gitHubGlob follows gitignore, except that docs/* stops at the files of docs.
func gitHubGlob(pattern string) glob {
	isOneName := !strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
	g := newGlob(pattern, isOneName)
	switch g.last() {
	case "*":
		return g
	case anyNames:
		return append(g, "*")
	default:
		return append(g, anyNames)
	}
}
