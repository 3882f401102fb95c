package detect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"rein/internal/disk"

	"github.com/BurntSushi/toml"
)

type pyproject struct {
	Project struct {
		Dependencies tomlStrings
		Extras       map[string]tomlStrings `toml:"optional-dependencies"`
	}
	Groups map[string]tomlStrings `toml:"dependency-groups"`
	Tool   struct {
		UV struct {
			Dev       tomlStrings `toml:"dev-dependencies"`
			Workspace struct{ Members, Exclude []string }
		}
		Pytest struct {
			Testpaths tomlStrings
			Options   struct{ Testpaths tomlStrings } `toml:"ini_options"`
		}
	}
}

// A pythonUse is where a project says that it uses a tool.
type pythonUse struct {
	source string
	uvFlag string // makes uv install it
}

type pythonProject struct {
	pyproject
	uses        map[string]pythonUse // by package name
	mypyTargets bool                 // mypy's settings say what to check
}

// pythonSettings are the signs of a tool other than a dependency on it and its
// table in pyproject.toml.
var pythonSettings = []struct {
	tool            string
	files, sections []string
}{
	{"pytest", []string{"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py"}, []string{"[pytest]", "[tool:pytest]"}},
	{"ruff", []string{"ruff.toml", ".ruff.toml"}, nil},
	{"mypy", []string{"mypy.ini", ".mypy.ini"}, []string{"[mypy]"}},
	{"pyright", []string{"pyrightconfig.json"}, nil},
}

func findPython(t *tree, dir string, marked []string) (f finding) {
	p := t.pythonProject(dir)
	tests := t.pythonTests(dir)
	manifest := t.first(dir, "pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt", "requirements-dev.txt", "tox.ini", "pytest.ini", "manage.py")
	if manifest == "" {
		manifest = tests[0]
	}
	workspace := p.Tool.UV.Workspace
	manager := base(cmp.Or(t.first(dir, "uv.lock", "poetry.lock"), p.uses["tool.poetry"].source, p.uses["tool.uv"].source, t.nearest(dir, "uv.lock")))
	prefix := func(tool string) string {
		switch {
		case manager == "":
			return ""
		case manager == "poetry.lock" || manager != "uv.lock" && p.uses["tool.poetry"].source != "":
			return "poetry run "
		}
		run := "uv run "
		if t.nearest(dir, "uv.lock") != "" {
			run += "--frozen "
		}
		if len(workspace.Members) > 0 {
			run += "--all-packages "
		}
		return run + p.uses[tool].uvFlag
	}
	mypy := "mypy ."
	if p.mypyTargets {
		mypy = "mypy"
	}
	for _, tool := range []struct {
		slot      Slot
		name, run string
	}{{Lint, "ruff", "ruff check --no-fix ."}, {Typecheck, "mypy", mypy}, {Typecheck, "pyright", "pyright"}} {
		if use, ok := p.uses[tool.name]; ok {
			f.add(tool.slot, dir, prefix(tool.name)+tool.run, use.source)
		}
	}

	test, source := "-m pytest", manifest
	if use, ok := p.uses["pytest"]; ok {
		source = use.source
	} else if manage := t.first(dir, "manage.py"); manage != "" && strings.Contains(t.text(manage), "django") {
		test, source = "manage.py test --noinput", manage
	} else if start, ok := t.unittestStart(dir, tests); ok && start == "." {
		test = "-m unittest discover"
	} else if ok {
		test = "-m unittest discover -s " + quote(start)
	}
	_, configured := p.uses["python_files"]
	f.addTest(dir, prefix("pytest")+"python3 "+test, source, len(tests) > 0 || configured)

	testpaths := slices.Concat(p.Tool.Pytest.Testpaths, p.Tool.Pytest.Options.Testpaths)
	for _, sub := range marked {
		member := relative(dir, sub)
		collected := len(testpaths) == 0 || slices.ContainsFunc(testpaths, func(p string) bool {
			return disk.Holds(path.Clean(p), member) || selects([]string{p}, member+"/"+base(p))
		})
		if collected && (t.first(sub, "pyproject.toml", "setup.py", "Pipfile") == "" || selects(workspace.Members, member) && !selects(workspace.Exclude, member)) {
			f.covered = append(f.covered, sub)
		}
	}
	return f
}

func (t *tree) pythonProject(dir string) pythonProject {
	p := pythonProject{uses: map[string]pythonUse{}}
	use := func(source, uvFlag string, requirements ...string) {
		for _, r := range requirements {
			name := requirementName(r)
			if strings.HasPrefix(name, "pytest-") {
				name = "pytest"
			}
			if _, known := p.uses[name]; !known {
				p.uses[name] = pythonUse{source, uvFlag}
			}
		}
	}
	if file := t.first(dir, "pyproject.toml"); file != "" {
		var keys toml.MetaData
		p.pyproject, keys = decodeTOML[pyproject](t, file)
		use(file, "", slices.Concat(p.Project.Dependencies, p.Groups["dev"], p.Tool.UV.Dev)...)
		for _, name := range testsFirst(p.Groups) {
			use(file, "--group "+quote(name)+" ", p.Groups[name]...)
		}
		for _, name := range testsFirst(p.Project.Extras) {
			use(file, "--extra "+quote(name)+" ", p.Project.Extras[name]...)
		}
		for _, key := range keys.Keys() {
			if len(key) < 2 || key[0] != "tool" {
				continue
			}
			use(file, "", key[1], "tool."+key[1])
			last := key[len(key)-1]
			if key[1] == "poetry" && strings.HasSuffix(key[len(key)-2], "dependencies") || last == "python_files" {
				use(file, "", last)
			}
			p.mypyTargets = p.mypyTargets || key[1] == "mypy" && len(key) == 3 && namesMypyTargets(last)
		}
	}
	for _, s := range pythonSettings {
		if file := t.first(dir, s.files...); file != "" {
			use(file, "", s.tool)
		}
	}
	for _, file := range append(t.children(dir), t.children(path.Join(dir, "requirements"))...) {
		switch name := base(file); {
		case name == "setup.py":
			use(file, "", quotedStrings(t.text(file))...)
		case name == "Pipfile" || strings.HasSuffix(name, ".txt") && strings.Contains(relative(dir, file), "requirements"):
			use(file, "", strings.Split(t.text(file), "\n")...)
		case name == "setup.cfg" || name == "tox.ini" || name == "pytest.ini" || strings.HasSuffix(name, "mypy.ini"):
			section := ""
			for line := range strings.Lines(t.text(file)) {
				if strings.HasPrefix(line, "[") {
					section = strings.TrimSpace(line)
				}
				for _, s := range pythonSettings {
					if slices.Contains(s.sections, section) {
						use(file, "", s.tool)
					}
				}
				if strings.HasPrefix(section, "[options") || requirementName(line) == "python_files" {
					use(file, "", line)
				}
				p.mypyTargets = p.mypyTargets || section == "[mypy]" && namesMypyTargets(requirementName(line))
			}
		}
	}
	return p
}

// testsFirst sorts the names of dependency groups. A benchmark's group may hold pytest too, without what the tests need.
func testsFirst(groups map[string]tomlStrings) []string {
	return append([]string{"test", "tests", "testing"}, slices.Sorted(maps.Keys(groups))...)
}

func namesMypyTargets(key string) bool {
	return key == "files" || key == "packages" || key == "modules"
}

// requirementName is "ruff" for "Ruff[all] >= 0.4", and "" for a comment or for prose.
func requirementName(requirement string) string {
	requirement = strings.ToLower(strings.TrimSpace(requirement))
	rest := strings.TrimLeft(requirement, "abcdefghijklmnopqrstuvwxyz0123456789-_.")
	if after := strings.TrimSpace(rest); after != "" && !strings.ContainsAny(after[:1], "[(<>=!~;@#\\") {
		return ""
	}
	return requirement[:len(requirement)-len(rest)]
}

// quotedStrings returns the one-line strings in Python source.
func quotedStrings(source string) (found []string) {
	for line := range strings.Lines(source) {
		for {
			i := strings.IndexAny(line, `"'#`)
			if i < 0 || line[i] == '#' {
				break
			}
			var s string
			s, line, _ = strings.Cut(line[i+1:], line[i:i+1])
			found = append(found, s)
		}
	}
	return found
}

func isPythonTest(name string) bool {
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") || name == "tests.py" || name == "test.py"
}

// maxPythonTests is how many test files are looked at. A larger suite gets
// pytest, which runs unittest's tests too.
const maxPythonTests = 200

func (t *tree) pythonTests(dir string) (tests []string) {
	for _, file := range t.under(dir) {
		if strings.HasSuffix(file, ".py") && isPythonTest(base(file)) && !passes(dir, folder(file), isAside) {
			if tests = append(tests, file); len(tests) > maxPythonTests {
				break
			}
		}
	}
	return tests
}

// unittestStart returns the folder from which unittest finds every one of the
// tests. There is none if it would silently leave some out.
func (t *tree) unittestStart(dir string, tests []string) (start string, ok bool) {
	if len(tests) > maxPythonTests {
		return "", false
	}
	for _, file := range tests {
		data, _ := t.Read(file)
		text := "\n" + string(data)
		if !strings.HasPrefix(base(file), "test") || !strings.Contains(text, "unittest") || !strings.Contains(text, "TestCase") ||
			containsAny(text, "import pytest", "from pytest", "\ndef test", "\nasync def test") {
			return "", false
		}
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "class Test") && (!strings.Contains(line, "(") || containsAny(line, "()", "(object)")) {
				return "", false
			}
		}
		top := folder(file) // discovery descends only into packages
		for top != dir && t.first(top, "__init__.py") != "" {
			top = folder(top)
		}
		if start != "" && start != relative(dir, top) {
			return "", false
		}
		start = relative(dir, top)
	}
	return start, start != ""
}
