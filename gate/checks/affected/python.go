package affected

import (
	"path"
	"slices"
	"strings"
)

// reachPython returns the files that the change reaches through imports.
func (t tree) reachPython(settings pytestSettings) (map[string]bool, error) {
	for _, file := range t.Changed {
		if !isDoc(file) && (path.Ext(file) != ".py" || slices.Contains([]string{"setup.py", "sitecustomize.py"}, path.Base(file))) {
			return nil, unexplained(file)
		}
	}
	files := slices.DeleteFunc(slices.Clone(t.Files), func(file string) bool { return path.Ext(file) != ".py" })
	modules := nameIndex{}
	for _, file := range files {
		modules.add(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), file)
	}
	// anyModule is used by code whose imports are only known when it runs, and
	// plugins by every test.
	const anyModule, plugins = "/any", "/plugins"
	users, changed := graph{}, slices.Clone(t.Changed)
	for i, word := range settings.words {
		if name, ok := strings.CutPrefix(word, "-p"); ok {
			if name == "" && i+1 < len(settings.words) {
				name = settings.words[i+1]
			}
			users.add(plugins, modules.python(".", name)...)
		}
	}
	for _, file := range files {
		source, err := t.read(file)
		if err != nil {
			return nil, err
		}
		for _, name := range append(pythonImports(source), moduleStrings(source)...) {
			users.add(file, modules.python(path.Dir(file), name)...)
		}
		isTest := settings.collects(file) || settings.names(file)
		isConftest := path.Base(file) == "conftest.py"
		for _, dir := range upward(path.Dir(file)) {
			users.add(file, path.Join(dir, "__init__.py"))
			if isTest {
				users.add(file, path.Join(dir, "conftest.py"))
			}
		}
		// These hooks and plugins act on the whole session, wherever they are declared.
		if isConftest && containsAny(source, "pytest_plugins", "def pytest_") {
			users.add(plugins, file)
		}
		if containsAny(source, "import_module", "__import__", "runpy", "spec_from_file_location", "walk_packages", "iter_modules", "entry_points(", "sys.executable") ||
			(isTest || isConftest || inTestFolder(file)) && containsAny(source, "subprocess", "os.system", "pexpect") {
			users.add(file, anyModule)
		}
		if t.namesChangedDoc(source) {
			changed = append(changed, file)
		}
	}
	for _, file := range t.Changed {
		switch {
		case isDoc(file) || settings.collects(file):
		case inTestFolder(file) && len(users[file]) == 0 && !settings.names(file) && !slices.Contains([]string{"conftest.py", "__init__.py"}, path.Base(file)):
			return nil, unexplained(file)
		default:
			changed = append(changed, anyModule)
		}
	}
	reached := users.reach(changed)
	if reached[plugins] {
		return nil, doubt("the change reaches a plugin or hook of pytest")
	}
	return reached, nil
}

// python returns the files that importing a dotted name from dir may run.
func (n nameIndex) python(dir, name string) (files []string) {
	rest := strings.TrimLeft(name, ".")
	find, module := func(name string) []string { return n[name] }, ""
	if dots := len(name) - len(rest); dots > 0 {
		find, module = n.exactly, path.Join(dir, strings.Repeat("../", dots-1))
		files = slices.Clone(find(module))
	}
	const maxDepth = 32
	for _, part := range strings.SplitN(rest, ".", maxDepth) {
		module = path.Join(module, part)
		files = append(files, find(module)...)
	}
	return files
}

// moduleStrings returns the strings that may name a module, as in
// mock.patch("app.db.connect").
func moduleStrings(source string) (names []string) {
	undotted := containsAny(source, "pytest_plugins", "importorskip")
	exports := strings.Contains(source, "__all__")
	for _, text := range quoted(source) {
		text, _, _ = strings.Cut(path.Base(text), ":")
		if text == "" || slices.ContainsFunc([]byte(text), func(b byte) bool { return !isNameByte(b) }) {
			continue
		}
		if undotted || strings.Contains(text, ".") {
			names = append(names, text)
		} else if exports {
			names = append(names, "."+text)
		}
	}
	return names
}
