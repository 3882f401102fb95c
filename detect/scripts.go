package detect

import (
	"encoding/json"
	"path"
	"strings"

	"rein/detect/tasks"
)

// steps is one command, or a list of them. Any other value is empty.
type steps []string

func (s *steps) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*s = steps{one}
	} else {
		_ = json.Unmarshal(data, (*[]string)(s))
	}
	return nil
}

func readComposer(t *tree, dir string) tasks.Book {
	b, file := tasks.Book{}, t.first(dir, "composer.json")
	if file == "" {
		return b
	}
	var scripts map[string]steps // PHP writes an empty object as [], which is no fault
	_ = json.Unmarshal(decodeJSON[struct{ Scripts json.RawMessage }](t, file).Scripts, &scripts)
	for name, script := range scripts {
		b[name] = &tasks.Task{Source: file, Script: strings.Join(script, "\n")}
		for _, step := range script {
			if called, ok := strings.CutPrefix(step, "@"); ok {
				called, _, _ = strings.Cut(called, " ")
				b[name].Calls = append(b[name].Calls, called)
			}
		}
	}
	return b
}

// A denoTask is a command, or an object that holds one.
type denoTask struct {
	Command      string
	Dependencies []string
}

func (d *denoTask) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &d.Command)
	}
	type plain denoTask
	return json.Unmarshal(data, (*plain)(d))
}

func readDenoTasks(t *tree, dir string) tasks.Book {
	b, file := tasks.Book{}, t.first(dir, "deno.json", "deno.jsonc")
	if file == "" {
		return b
	}
	for name, task := range decodeJSON[struct{ Tasks map[string]denoTask }](t, file).Tasks {
		b[name] = &tasks.Task{Source: file, Script: task.Command, Needs: task.Dependencies}
	}
	return b
}

// An nxTarget runs commands, or an executor with options.
type nxTarget struct {
	Command   string
	Executor  string
	DependsOn steps
	Options   struct {
		Command    string
		Commands   steps
		Fix, Watch json.RawMessage
	}
}

// readNxTargets writes an executor's options as flags, so that the hazards match them.
func readNxTargets(t *tree, dir string) tasks.Book {
	b, file := tasks.Book{}, path.Join(dir, "project.json")
	for name, target := range t.nxProject(dir).Targets {
		script := target.Executor
		if string(target.Options.Fix) == "true" {
			script += " --fix"
		}
		if string(target.Options.Watch) == "true" {
			script += " --watch"
		}
		lines := append([]string{script, target.Command, target.Options.Command}, target.Options.Commands...)
		b[name] = &tasks.Task{Source: file, Script: strings.Join(lines, "\n"), Needs: target.DependsOn}
	}
	return b
}

type nxProject struct {
	Name    string
	Targets map[string]nxTarget
}

// nxProject is empty where the file cannot be read, since other tools use its name too.
func (t *tree) nxProject(dir string) (p nxProject) {
	if file := t.first(dir, "project.json"); file != "" {
		t.readable(func(t *tree) { p = decodeJSON[nxProject](t, file) })
	}
	return p
}
