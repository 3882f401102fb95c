package detect

import (
	"path"
	"slices"
	"strings"

	"rein/internal/disk"

	"rein/detect/tasks"
)

// goIgnores reports whether ./... leaves out a folder.
func goIgnores(name string) bool {
	return name == "testdata" || name == "vendor" || name[0] == '.' || name[0] == '_'
}

func findGo(t *tree, dir string, marked []string) finding {
	f := finding{covered: marked}
	modules := slices.Clone(marked)
	work := t.nearest(dir, "go.work")
	members := goWorkMembers(folder(work), t.text(work))
	for _, m := range members {
		if disk.Holds(dir, m) && !passes(dir, m, goIgnores) {
			modules = append(modules, m)
		}
	}
	slices.Sort(modules)
	modules = slices.Compact(modules)
	for _, m := range modules {
		source := t.first(m, "go.mod")
		if source == "" {
			continue
		}
		has := func(suffix string) bool {
			return slices.ContainsFunc(t.under(m), func(file string) bool {
				return strings.HasSuffix(file, suffix) && !passes(m, file, goIgnores) && owns(m, file, modules) && !t.pinsTools(file)
			})
		}
		if len(modules) > 1 && !has(".go") {
			continue // go vet fails where there is no package
		}
		env := ""
		if nearest := t.nearest(m, "go.work"); nearest != "" && !slices.Contains(goWorkMembers(folder(nearest), t.text(nearest)), m) {
			env = "GOWORK=off " // go refuses a module that its workspace does not list
		}
		if config := t.nearest(m, ".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json"); config != "" {
			f.add(Lint, m, env+"golangci-lint run --fix=false ./...", config)
		} else {
			f.add(Lint, m, env+"go vet ./...", source)
		}
		f.add(Build, m, env+"go build -o /dev/null ./...", source)
		f.addTest(m, env+"go test ./...", source, has("_test.go"))
	}
	return f
}

// modulesMissed returns the nested modules whose tests a task plainly leaves out,
// since ./... stops at each go.mod.
func (t *tree) modulesMissed(dir string, p Project, test *tasks.Task) (missed []string) {
	if t.first(dir, "go.mod") == "" || !strings.Contains(test.Script, " ./...") || containsAny(test.Script, "cd ", "-C ") {
		return nil
	}
	for _, c := range p.Commands {
		if c.Slot == Test && c.Dir != dir && base(c.Source) == "go.mod" && !strings.Contains(test.Script, relative(dir, c.Dir)+"/") {
			missed = append(missed, c.Dir)
		}
	}
	return missed
}

// pinsTools reports whether a file only records the versions of tools, and is never built.
func (t *tree) pinsTools(file string) bool {
	return base(file) == "tools.go" && strings.Contains(t.text(file), "//go:build ")
}

// goWorkMembers returns the folders that a go.work in dir uses.
func goWorkMembers(dir, text string) (members []string) {
	inUse := false
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "//")
		line = strings.TrimSpace(line)
		if !inUse {
			rest, ok := strings.CutPrefix(line, "use")
			if !ok {
				continue
			}
			line, inUse = strings.CutPrefix(strings.TrimSpace(rest), "(")
		}
		line, closed := strings.CutSuffix(line, ")")
		inUse = inUse && !closed
		if line = strings.Trim(line, " \t\"`"); line != "" && !path.IsAbs(line) && !strings.HasPrefix(path.Join(dir, line), "..") {
			members = append(members, path.Join(dir, line))
		}
	}
	return members
}
