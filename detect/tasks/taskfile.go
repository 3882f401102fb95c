package tasks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"rein/internal/config"
)

var taskfileNames = []string{
	"Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml",
	"Taskfile.dist.yml", "taskfile.dist.yml", "Taskfile.dist.yaml", "taskfile.dist.yaml",
}

// IsTaskfile reports whether task reads a file of that name.
func IsTaskfile(name string) bool { return slices.Contains(taskfileNames, name) }

// plainKeys leave a task or a step sure to run, in the Taskfile's folder and environment.
var plainKeys = []string{"cmd", "cmds", "task", "deps", "desc", "summary", "silent", "aliases", "vars"}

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
	uncertain               bool
}

func (e *taskEntry) UnmarshalYAML(n *yaml.Node) error {
	type fields taskEntry
	switch n.Kind {
	case yaml.ScalarNode:
		return n.Decode(&e.text)
	case yaml.SequenceNode:
		return n.Decode(&e.Cmds)
	default:
		for pair := range slices.Chunk(n.Content, 2) {
			e.uncertain = e.uncertain || !slices.Contains(plainKeys, pair[0].Value)
		}
		return n.Decode((*fields)(e))
	}
}

// steps returns an entry and all that are inside it, but for its dependencies.
func (e *taskEntry) steps() []*taskEntry {
	if e == nil {
		return nil
	}
	steps := slices.Concat([]*taskEntry{e}, e.Cmd.steps(), e.Defer.steps())
	for i := range e.Cmds {
		steps = append(steps, e.Cmds[i].steps()...)
	}
	return steps
}

// taskfiles are a Taskfile and those that it includes.
type taskfiles struct {
	*reading
	vars map[string]string
}

// ReadTaskfile is task's Reader.
func ReadTaskfile(files Files, dir string) (Book, *config.Error) {
	t := taskfiles{newReading(files), map[string]string{}}
	t.read(t.first(dir, taskfileNames...), "", taskInclude{})
	return t.result()
}

func (t taskfiles) read(file, namespace string, how taskInclude) {
	if !t.enter(file) {
		return
	}
	text := t.Text(file)
	f, fault := config.DecodeYAML[taskfile](file, text)
	t.fail(fault)
	t.changesShell = t.changesShell || strings.Contains(text, "PATH:")
	for name, value := range f.Vars {
		t.vars[name] = value.Value
	}
	for _, name := range slices.Sorted(maps.Keys(f.Tasks)) {
		if slices.Contains(how.Excludes, name) {
			continue
		}
		entry := f.Tasks[name]
		task := t.task(file, namespace, &entry)
		task.Manual = task.Manual || how.Internal
		task.Uncertain = task.Uncertain || how.Taskfile != "" // an include may give it another folder
		for _, name := range append(entry.Aliases, name) {
			t.book[namespace+name] = task
			if short := strings.TrimSuffix(namespace, ":"); name == "default" && namespace != "" && t.book[short] == nil {
				t.book[short] = task
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Includes)) {
		include, inner := f.Includes[name], namespace
		if !include.Flatten {
			inner += name + ":"
		}
		included := path.Join(path.Dir(file), include.Taskfile)
		if ext := path.Ext(included); ext != ".yml" && ext != ".yaml" {
			included = t.first(included, taskfileNames...)
		}
		t.read(included, inner, include)
	}
}

func (t taskfiles) task(file, namespace string, e *taskEntry) *Task {
	isUnset := func(v yaml.Node) bool {
		_, isSet := t.vars[v.Value]
		return !isSet
	}
	task := &Task{
		Source: file,
		Manual: e.Internal || slices.ContainsFunc(e.Requires.Vars, isUnset) || !e.Prompt.IsZero(),
		Cached: !e.Sources.IsZero() || !e.Status.IsZero(),
	}
	var script, commands []string
	for _, step := range e.steps() {
		task.Uncertain = task.Uncertain || step.uncertain
		for _, dep := range step.Deps {
			if name := dep.text + dep.Task; name != "" {
				task.Needs = append(task.Needs, qualified(namespace, name))
			}
		}
		script, commands = append(script, step.text), append(commands, step.text)
		if step.Task != "" {
			called := qualified(namespace, step.Task)
			task.Calls, commands = append(task.Calls, called), append(commands, "task "+called)
		}
	}
	if e.Watch {
		script = append(script, "task --watch")
	}
	task.Script = expand(strings.Join(script, "\n"), "{{", "}}", t.vars)
	task.commands = func() (hidden []string) {
		for _, command := range commands {
			hidden = append(hidden, hideTemplates(command))
		}
		return hidden
	}
	return task
}

// qualified is a task's name in the book. One that starts with a colon is the root Taskfile's.
func qualified(namespace, name string) string {
	if atRoot, ok := strings.CutPrefix(name, ":"); ok {
		return atRoot
	}
	return namespace + name
}
