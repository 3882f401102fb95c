package detect

import (
	"path"
	"slices"
	"strings"
)

type makefile struct {
	*tree
	dir     string
	seen    includes
	vars    map[string]string
	recipes map[string][]*makeRule
}

type makeRule struct {
	source        string
	needs, recipe []string
}

func readMakefile(t *tree, dir string) book {
	m := makefile{t, dir, includes{}, map[string]string{"MAKE": "make", "CURDIR": "."}, map[string][]*makeRule{}}
	m.read(t.first(dir, "GNUmakefile", "makefile", "Makefile"))
	phony := map[string]bool{}
	for _, rule := range m.recipes[".PHONY"] {
		for _, name := range rule.needs {
			phony[name] = true
		}
	}
	b := book{}
	for name, rules := range m.recipes {
		// Unless it is phony, make does nothing where a file or folder has the target's name.
		target := &task{source: rules[0].source, cached: !phony[name]}
		var recipe []string
		for _, rule := range rules {
			target.needs, recipe = append(target.needs, rule.needs...), append(recipe, rule.recipe...)
		}
		target.script = strings.ReplaceAll(m.expand(strings.Join(recipe, "\n")), "$@", name)
		b[name] = target
	}
	return b
}

func (m *makefile) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	return expand(expand(text, "$(", ")", m.vars), "${", "}", m.vars)
}

// read takes both branches of each conditional.
func (m *makefile) read(file string) {
	if !m.seen.enter(m.tree, file) {
		return
	}
	var rule *makeRule
	var defining string
	var body []string
	for line := range strings.Lines(strings.ReplaceAll(m.text(file), "\\\n", " ")) {
		if defining != "" {
			if strings.HasPrefix(strings.TrimSpace(line), "endef") {
				m.vars[defining], defining, body = strings.Join(body, ""), "", nil
			} else {
				body = append(body, line)
			}
			continue
		}
		if prefix := m.vars[".RECIPEPREFIX"]; rule != nil && (line[0] == '\t' || prefix != "" && line[0] == prefix[0]) {
			rule.recipe = append(rule.recipe, line[1:])
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) > 1 && oneOf("export override", words[0]) {
			words = words[1:]
		}
		if len(words) == 0 || oneOf("ifeq ifneq ifdef ifndef else endif", words[0]) {
			continue
		}
		rule = nil
		switch line = strings.Join(words, " "); {
		case words[0] == "define" && len(words) > 1:
			defining = words[1]
		case oneOf("include -include sinclude", words[0]):
			m.include(line[len(words[0]):])
		default:
			rule = m.statement(file, line)
		}
	}
}

func (m *makefile) include(names string) {
	for name := range strings.FieldsSeq(m.expand(names)) {
		name = path.Join(m.dir, strings.TrimSuffix(name, ")")) // as in $(wildcard *.mk)
		if !strings.Contains(name, "*") {
			m.read(name)
			continue
		}
		for _, file := range m.children(folder(name)) {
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
		name := strings.TrimRight(left, " +?!")
		if strings.HasSuffix(left, "+") && len(m.vars[name]) < maxExpansion {
			value = m.vars[name] + " " + value
		}
		if _, set := m.vars[name]; !set || !strings.HasSuffix(left, "?") {
			m.vars[name] = strings.TrimSpace(value)
		}
		return nil
	}
	needs, recipe, _ := strings.Cut(right, ";")
	if indexOutsideBrackets(needs, "=") >= 0 {
		return nil // a variable for that target
	}
	rule := &makeRule{file, slices.DeleteFunc(strings.Fields(m.expand(needs)), func(n string) bool { return n == "|" }), []string{recipe}}
	for target := range strings.FieldsSeq(m.expand(left)) {
		m.recipes[target] = append(m.recipes[target], rule)
	}
	return rule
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
