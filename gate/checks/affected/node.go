package affected

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rein/internal/disk"
)

// nodeValueFlags are the flags of jest and vitest whose value may be the next word.
const nodeValueFlags = " -c --config -t --testNamePattern -w --maxWorkers --env --environment --reporter --reporters" +
	" --testTimeout --outputFile --project --selectProjects --pool --mode --retry --bail --exclude "

// nodeFlags returns the runner's own flags, without those for coverage, whose
// thresholds a part of the tests would miss.
func nodeFlags(c call) (flags []string, err error) {
	args := c.args
	if c.runner == vitest && len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	for i, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		isValue := i > 0 && strings.Contains(nodeValueFlags, " "+args[i-1]+" ")
		switch {
		case !strings.HasPrefix(arg, "-") && !isValue,
			slices.Contains([]string{"--", "-o", "--onlyChanged", "--changed", "--changedSince", "--testPathPattern", "--testPathPatterns"}, name):
			return nil, doubtf("the command chooses its own tests with %s", arg)
		case name != "--run" && name != "--passWithNoTests" && name != "--collectCoverage" && !strings.HasPrefix(name, "--coverage"):
			flags = append(flags, arg)
		}
	}
	return append(flags, "--passWithNoTests"), nil
}

func (t tree) narrowNode(c call) (string, error) {
	args, err := nodeFlags(c)
	if err != nil {
		return "", err
	}
	reached, err := t.reachScripts(c)
	if err != nil {
		return "", err
	}
	// The runner follows aliases that only it knows. It is also given the files
	// reached here, as jest sees nothing outside its roots and vitest no require.
	var files []string
	for _, file := range slices.Sorted(maps.Keys(reached)) {
		if t.has(file) && !isDoc(file) {
			files = append(files, filepath.Join(t.Root, file))
		}
	}
	switch {
	case len(files) == 0:
		return "", nil
	case c.runner == jest:
		return c.with(slices.Concat(args, []string{"--coverage=false", "--findRelatedTests"}, files)...), nil
	}
	return c.with(slices.Concat([]string{"related"}, files, []string{"--run", "--coverage.enabled=false"}, args)...), nil
}

func hasExt(file string, exts ...string) bool { return slices.Contains(exts, path.Ext(file)) }

func isScript(file string) bool {
	return hasExt(file, ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
}

func isScriptTest(file string) bool {
	return containsAny(path.Base(file), ".test.", ".spec.") || inFolder(file, "__tests__")
}

// isRunnerConfig reports whether a file may set up every test.
func isRunnerConfig(file string) bool {
	name := path.Base(file)
	tool, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
	return (isScript(file) || hasExt(file, ".json")) && !isScriptTest(file) && slices.Contains([]string{"jest", "vitest", "vite", "babel"}, tool) ||
		strings.HasPrefix(name, "setupTests.") || inFolder(file, "__mocks__") && isScript(file)
}

// reachScripts returns the files that the change reaches through imports.
func (t tree) reachScripts(c call) (map[string]bool, error) {
	modules := nameIndex{}
	for _, file := range t.Files {
		modules.add(file, file)
		if stem := strings.TrimSuffix(file, path.Ext(file)); isScript(file) || hasExt(file, ".json") {
			modules.add(strings.TrimSuffix(stem, ".d"), file)
			if path.Base(stem) == "index" {
				modules.add(path.Dir(stem), file)
			}
		}
	}
	// anyModule is used by code whose imports are only known when it runs, and
	// setup by every test.
	const anyModule, setup = "/any", "/setup"
	users, changed := graph{}, slices.Clone(t.Changed)
	var named []string
	for _, arg := range c.args {
		named = append(named, modules.script(t.Dir, arg[strings.LastIndex(arg, "=")+1:])...)
	}
	users.add(setup, named...)
	for _, file := range t.Files {
		isManifest := path.Base(file) == "package.json" && disk.Holds(t.Dir, file)
		isConfig := isManifest || isRunnerConfig(file) || slices.Contains(named, file)
		if !isScript(file) && !isConfig {
			continue
		}
		source, err := t.read(file)
		if isManifest && err == nil {
			var m manifest
			m, err = t.manifest(file)
			source = string(m.Jest)
		}
		if err != nil {
			return nil, err
		}
		for before, text := range quoted(source) {
			before = strings.TrimRight(before, " \t\r\n(")
			imported := strings.HasSuffix(before, "from") || strings.HasSuffix(before, "import") || strings.HasSuffix(before, "require")
			// In a configuration, the source folder is a root or an alias, not its index.
			if imported || strings.ContainsAny(text, "./") && (!isConfig || !slices.Contains([]string{"src", "lib", ".", ".."}, path.Base(text))) {
				users.add(file, modules.script(path.Dir(file), text)...)
			}
		}
		if isConfig {
			users.add(setup, file)
		} else if computesImport(source) || (isScriptTest(file) || inTestFolder(file)) && containsAny(source, "child_process", "execa", "worker_threads") {
			users.add(file, anyModule)
		}
		if t.namesChangedDoc(source) {
			changed = append(changed, file)
		}
	}
	for _, file := range t.Changed {
		name := path.Base(file)
		isAsset := hasExt(file, ".css", ".scss", ".less", ".svg", ".json") && !containsAny(name, "package", "config", "lock", "shrinkwrap")
		switch {
		case isDoc(file):
		case !disk.Holds(t.Dir, file), name[0] == '.', strings.Contains(name, ".config."), !isScript(file) && !isAsset,
			len(users[file]) == 0 && (isAsset || inTestFolder(file) && !isScriptTest(file)):
			return nil, unexplained(file)
		case !isScriptTest(file):
			changed = append(changed, anyModule)
		}
	}
	reached := users.reach(changed)
	if reached[setup] {
		return nil, doubt("the change reaches the runner's configuration, a set-up file or a mock")
	}
	return reached, nil
}

// script returns the files that a specifier in dir may mean.
func (n nameIndex) script(dir, specifier string) (files []string) {
	specifier, _, _ = strings.Cut(specifier, "?")
	names := []string{specifier}
	if isScript(specifier) { // TypeScript imports a.ts as a.js
		names = append(names, strings.TrimSuffix(specifier, path.Ext(specifier)))
	}
	for _, name := range names {
		if first, rest, _ := strings.Cut(name, "/"); first == "." || first == ".." {
			found := n.exactly(path.Join(dir, name))
			if len(found) == 0 { // relative to a root that the configuration sets
				found = n[strings.TrimLeft(name, "./")]
			}
			files = append(files, found...)
		} else { // the first part may be an alias, such as @ or <rootDir>
			files = slices.Concat(files, n[name], n[strings.TrimLeft(rest, "./")])
		}
	}
	return files
}

// computesImport reports whether source imports a name that it builds as it runs.
func computesImport(source string) bool {
	for _, keyword := range []string{"require(", "import("} {
		for _, rest := range strings.Split(source, keyword)[1:] {
			argument, _, _ := strings.Cut(rest, ")")
			argument = strings.TrimSpace(argument)
			if argument != "" && (!strings.ContainsAny(argument[:1], "\"'`") || containsAny(argument, "+", "${")) {
				return true
			}
		}
	}
	return containsAny(source, "import.meta.glob", "require.context")
}
