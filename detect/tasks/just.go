package tasks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rein/internal/config"
)

// IsJustfile reports whether just reads a file of that name.
func IsJustfile(name string) bool {
	return strings.EqualFold(strings.TrimPrefix(name, "."), "justfile")
}

type justfile struct {
	*reading
	bodies        map[*Task][]string
	vars, aliases map[string]string
}

// ReadJustfile is just's Reader.
func ReadJustfile(files Files, dir string) (Book, *config.Error) {
	children := files.Children(dir)
	i := slices.IndexFunc(children, func(file string) bool { return IsJustfile(path.Base(file)) })
	if i < 0 {
		return nil, nil
	}
	j := justfile{newReading(files), map[*Task][]string{}, map[string]string{"just_executable()": "just"}, map[string]string{}}
	j.read(children[i])
	for recipe, lines := range j.bodies {
		j.fill(recipe, strings.Join(lines, "\n")+"\n")
	}
	aliased := Book{}
	for alias, name := range j.aliases {
		aliased[alias] = j.book[name]
		if j.book[name] == nil { // it is in a module
			aliased[alias] = &Task{Source: children[i], Needs: []string{name}}
		}
	}
	maps.Copy(j.book, aliased)
	return j.result()
}

func (j *justfile) fill(recipe *Task, body string) {
	recipe.Script = expand(body, "{{", "}}", j.vars)
	recipe.Uncertain = recipe.Uncertain || strings.HasPrefix(strings.TrimSpace(body), "#!")
	recipe.commands = func() (commands []string) {
		for line := range strings.Lines(hideTemplates(strings.ReplaceAll(body, "\\\n", " "))) {
			commands = append(commands, shellCommand(line))
		}
		return commands
	}
}

func (j *justfile) read(file string) {
	if !j.enter(file) {
		return
	}
	var recipe *Task
	var attributes []string
	for text := j.Text(file); text != ""; {
		if text[0] == ' ' || text[0] == '\t' || text[0] == '\n' {
			line, rest, _ := strings.Cut(text, "\n")
			if text = rest; recipe != nil {
				j.bodies[recipe] = append(j.bodies[recipe], line)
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
			attributes = append(attributes, attributeNames(words)...)
			continue
		case assign == 2 && words[0] == "alias" && len(words) > 3:
			j.aliases[words[1]] = words[3]
		case assign > 0:
			name := words[assign-1]
			j.vars[name] = strings.Join(words[assign+1:], " ")
			setsShell := words[0] == "set" && (name == "shell" || name == "working-directory")
			j.changesShell = j.changesShell || setsShell || name == "PATH"
		case colon > 0:
			recipe = newRecipe(file, attributes, words[1:colon], words[colon+1:])
			if !isForWindows(attributes) {
				j.book[strings.TrimPrefix(words[0], "@")] = recipe
			}
		case strings.TrimSuffix(words[0], "?") == "import" && len(words) > 1:
			j.read(path.Join(path.Dir(file), strings.Trim(words[len(words)-1], `"'`)))
		}
		attributes = nil
	}
}

func newRecipe(file string, attributes, parameters, dependencies []string) *Task {
	changesHowItRuns := func(attribute string) bool {
		return attribute != "group" && attribute != "doc" && attribute != "private"
	}
	return &Task{
		Source:    file,
		Needs:     slices.DeleteFunc(dependencies, func(word string) bool { return strings.ContainsAny(word[:1], "\"'`()&") }),
		Manual:    slices.Contains(attributes, "confirm") || needsArgument(parameters),
		Uncertain: slices.ContainsFunc(attributes, changesHowItRuns),
	}
}

// attributeNames leaves out the arguments, as in [group('ci'), no-cd].
func attributeNames(words []string) (names []string) {
	for i, word := range words[1:] {
		if before := words[i]; before == "[" || before == "," {
			names = append(names, word)
		}
	}
	return names
}

func isForWindows(attributes []string) bool {
	isUnix := func(attribute string) bool {
		return attribute == "unix" || attribute == "linux" || attribute == "macos"
	}
	return slices.Contains(attributes, "windows") && !slices.ContainsFunc(attributes, isUnix)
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
