package compare

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"rein/internal/patch"
)

// Renames maps names that the code has given up to those that it has now.
type Renames map[string]string

// FindRenames returns the names that changed in the code and in the tests alike. An old test that fails only for
// those expects nothing that the new one does not. Unless the old tests did not build, only a name that a keyword
// declares will do: any other may be a key of the data that they check.
func FindRenames(code, tests Texts, didNotBuild bool) Renames {
	before, after := declaredIn(code.Old, didNotBuild), declaredIn(code.New, didNotBuild)
	renames := Renames{}
	for i := range tests.Old {
		for old, now := range replacedNames(tests.Old[i], tests.New[i]) {
			if before[old] && !after[old] && after[now] && !before[now] && renames[old] == "" {
				renames[old] = now
			}
		}
	}
	return renames
}

// Apply renames what is outside quotes. Text inside them may be what a test expects.
func (r Renames) Apply(source string) string {
	var out strings.Builder
	for line := range strings.Lines(source) {
		for _, token := range tokensOf(line) {
			if now, isRenamed := r[token]; isRenamed {
				token = now
			}
			out.WriteString(token)
		}
	}
	return out.String()
}

const declaringWords = " func def class type const var let fn struct enum trait function interface module mod "

// declaredIn returns the names that follow a declaring keyword or, with anyOwn, that stand without another package's name before them.
func declaredIn(sources []string, anyOwn bool) map[string]bool {
	names := map[string]bool{}
	for _, source := range sources {
		for line := range strings.Lines(source) {
			tokens := slices.DeleteFunc(tokensOf(line), func(token string) bool { return strings.TrimSpace(token) == "" })
			isImport := len(tokens) > 0 && slices.Contains([]string{"import", "from", "use", "using"}, tokens[0])
			isComment := len(tokens) > 0 && (tokens[0] == "/" || tokens[0] == "#" || tokens[0] == "*")
			previous := ""
			for _, token := range tokens {
				isDeclared := previous != "" && strings.Contains(declaringWords, " "+previous+" ")
				isOwn := anyOwn && previous != "." && previous != ":"
				if (isDeclared || isOwn) && !isImport && !isComment && isName(token) {
					names[token] = true
				}
				previous = token
			}
		}
	}
	return names
}

// replacedNames yields the names that stand in the same place of a line before and after an edit.
func replacedNames(before, after string) iter.Seq2[string, string] {
	return func(yield func(old, now string) bool) {
		var removed []string
		for side, line := range patch.Lines(before, after) {
			switch {
			case side == patch.Both:
				removed = nil
			case side == patch.OnlyFrom:
				removed = append(removed, line)
			case len(removed) > 0:
				old, now := namesOf(removed[0]), namesOf(line)
				removed = removed[1:]
				for i := range min(len(old), len(now)) {
					if old[i] != now[i] && !yield(old[i], now[i]) {
						return
					}
				}
			}
		}
	}
}

func namesOf(line string) []string {
	return slices.DeleteFunc(tokensOf(line), func(token string) bool { return !isName(token) })
}

func isName(token string) bool {
	first := []rune(token)[0]
	return first == '_' || unicode.IsLetter(first)
}

// tokensOf cuts a line into words, quoted texts and single characters, which together are the line.
func tokensOf(line string) (tokens []string) {
	for line != "" {
		length := len(line) - len(strings.TrimLeftFunc(line, isWordRune))
		if quote := line[0]; quote == '"' || quote == '\'' || quote == '`' {
			length = strings.IndexByte(line[1:], quote) + len(`""`)
		}
		length = max(length, 1)
		tokens, line = append(tokens, line[:length]), line[length:]
	}
	return tokens
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
