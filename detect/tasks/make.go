package tasks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"rein/internal/config"
)

type makefile struct {
	*reading
	dir string
	// vars has each variable's likeliest value, and settled the value of those that can have no other.
	vars, settled map[string]string
	rules         map[string][]*makeRule // by target
	doubts        int                    // the conditionals and guessed includes around the present line
}

type makeRule struct {
	source        string
	needs, recipe []string
	uncertain     bool
}

// ReadMakefile is make's Reader.
func ReadMakefile(files Files, dir string) (Book, *config.Error) {
	m := &makefile{
		reading: newReading(files), dir: dir, rules: map[string][]*makeRule{},
		vars: map[string]string{"MAKE": "make", "CURDIR": "."}, settled: map[string]string{"MAKE": "make"},
	}
	m.read(m.first(dir, "GNUmakefile", "makefile", "Makefile"))
	phony := map[string]bool{}
	for _, rule := range m.rules[".PHONY"] {
		for _, name := range rule.needs {
			phony[name] = true
		}
	}
	for name := range m.rules {
		// Unless it is phony, make does nothing where a file or folder has the target's name.
		m.book[name] = m.target(name)
		m.book[name].Cached = !phony[name]
	}
	m.changesShell = m.changesShell || m.rules[".ONESHELL"] != nil
	return m.result()
}

func (m *makefile) target(name string) *Task {
	task := &Task{Source: m.rules[name][0].source}
	var recipe []string
	for _, rule := range m.rules[name] {
		mayReplace := len(recipe) > 0 && len(rule.recipe) > 0
		task.Uncertain = task.Uncertain || rule.uncertain || mayReplace
		task.Needs, recipe = append(task.Needs, rule.needs...), append(recipe, rule.recipe...)
	}
	task.Script = strings.ReplaceAll(expandMake(strings.Join(recipe, "\n"), m.vars), "$@", name)
	task.commands = func() (commands []string) {
		for _, line := range recipe {
			// $$ is the shell's own $, and what follows it is no variable of make's.
			parts := strings.Split(line, "$$")
			for i, part := range parts {
				parts[i] = expandMake(part, m.settled)
			}
			commands = append(commands, shellCommand(strings.Join(parts, "$")))
		}
		return commands
	}
	return task
}

func expandMake(text string, vars map[string]string) string {
	// A value in one kind of bracket may refer to a variable in the other.
	for pass := 0; pass < 2 && strings.Contains(text, "$"); pass++ {
		text = expand(expand(text, "$(", ")", vars), "${", "}", vars)
	}
	return text
}

// read takes both branches of each conditional.
func (m *makefile) read(file string) {
	if !m.enter(file) {
		return
	}
	text := strings.ReplaceAll(m.Text(file), "\\\n", " ")
	m.changesShell = m.changesShell || setsPath(text)
	var rule *makeRule
	var defining string
	var body []string
	for line := range strings.Lines(text) {
		if defining != "" {
			if strings.HasPrefix(strings.TrimSpace(line), "endef") {
				m.unsettle(defining)
				m.vars[defining], defining, body = strings.Join(body, ""), "", nil
			} else {
				body = append(body, line)
			}
			continue
		}
		if rule != nil && m.isRecipe(line) {
			rule.recipe = append(rule.recipe, line[1:])
			rule.uncertain = rule.uncertain || m.doubts > 0
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) > 1 && (words[0] == "export" || words[0] == "override") {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		switch words[0] {
		case "ifeq", "ifneq", "ifdef", "ifndef":
			m.doubts++
		case "else":
		case "endif":
			m.doubts--
		case "define":
			rule = nil
			if len(words) > 1 {
				defining = words[1]
			}
		case "include", "-include", "sinclude":
			rule = nil
			m.include(strings.Join(words[1:], " "))
		default:
			rule = m.statement(file, strings.Join(words, " "))
		}
	}
}

func (m *makefile) isRecipe(line string) bool {
	prefix := m.vars[".RECIPEPREFIX"]
	return line[0] == '\t' || (prefix != "" && line[0] == prefix[0])
}

// setsPath looks anywhere outside the recipes, since PATH may be set for one target or inside SHELL.
func setsPath(text string) bool {
	return strings.Contains(text, "PATH") && regexp.MustCompile(`(?m)^([^\t#\n].*)?\bPATH\s*[:+?]*=`).MatchString(text)
}

func (m *makefile) include(names string) {
	if !m.isSettled(names) {
		m.doubts++
		defer func() { m.doubts-- }()
	}
	for name := range strings.FieldsSeq(expandMake(names, m.vars)) {
		name = path.Join(m.dir, strings.TrimSuffix(name, ")")) // as in $(wildcard *.mk)
		if !strings.Contains(name, "*") {
			m.read(name)
			continue
		}
		for _, file := range m.Children(path.Dir(name)) {
			if ok, _ := path.Match(name, file); ok {
				m.read(file)
			}
		}
	}
}

// statement takes an assignment, or the first line of a rule, which it returns.
func (m *makefile) statement(file, line string) *makeRule {
	i := indexOutsideBrackets(line, ":=")
	if i < 0 {
		return nil
	}
	left, right := line[:i], strings.TrimLeft(line[i:], ":")
	if value, assigns := strings.CutPrefix(right, "="); assigns {
		m.assign(left, value)
		return nil
	}
	needs, inline, hasInline := strings.Cut(right, ";")
	if at := indexOutsideBrackets(needs, "="); at >= 0 { // a variable for that target
		for name := range strings.FieldsSeq(strings.TrimRight(needs[:at], ":+?!")) {
			m.unsettle(name)
		}
		return nil
	}
	rule := &makeRule{source: file, uncertain: m.doubts > 0 || !m.isSettled(left+needs)}
	rule.needs = slices.DeleteFunc(strings.Fields(expandMake(needs, m.vars)), func(need string) bool { return need == "|" })
	if hasInline {
		rule.recipe = []string{inline}
	}
	for _, target := range wordsOutsideBrackets(expandMake(left, m.vars)) {
		m.rules[target] = append(m.rules[target], rule)
	}
	return rule
}

// assign takes a variable's name with the +, ? or ! that stands before the equals sign.
func (m *makefile) assign(left, value string) {
	name := strings.TrimRight(left, " +?!")
	operator := strings.TrimSpace(left[len(name):])
	old, isSet := m.vars[name]
	if _, isMentioned := m.settled[name]; isMentioned || operator != "" || m.doubts > 0 {
		m.unsettle(name)
	} else {
		m.settled[name] = strings.TrimSpace(value)
	}
	if operator == "+" && len(old) < maxExpansion {
		value = old + " " + value
	}
	if !isSet || operator != "?" {
		m.vars[name] = strings.TrimSpace(value)
	}
}

func (m *makefile) isSettled(text string) bool {
	return !strings.Contains(expandMake(text, m.settled), "$")
}

func (m *makefile) unsettle(name string) { m.settled[name] = unknown }

// wordsOutsideBrackets keeps a call such as $(shell find . -name build) in one piece, since its arguments are no targets.
func wordsOutsideBrackets(text string) (words []string) {
	for text != "" {
		end := indexOutsideBrackets(text, " \t\n")
		if end < 0 {
			return append(words, text)
		}
		if end > 0 {
			words = append(words, text[:end])
		}
		text = text[end+1:]
	}
	return words
}

func indexOutsideBrackets(text, chars string) int {
	depth := 0
	for i, r := range text {
		switch {
		case r == '(' || r == '{':
			depth++
		case r == ')' || r == '}':
			depth--
		case depth == 0 && strings.ContainsRune(chars, r):
			return i
		}
	}
	return -1
}
