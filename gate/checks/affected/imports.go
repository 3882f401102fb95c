package affected

import (
	"iter"
	"strings"
)

// The scanners here read comments and strings as if they were code. That can
// only add an import, whereas a lexer that loses its place would drop one.

// continuation stands for a backslash at the end of a line. Python forbids it in source.
const continuation = "\x00"

func isNameByte(b byte) bool {
	return b == '_' || b == '.' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// pythonTokens splits source into dotted names and single other characters,
// without blanks.
func pythonTokens(source string) (tokens []string) {
	source = strings.NewReplacer("\\\r\n", continuation, "\\\n", continuation, "\\\r", continuation, "\r", "\n").Replace(source)
	for i := 0; i < len(source); {
		start := i
		i++
		for isNameByte(source[start]) && i < len(source) && isNameByte(source[i]) {
			i++
		}
		token := source[start:i]
		if dots, ok := strings.CutSuffix(token, ".import"); ok {
			tokens = append(tokens, dots+".", "import")
		} else if token != " " && token != "\t" && token != "\f" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// pythonImports returns the dotted names that source may import. Those of
// relative imports keep their leading dots.
func pythonImports(source string) (names []string) {
	const maxName = 1000
	tokens := pythonTokens(source)
	var from string
	var inFrom, continued bool
	for i := 0; i < len(tokens); i++ {
		switch token := tokens[i]; {
		case token == "from" || strings.HasPrefix(token, "from."):
			from, inFrom, continued = token[len("from"):], true, false
		case token == "import":
			list, used := importList(tokens[i+1:])
			// The line before may have been a comment, which does not continue.
			if from == "" || continued {
				names = append(names, list...)
			}
			if from != "" {
				names = append(names, from)
				for _, name := range list {
					names = append(names, strings.TrimSuffix(from, ".")+"."+name)
				}
			}
			from, inFrom, i = "", false, i+used
		case token == continuation:
			continued = true
		case inFrom && isNameByte(token[0]) && len(from)+len(token) < maxName:
			from += token
		default:
			from, inFrom = "", false
		}
	}
	return names
}

// importList reads the names after "import", and says how many tokens it used.
func importList(tokens []string) (names []string, used int) {
	var open, comment, alias bool
	for i, token := range tokens {
		switch {
		case comment:
			comment = token != "\n" && token != continuation
		case token == "import" || token == "from" || strings.HasPrefix(token, "from."):
			return names, i
		case token == "as" || token == ",":
			alias = token == "as"
		case isNameByte(token[0]):
			if !alias {
				names = append(names, token)
			}
		case token == "(":
			open = true
		case open && token == "#":
			comment = true
		case token != continuation && (!open || token != "\n"):
			return names, i
		}
	}
	return names, len(tokens)
}

// quoted yields each stretch of one line between two like quotation marks,
// with the stretch before it.
func quoted(source string) iter.Seq2[string, string] {
	return func(yield func(before, text string) bool) {
		for _, mark := range []string{`"`, "'", "`"} {
			parts := strings.Split(source, mark)
			for i := 1; i < len(parts)-1; i++ {
				if text := parts[i]; text != "" && !strings.Contains(text, "\n") && !yield(parts[i-1], text) {
					return
				}
			}
		}
	}
}
