package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var taskfileNames = []string{
	"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml",
	"Taskfile.dist.yml", "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
}

type taskfile struct {
	Includes map[string]taskInclude
	Vars     map[string]yaml.Node
	Tasks    map[string]taskEntry
}

type taskInclude struct {
	Taskfile          string
	Flatten, Internal bool
	Excludes          []string
}

func (i *taskInclude) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.ScalarNode {
		return n.Decode(&i.Taskfile)
	}
	type fields taskInclude
	return n.Decode((*fields)(i))
}

// A taskEntry is a task, or one of its steps. Each may be a command, a list or a table.
type taskEntry struct {
	Task                    string
	Cmd, Defer              *taskEntry
	Cmds, Deps              []taskEntry
	Aliases                 []string
	Internal, Watch         bool
	Prompt, Sources, Status yaml.Node
	Requires                struct{ Vars []yaml.Node }
	text                    string
}

func (e *taskEntry) UnmarshalYAML(n *yaml.Node) error {
	type fields taskEntry
	switch n.Kind {
	case yaml.ScalarNode:
		return n.Decode(&e.text)
	case yaml.SequenceNode:
		return n.Decode(&e.Cmds)
	default:
		return n.Decode((*fields)(e))
	}
}

// steps returns the commands that an entry runs, and the tasks.
func (e *taskEntry) steps() (commands, tasks []string) {
	if e == nil {
		return nil, nil
	}
	commands, tasks = []string{e.text}, []string{e.Task}
	for _, dep := range e.Deps {
		tasks = append(tasks, dep.text, dep.Task)
	}
	inner := []*taskEntry{e.Cmd, e.Defer}
	for i := range e.Cmds {
		inner = append(inner, &e.Cmds[i])
	}
	for _, step := range inner {
		c, t := step.steps()
		commands, tasks = append(commands, c...), append(tasks, t...)
	}
	return commands, slices.DeleteFunc(tasks, func(name string) bool { return name == "" })
}

func readTaskfile(t *tree, dir string) book {
	b, seen, vars := book{}, includes{}, map[string]string{}
	var read func(file, namespace string, how taskInclude)
	read = func(file, namespace string, how taskInclude) {
		if !seen.enter(t, file) {
			return
		}
		f := decodeYAML[taskfile](t, file)
		for name, value := range f.Vars {
			vars[name] = value.Value
		}
		for _, name := range slices.Sorted(maps.Keys(f.Tasks)) {
			if slices.Contains(how.Excludes, name) {
				continue
			}
			e := f.Tasks[name]
			commands, needs := e.steps()
			for i, need := range needs {
				if needs[i] = namespace + need; need[0] == ':' {
					needs[i] = need[1:]
				}
			}
			if e.Watch {
				commands = append(commands, "task --watch")
			}
			unset := slices.ContainsFunc(e.Requires.Vars, func(v yaml.Node) bool { _, set := vars[v.Value]; return !set })
			found := &task{
				source: file, script: expand(strings.Join(commands, "\n"), "{{", "}}", vars), needs: needs,
				manual: how.Internal || e.Internal || unset || !e.Prompt.IsZero(), cached: !e.Sources.IsZero() || !e.Status.IsZero(),
			}
			for _, name := range append(e.Aliases, name) {
				if b[namespace+name] = found; name == "default" && namespace != "" && b[namespace[:len(namespace)-1]] == nil {
					b[namespace[:len(namespace)-1]] = found
				}
			}
		}
		for _, name := range slices.Sorted(maps.Keys(f.Includes)) {
			include, inner := f.Includes[name], namespace
			if !include.Flatten {
				inner += name + ":"
			}
			included := path.Join(folder(file), include.Taskfile)
			if !oneOf(".yml .yaml", path.Ext(included)) {
				included = t.first(included, taskfileNames...)
			}
			read(included, inner, include)
		}
	}
	read(t.first(dir, taskfileNames...), "", taskInclude{})
	return b
}
