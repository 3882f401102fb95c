package detect

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"rein/detect/tasks"
)

type nodePackage struct {
	Name            string
	PackageManager  string
	Workspaces      nodeWorkspaces
	Scripts         map[string]nodeScript
	Dependencies    map[string]json.RawMessage
	DevDependencies map[string]json.RawMessage
}

// A nodeScript is empty if it is not a string: people keep comments there in arrays.
type nodeScript string

func (s *nodeScript) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*string)(s))
	return nil
}

// nodeWorkspaces is a list of patterns, bare or under "packages".
type nodeWorkspaces struct{ Packages []string }

func (w *nodeWorkspaces) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, (*struct{ Packages []string })(w))
	}
	return json.Unmarshal(data, &w.Packages)
}

func (p *nodePackage) needs(name string) bool {
	return p.Dependencies[name] != nil || p.DevDependencies[name] != nil
}

// nodePackage is empty where dir has no package.json.
func (t *tree) nodePackage(dir string) *nodePackage {
	if t.packages[dir] == nil {
		var p nodePackage
		if file := t.first(dir, "package.json"); file != "" {
			p = decodeJSON[nodePackage](t, file)
		}
		t.packages[dir] = &p
	}
	return t.packages[dir]
}

// isNodeProject is false for a package.json that only sets, say, the type of its modules.
func (t *tree) isNodeProject(dir string) (is bool) {
	return !t.readable(func(t *tree) {
		p := t.nodePackage(dir)
		is = len(p.Scripts)+len(p.Dependencies)+len(p.DevDependencies)+len(t.workspacePatterns(dir)) > 0
	}) || is
}

func (t *tree) workspacePatterns(dir string) []string {
	if file := t.first(dir, "pnpm-workspace.yaml"); file != "" {
		return decodeYAML[nodeWorkspaces](t, file).Packages
	}
	if patterns := t.nodePackage(dir).Workspaces.Packages; len(patterns) > 0 || t.shows(dir, sign{files: "lerna.json"}) == "" {
		return patterns
	}
	return decodeJSON[struct{ Packages []string }](t, path.Join(dir, "lerna.json")).Packages
}

// members returns the folders of a workspace's packages.
func (t *tree) members(top string) []string {
	if known, ok := t.workspaces[top]; ok {
		return known
	}
	var members []string
	if patterns := t.workspacePatterns(top); len(patterns) > 0 {
		for _, file := range t.glob(top, "*/**/package.json") {
			if base(file) == "package.json" && selects(patterns, relative(top, folder(file))) {
				members = append(members, folder(file))
			}
		}
	}
	slices.Sort(members)
	t.workspaces[top] = members
	return members
}

// workspaceOf returns the top of the workspace that dir is a member of, or else dir.
func (t *tree) workspaceOf(dir string) string {
	for above := dir; above != "."; {
		if above = folder(above); selects(t.workspacePatterns(above), relative(above, dir)) {
			return above
		}
	}
	return dir
}

var lockfiles = []struct{ name, manager string }{
	{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	{"package-lock.json", "npm"}, {"npm-shrinkwrap.json", "npm"}, {"pnpm-workspace.yaml", "pnpm"},
}

// LockedBy returns the Node package manager whose lock file a folder has, or "".
func LockedBy(has func(name string) bool) string {
	for _, l := range lockfiles {
		if has(l.name) {
			return l.manager
		}
	}
	return ""
}

func (t *tree) packageManager(top string) string {
	declared, _, _ := strings.Cut(t.nodePackage(top).PackageManager, "@")
	for _, l := range lockfiles {
		if l.manager == declared {
			return declared
		}
	}
	return cmp.Or(LockedBy(func(name string) bool { return t.first(top, name) != "" }), "npm")
}

func readScripts(t *tree, dir string) tasks.Book {
	b := tasks.Book{}
	scripts := t.nodePackage(dir).Scripts
	for name, script := range scripts {
		if !strings.Contains(string(script), "no test specified") {
			around := []string{"pre" + name, "post" + name}
			b[name] = &tasks.Task{Source: path.Join(dir, "package.json"), Script: string(script), Needs: around}
		}
	}
	return b
}

// A nodeFolder is a package, with the workspace that installs its tools.
type nodeFolder struct {
	*tree
	dir, top, manager string
}

func (n nodeFolder) needs(name string) bool {
	return n.nodePackage(n.dir).needs(name) || n.nodePackage(n.top).needs(name)
}

// tool runs an installed program, and never fetches one as npx would.
func (n nodeFolder) tool(command string) string {
	if n.manager == "yarn" && n.nodePackage(n.dir).needs(strings.Replace(strings.Fields(command)[0], "tsc", "typescript", 1)) {
		return "yarn run " + command // Plug'n'Play has no node_modules/.bin
	}
	return command
}

// script returns the command for the slot's script, or "".
func (n nodeFolder) script(slot Slot) string {
	name, chosen := n.choose(scriptRunner, n.dir, slot)
	if chosen == nil {
		return ""
	}
	run := n.manager + " run " + name
	switch {
	case containsAny(chosen.Script, "react-scripts test", "craco test", "react-app-rewired test"):
		run = "CI=true " + run // or it watches
	case strings.HasPrefix(chosen.Script, "ng test") && !strings.Contains(chosen.Script, "watch"):
		if n.manager == "npm" {
			run += " --"
		}
		run += " --watch=false"
	}
	return run
}

func findNode(t *tree, dir string, _ []string) (f finding) {
	top := t.workspaceOf(dir)
	here := nodeFolder{t, dir, top, t.packageManager(top)}
	f.covered = slices.Clone(t.members(dir))
	members := t.inBuildOrder(f.covered)
	for _, slot := range []Slot{Lint, Typecheck, Build, Test, Integration} {
		before := len(f.commands)
		if run := here.script(slot); run != "" {
			f.add(slot, dir, run, path.Join(dir, "package.json"))
			here.addMissed(&f, slot, run, members)
			continue
		}
		if slot == Lint {
			here.addLinter(&f)
		}
		for _, m := range members {
			here.member(m).addOwn(&f, slot)
		}
		if len(f.commands) == before && slot == Typecheck {
			here.addTypecheck(&f)
		} else if len(f.commands) == before && slot == Test {
			here.addTestRunner(&f)
		}
	}
	for _, d := range append([]string{dir}, members...) {
		here.member(d).addRender(&f)
	}
	f.hasTests = readScripts(t, dir)["test"] != nil
	return f
}

func (n nodeFolder) member(dir string) nodeFolder { return nodeFolder{n.tree, dir, n.top, n.manager} }

// addOwn adds a workspace member's command for a slot.
func (n nodeFolder) addOwn(f *finding, slot Slot) {
	switch run := n.script(slot); {
	case run != "":
		f.add(slot, n.dir, run, path.Join(n.dir, "package.json"))
	case slot == Typecheck:
		n.addTypecheck(f)
	case slot == Lint:
		n.addLinter(f)
	}
}

// addMissed deals with the members that the workspace's own command for a slot does not enter.
func (n nodeFolder) addMissed(f *finding, slot Slot, run string, members []string) {
	top := n.walkCommand(n.dir, run)
	for _, m := range members {
		switch {
		case top.entered[m]:
		case slot == Lint:
			var own finding
			n.member(m).addOwn(&own, Lint)
			if len(own.commands) > 0 && top.missesLinterOf(n.walkCommand(m, own.commands[0].Run)) && !passes(n.dir, m, isAside) {
				f.commands = append(f.commands, own.commands...)
			}
		case !slot.RunsTests(), n.member(m).script(slot) == "":
		case top.starts("jest vitest wsrun moon") && len(top.entered) == 0: // these find the members' tests themselves
		case len(top.entered) == 0 && !top.starts("turbo nx lerna"):
			n.member(m).addOwn(f, slot)
		case slot == Test && len(top.entered) > 0: // a filter leaves it out on purpose, so it is named and not run
			f.covered = slices.DeleteFunc(f.covered, func(dir string) bool { return dir == m })
		}
	}
}

// linters only report, once they are without their fixFlags.
const (
	linters  = "eslint biome oxlint stylelint xo standard tslint prettier"
	fixFlags = "--fix --write --unsafe --apply --apply-unsafe"
)

func (w *walk) missesLinterOf(member *walk) bool {
	return slices.ContainsFunc(strings.Fields(linters), func(linter string) bool { return member.starts(linter) && !w.starts(linter) })
}

// addLinter is for a lint script that only starts a linter, and has it fix what it finds.
func (n nodeFolder) addLinter(f *finding) {
	script := string(n.nodePackage(n.dir).Scripts["lint"])
	words := slices.DeleteFunc(strings.Fields(script), func(word string) bool { return oneOf(fixFlags, word) })
	// Without --write, prettier prints the files and passes.
	if len(words) == 0 || !oneOf(linters, words[0]) || words[0] == "prettier" || strings.Contains(script, "--fix-") {
		return
	}
	if len(simpleCommands(script)) == 1 && hazardOf(words) == "" {
		f.add(Lint, n.dir, n.tool(strings.Join(words, " ")), path.Join(n.dir, "package.json"))
	}
}

// inBuildOrder puts each member after those that it depends on.
func (t *tree) inBuildOrder(members []string) (ordered []string) {
	byName, seen := map[string]string{}, map[string]bool{"": true}
	for _, m := range members {
		byName[t.nodePackage(m).Name] = m
	}
	var visit func(string)
	visit = func(m string) {
		if seen[m] {
			return
		}
		seen[m] = true
		p := t.nodePackage(m)
		for _, name := range append(slices.Sorted(maps.Keys(p.Dependencies)), slices.Sorted(maps.Keys(p.DevDependencies))...) {
			visit(byName[name])
		}
		ordered = append(ordered, m)
	}
	for _, m := range members {
		visit(m)
	}
	return ordered
}

type tsconfig struct {
	Files, Include []string
	References     []struct{ Path string }
}

func (n nodeFolder) addTypecheck(f *finding) {
	source := n.first(n.dir, "tsconfig.json")
	if source == "" || !n.needs("typescript") {
		return
	}
	tsc := "tsc"
	if n.needs("vue-tsc") {
		tsc = "vue-tsc"
	}
	config := decodeJSON[tsconfig](n.tree, source)
	if len(config.References) == 0 || len(config.Files)+len(config.Include) > 0 || config.Files == nil && config.Include == nil {
		f.add(Typecheck, n.dir, n.tool(tsc+" --noEmit"), source)
		return
	}
	// This file only lists others, and checking it would check nothing.
	var each []string
	for _, r := range config.References {
		file := path.Join(n.dir, r.Path)
		if !strings.HasSuffix(file, ".json") {
			file = path.Join(file, "tsconfig.json")
		}
		if len(decodeJSON[tsconfig](n.tree, file).References) > 0 {
			each = []string{n.tool(tsc + " --build")} // one is checked against another's output
			break
		}
		each = append(each, n.tool(tsc+" --noEmit -p "+quote(r.Path)))
	}
	f.add(Typecheck, n.dir, strings.Join(each, " && "), source)
}

func isNodeTest(name string) bool {
	stem := name[:max(0, strings.LastIndexByte(name, '.'))]
	return strings.HasSuffix(stem, ".test") || strings.HasSuffix(stem, ".spec") || stem == "test"
}

// addTestRunner is for a package without a test script that can be used.
func (n nodeFolder) addTestRunner(f *finding) {
	files := n.under(n.dir)
	i := slices.IndexFunc(files, func(file string) bool {
		return (isNodeTest(base(file)) && !strings.HasSuffix(file, ".py") && !strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, ".rs") ||
			strings.Contains(file, "__tests__/")) && !strings.Contains(file, "node_modules/")
	})
	source := path.Join(n.dir, "package.json")
	switch {
	case n.needs("vitest"):
		f.addTest(n.dir, n.tool("vitest run"), source, i >= 0)
	case n.needs("jest"):
		f.addTest(n.dir, n.tool("jest --ci"), source, i >= 0)
	case i < 0:
	case strings.Contains(n.text(files[i]), "bun:test"):
		f.add(Test, n.dir, "bun test", source)
	case strings.Contains(n.text(files[i]), "node:test"):
		f.add(Test, n.dir, "node --test", source)
	}
}
