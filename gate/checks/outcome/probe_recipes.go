package outcome

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"rein/internal/config"
)

// recipes are a task runner's targets. They are nil where the file changes how
// programs are found or run.
type recipes map[string]*recipe

type recipe struct {
	needs, commands []string
	isFile          bool // unless it is phony
	opaque          bool // it is conditional, or in another language
}

func (all recipes) of(name string) *recipe {
	if all[name] == nil {
		all[name] = &recipe{}
	}
	return all[name]
}

// add takes a line as make and just write it: @ hides it, and - lets it fail.
func (r *recipe) add(line string) {
	command := strings.TrimLeft(line, "@+- \t")
	if strings.Contains(line[:len(line)-len(command)], "-") {
		command += " || true"
	}
	r.commands, r.opaque = append(r.commands, command), r.opaque || strings.HasPrefix(command, "#!")
}

func logicalLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\\\n", " "), "\n")
}

func readMakefile(text string) recipes {
	if regexp.MustCompile(`(?m)^[^\t#].*\bPATH\s*[:+?]*=|^PATH\b|^\.ONESHELL`).MatchString(text) {
		return nil
	}
	assignment := regexp.MustCompile(`^(?:export\s+)?(\w+)\s*([:?+!]*)=\s*(.*)`)
	all, values := recipes{}, map[string]string{}
	var current []*recipe
	var phony []string
	conditions := 0
	for _, line := range logicalLines(text) {
		if strings.HasPrefix(line, "\t") {
			for _, r := range current {
				r.add(line)
				r.opaque = r.opaque || conditions > 0
			}
			continue
		}
		line, _, _ = strings.Cut(strings.TrimSpace(line), "#")
		targets, rest, isRule := strings.Cut(line, ":")
		switch set := assignment.FindStringSubmatch(line); {
		case set != nil:
			if _, again := values[set[1]]; again || conditions > 0 || strings.Trim(set[2], ":") != "" {
				set[3] = "$(unknown)"
			}
			values[set[1]], current = set[3], nil
		case prefixes{"ifeq", "ifneq", "ifdef", "ifndef", "define "}.start(line):
			conditions++
		case line == "endif" || line == "endef":
			conditions--
		case targets == ".PHONY":
			phony = append(phony, strings.Fields(rest)...)
		case isRule:
			needs, inline, _ := strings.Cut(rest, ";")
			current = nil
			for _, name := range strings.Fields(targets) {
				r := all.of(name)
				r.needs, r.isFile = append(r.needs, strings.Fields(needs)...), true
				r.opaque = r.opaque || conditions > 0 || strings.Contains(needs, "$")
				r.add(inline)
				current = append(current, r)
			}
		}
	}
	for _, name := range phony {
		all.of(name).isFile = false
	}
	values["MAKE"] = "make"
	reference := regexp.MustCompile(`\$(\$|\(\w+\)|\{\w+\})`)
	for _, r := range all {
		for i, command := range r.commands {
			r.commands[i] = reference.ReplaceAllStringFunc(command, func(ref string) string {
				if ref == "$$" {
					return "$"
				}
				if value, ok := values[ref[2:len(ref)-1]]; ok {
					return value
				}
				return "${unknown}"
			})
		}
	}
	return all
}

func readJustfile(text string) recipes {
	if regexp.MustCompile(`(?m)^(export\s+PATH\b|set\s+(shell|working-directory))`).MatchString(text) {
		return nil
	}
	header, expression := regexp.MustCompile(`^@?([\w-]+)[^:]*:([^=].*|)$`), regexp.MustCompile(`\{\{.*?\}\}`)
	all, current, attributed := recipes{}, &recipe{}, false
	for _, line := range logicalLines(text) {
		switch m := header.FindStringSubmatch(line); {
		case m != nil:
			needs, _, _ := strings.Cut(m[2], "#")
			current = all.of(m[1])
			current.needs, current.opaque, attributed = strings.Fields(needs), attributed, false
		case strings.HasPrefix(line, "["):
			attributed = attributed || !prefixes{"[group", "[doc", "[private]"}.start(line)
		case unindent(line) != line:
			current.add(expression.ReplaceAllLiteralString(line, "${unknown}"))
		}
	}
	return all
}

// A taskNode is a task or one of its steps. Each may be a command, a list or a table.
type taskNode struct {
	Cmd, Task  string
	Cmds, Deps []taskNode
	Other      map[string]yaml.Node `yaml:",inline"`
}

func (t *taskNode) UnmarshalYAML(node *yaml.Node) error {
	type table taskNode
	switch node.Kind {
	case yaml.ScalarNode:
		return node.Decode(&t.Cmd)
	case yaml.SequenceNode:
		return node.Decode(&t.Cmds)
	default:
		return node.Decode((*table)(t))
	}
}

// plain reports whether it always runs, in the Taskfile's folder and environment.
func (t *taskNode) plain() bool {
	for key := range t.Other {
		if key != "desc" && key != "summary" && key != "silent" && key != "aliases" && key != "vars" {
			return false
		}
	}
	return true
}

func readTaskfile(text string) recipes {
	var file struct{ Tasks map[string]taskNode }
	if strings.Contains(text, "PATH:") || config.CheckYAML("", text) != nil || yaml.Unmarshal([]byte(text), &file) != nil {
		return nil
	}
	all, expression := recipes{}, regexp.MustCompile(`\{\{.*?\}\}`)
	for name, task := range file.Tasks {
		r := all.of(name)
		for _, dep := range task.Deps {
			r.needs = append(r.needs, dep.Cmd+dep.Task)
		}
		for _, step := range append(task.Cmds, task) {
			if r.opaque = r.opaque || !step.plain(); step.Task != "" {
				step.Cmd = "task " + step.Task
			}
			r.commands = append(r.commands, expression.ReplaceAllLiteralString(step.Cmd, "${unknown}"))
		}
	}
	return all
}
