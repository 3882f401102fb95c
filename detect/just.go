package detect

import (
	"path"
	"slices"
	"strings"
)

func isJustfile(name string) bool {
	return strings.EqualFold(strings.TrimPrefix(name, "."), "justfile")
}

type justfile struct {
	*tree
	seen          includes
	tasks         book
	bodies        map[*task][]string
	vars, aliases map[string]string
}

func readJustfile(t *tree, dir string) book {
	files := t.children(dir)
	i := slices.IndexFunc(files, func(file string) bool { return isJustfile(base(file)) })
	if i < 0 {
		return nil
	}
	j := justfile{t, includes{}, book{}, map[*task][]string{}, map[string]string{"just_executable()": "just"}, map[string]string{}}
	j.read(files[i])
	for recipe, body := range j.bodies {
		recipe.script = expand(strings.Join(body, ""), "{{", "}}", j.vars)
	}
	aliased := book{}
	for alias, name := range j.aliases {
		if aliased[alias] = j.tasks[name]; aliased[alias] == nil { // it is in a module
			aliased[alias] = &task{source: files[i], needs: []string{name}}
		}
	}
	for alias, recipe := range aliased {
		j.tasks[alias] = recipe
	}
	return j.tasks
}

func (j *justfile) read(file string) {
	if !j.seen.enter(j.tree, file) {
		return
	}
	var recipe *task
	var attributes []string
	for text := j.text(file); text != ""; {
		if text[0] == ' ' || text[0] == '\t' || text[0] == '\n' {
			line, rest, _ := strings.Cut(text, "\n")
			if text = rest; recipe != nil {
				j.bodies[recipe] = append(j.bodies[recipe], line, "\n")
			}
			continue
		}
		var words []string
		if words, text = justTokens(text); len(words) == 0 {
			continue
		}
		recipe = nil
		switch assign, colon := slices.Index(words, ":="), slices.Index(words, ":"); {
		case words[0] == "[":
			attributes = append(attributes, words...)
			continue
		case assign == 2 && words[0] == "alias" && len(words) > 3:
			j.aliases[words[1]] = words[3]
		case assign > 0:
			j.vars[words[assign-1]] = strings.Join(words[assign+1:], " ")
		case colon > 0:
			recipe = &task{source: file, manual: slices.Contains(attributes, "confirm") || needsArgument(words[1:colon])}
			for _, word := range words[colon+1:] {
				if !strings.ContainsAny(word[:1], "\"'`()&") {
					recipe.needs = append(recipe.needs, word)
				}
			}
			if !slices.Contains(attributes, "windows") || slices.ContainsFunc(attributes, func(a string) bool { return oneOf("unix linux macos", a) }) {
				j.tasks[strings.TrimPrefix(words[0], "@")] = recipe
			}
		case strings.TrimSuffix(words[0], "?") == "import" && len(words) > 1:
			j.read(path.Join(folder(file), strings.Trim(words[len(words)-1], `"'`)))
		}
		attributes = nil
	}
}

// needsArgument looks at the first parameter: none after one with a default can be required.
func needsArgument(parameters []string) bool {
	return len(parameters) > 0 && parameters[0][0] != '*' && !slices.Contains(parameters[1:min(2, len(parameters))], "=")
}

// justTokens splits one statement. Strings and brackets may span lines.
func justTokens(text string) (tokens []string, rest string) {
	for depth := 0; text != ""; {
		n := 1
		switch c := text[0]; {
		case c == '\n' && depth <= 0:
			return tokens, text[1:]
		case c == ' ' || c == '\t' || c == '\n':
			text = text[1:]
			continue
		case strings.HasPrefix(text, "\\\n"):
			text = text[2:]
			continue
		case c == '#':
			comment, _, _ := strings.Cut(text, "\n")
			text = text[len(comment):]
			continue
		case c == '"' || c == '\'' || c == '`':
			n = justString(text)
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case strings.HasPrefix(text, ":="):
			n = 2
		case c != ':' && c != '=' && c != ',':
			for ; n < len(text) && strings.IndexByte(" \t\n#\"'`()[]{}:=,\\", text[n]) < 0; n++ {
				if strings.HasPrefix(text[n+1:], "::") {
					n += 2
				}
			}
		}
		tokens, text = append(tokens, text[:n]), text[n:]
	}
	return tokens, ""
}

// justString returns the length of the string that text starts with.
func justString(text string) int {
	delimiter := text[:1]
	if triple := strings.Repeat(delimiter, 3); strings.HasPrefix(text, triple) {
		delimiter = triple
	}
	for i := len(delimiter); i < len(text); i++ {
		if strings.HasPrefix(text[i:], delimiter) {
			return i + len(delimiter)
		}
		if text[0] == '"' && text[i] == '\\' {
			i++
		}
	}
	return len(text)
}
