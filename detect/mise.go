package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rein/detect/tasks"
)

// A later file's task replaces an earlier one's.
var (
	miseFiles   = []string{".config/mise/config.toml", ".config/mise.toml", ".mise/config.toml", "mise/config.toml", "mise.toml", ".mise.toml"}
	miseFolders = []string{"mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"}
)

// A miseTask is a command, a list of steps or a table.
type miseTask struct {
	tasks.Task
	aliases tomlStrings
}

func (m *miseTask) UnmarshalTOML(value any) error {
	switch v := value.(type) {
	case string:
		m.Script += v + "\n"
	case []any:
		for _, step := range v {
			_ = m.UnmarshalTOML(step)
		}
	case map[string]any:
		var needs tomlStrings
		for _, key := range []string{"depends", "depends_post", "task", "tasks"} {
			_ = needs.UnmarshalTOML(v[key])
		}
		for _, need := range needs {
			name, _, _ := strings.Cut(need, " ")
			m.Needs = append(m.Needs, name)
		}
		_, _, _ = m.UnmarshalTOML(v["run"]), m.UnmarshalTOML(v["file"]), m.aliases.UnmarshalTOML(v["alias"])
		usage, _ := v["usage"].(string)
		m.Manual = m.Manual || v["confirm"] != nil || miseNeedsArgument(usage)
		m.Cached = m.Cached || v["sources"] != nil
	}
	return nil
}

func miseNeedsArgument(usage string) bool {
	return slices.ContainsFunc(strings.Split(usage, "\n"), func(line string) bool {
		return containsAny(line, `arg "<`, "{{arg(", "{{ arg(") && !containsAny(line, "default", "var=true")
	})
}

func readMise(t *tree, dir string) tasks.Book {
	b := tasks.Book{}
	for _, name := range miseFiles {
		file := t.first(dir, name)
		if file == "" {
			continue
		}
		config, _ := decodeTOML[struct{ Tasks map[string]*miseTask }](t, file)
		for _, name := range slices.Sorted(maps.Keys(config.Tasks)) {
			m := config.Tasks[name]
			m.Source, m.Manual = file, m.Manual || miseNeedsArgument(m.Script)
			for _, name := range append(m.aliases, name) {
				b[name] = &m.Task
			}
		}
	}
	for _, name := range miseFolders {
		scripts := path.Join(dir, name)
		for _, file := range t.under(scripts) {
			data, _ := t.Read(file)
			script := &tasks.Task{Source: file, Script: string(data), Manual: miseNeedsArgument(string(data))}
			for line := range strings.Lines(script.Script) {
				if strings.HasPrefix(line, "#") && strings.Contains(line, "MISE") && strings.Contains(line, "depends") {
					script.Needs = append(script.Needs, quotedStrings(line[1:])...)
				}
				script.Cached = script.Cached || strings.Contains(line, "MISE sources")
			}
			b[strings.ReplaceAll(strings.TrimSuffix(relative(scripts, file), path.Ext(file)), "/", ":")] = script
		}
	}
	return b
}
