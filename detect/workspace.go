package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A memberCall is a command that runs scripts in the members of a Node workspace.
type memberCall struct {
	tool    string   // turbo, nx or lerna, if it is one of those
	filters []string // names or folders, perhaps as patterns; none means every member
	names   []string // the words that may be scripts
	withTop bool     // the workspace's own scripts run too
}

// filterFlags lists the words that a program takes before a filter.
func filterFlags(program string, recurses bool) string {
	switch {
	case program == "yarn" && recurses:
		return "--include --from"
	case program == "yarn":
		return "workspace"
	case program == "npm":
		return "-w --workspace"
	case program == "lerna":
		return "--scope"
	case program == "nx":
		return "-p --projects"
	case oneOf("pnpm bun turbo", program):
		return "-F --filter"
	default:
		return ""
	}
}

// parseMemberCall reads a command that starts with a package manager or with a workspace tool.
func parseMemberCall(words []string) (c memberCall, ok bool) {
	manager := words[0]
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		word, value, joined := strings.Cut(words[i], "=")
		next := func() string {
			if !joined && i+1 < len(words) {
				i++
				return words[i]
			}
			return value
		}
		switch {
		case oneOf("turbo nx lerna", word):
			c.tool, ok = word, true
		case oneOf(filterFlags(cmp.Or(c.tool, manager), ok), word):
			c.filters, ok = append(c.filters, strings.Split(next(), ",")...), true
		case oneOf("--exclude --ignore", word):
			c.filters = append(c.filters, "!"+next())
		case oneOf("-r --recursive recursive --workspaces -ws --ws workspaces", word) && oneOf("npm pnpm yarn bun", manager):
			ok = true
		case word == "--include-workspace-root":
			c.withTop = true
		case oneOf("--target --targets", word):
			c.names = append(c.names, strings.Split(next(), ",")...)
		case word != "" && word[0] != '-' && i > 0:
			c.names = append(c.names, strings.Split(word, ",")...)
		}
	}
	return c, ok
}

// chooses reports whether the filters select a member. One that rein cannot
// work out, such as "what changed since main", selects them all.
func (c memberCall) chooses(name, dir string) bool {
	chosen := !slices.ContainsFunc(c.filters, func(filter string) bool { return !strings.HasPrefix(filter, "!") })
	for _, filter := range c.filters {
		filter, excludes := strings.CutPrefix(filter, "!")
		pattern := strings.Trim(filter, "{}")
		// In a name, * also matches the slash after a scope.
		byName, _ := path.Match(strings.ReplaceAll(pattern, "/", " "), strings.ReplaceAll(name, "/", " "))
		matched := byName || pattern == base(name) || selects([]string{pattern, pattern + "/**"}, dir)
		if excludes && matched {
			return false
		}
		unknown := containsAny(filter, "...", "[", "$", "tag:") || strings.ContainsAny(pattern, "{}")
		chosen = chosen || (!excludes && (matched || unknown))
	}
	return chosen
}

// callsMembers follows a command into a workspace's members, and reports whether it is one that goes there.
func (w *walk) callsMembers(dir string, words []string) bool {
	c, ok := parseMemberCall(words)
	if !ok {
		return false
	}
	top := w.workspaceOf(dir)
	members := w.members(top)
	switch c.tool {
	case "turbo":
		c.names = w.withTurboDependencies(top, c.names)
	case "nx":
		members = slices.Clone(members)
		for _, file := range w.glob(top, "**/project.json") {
			members = append(members, folder(file))
		}
	}
	for _, m := range members {
		name := w.nodePackage(m).Name
		if project := w.nxProject(m).Name; c.tool == "nx" && project != "" {
			name = project
		}
		if c.chooses(name, relative(top, m)) {
			w.visitMember(c, m, name)
		}
	}
	for _, name := range c.names {
		if script, ok := strings.CutPrefix(name, "//#"); ok || c.withTop { // turbo's name for a script at the top
			w.visit(bookKey{scriptRunner, top}, script)
		}
	}
	return true
}

func (w *walk) visitMember(c memberCall, dir, member string) {
	for _, name := range c.names {
		// turbo writes web#lint for one member's script, and nx web:lint.
		name = strings.TrimPrefix(name, member+"#")
		if c.tool == "nx" {
			name = strings.TrimPrefix(name, member+":")
			w.visit(bookKey{"nx", dir}, name)
		}
		w.visit(bookKey{scriptRunner, dir}, name)
	}
}

// withTurboDependencies adds the tasks that turbo.json runs before the named ones.
func (t *tree) withTurboDependencies(top string, names []string) []string {
	type turboTasks map[string]struct{ DependsOn []string }
	file := t.shows(top, sign{files: "turbo.json turbo.jsonc"})
	if file == "" {
		return names
	}
	config := decodeJSON[struct{ Tasks, Pipeline turboTasks }](t, file)
	seen := map[string]bool{}
	for i := 0; i < len(names); i++ {
		name := names[i]
		if _, ok := config.Tasks["//#"+name]; ok && !seen[name] {
			names = append(names, "//#"+name)
		}
		for _, need := range slices.Concat(config.Tasks[name].DependsOn, config.Pipeline[name].DependsOn) {
			if !seen[name] {
				names = append(names, strings.TrimPrefix(need, "^"))
			}
		}
		seen[name] = true
	}
	return names
}
