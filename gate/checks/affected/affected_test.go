package affected

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rein/internal/testenv"
)

// A project's tests each leave a file in $RAN, which shows that they ran.
type project struct {
	root       string
	files, env []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T, files map[string]string, tools ...string) project {
	t.Helper()
	needs := testenv.Tool(t, tools...)
	top := t.TempDir()
	env, err := testenv.Env(top, "ann")
	must(t, err)
	p := project{filepath.Join(top, "my repo"), slices.Sorted(maps.Keys(files)), needs.Apply(env)}
	for name, content := range files {
		file := filepath.Join(p.root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, []byte(content), 0o600))
	}
	for _, variable := range p.env {
		if modules, ok := strings.CutPrefix(variable, "NODE_MODULES="); ok {
			must(t, os.Symlink(modules, filepath.Join(p.root, "node_modules")))
		}
	}
	return p
}

const everything = "everything"

// ran runs the selection, and names the tests that ran, then "failed" if it failed.
func (p project) ran(t *testing.T, dir, command string, changed ...string) string {
	t.Helper()
	s, err := Select(t.Context(), Request{Root: p.root, Dir: dir, Command: command, Changed: changed, Files: p.files, Env: p.env})
	must(t, err)
	t.Logf("%+v", s)
	if s.Why != "" && s.Command == command {
		return everything
	}
	marks := t.TempDir()
	cmd := exec.Command("bash", "-e", "-o", "pipefail", "-c", s.Command)
	cmd.Dir, cmd.Env = filepath.Join(p.root, dir), append(slices.Clone(p.env), "RAN="+marks)
	out, failure := cmd.CombinedOutput()
	entries, err := os.ReadDir(marks)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if failure != nil {
		t.Logf("%s", out)
		names = append(names, "failed")
	}
	return strings.Join(names, " ")
}

// expect checks which tests run for a change to each file.
func (p project) expect(t *testing.T, dir, command string, want map[string]string) {
	t.Helper()
	for file, want := range want {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			if got := p.ran(t, dir, command, file); got != want {
				t.Errorf("%s ran %q, want %q", command, got, want)
			}
		})
	}
}

func TestGo(t *testing.T) {
	t.Parallel()
	test := func(name, imports string) string {
		return "package " + name + "\nimport (\"os\"; \"testing\"; " + imports + ")\n" +
			`func TestIt(*testing.T) { os.WriteFile(os.Getenv("RAN")+"/` + name + `", nil, 0o600) }`
	}
	p := newProject(t, map[string]string{
		"README.md": "", "data.csv": "", "lib/go.mod": "module lib\n", "lib/lib.go": "package lib",
		"app/go.mod":      "module app\ngo 1.22\nrequire lib v0.0.0\nreplace lib => ../lib\n",
		"app/a/a.go":      "package a\nimport _ \"embed\"\n//go:embed help.md\nvar s string",
		"app/a/help.md":   "",
		"app/a/a_test.go": test("a", ""),
		"app/b/b.go":      "package b\nimport _ \"app/a\"", "app/b/b_test.go": test("b", ""),
		"app/c/c.go": "package c", "app/c/c_test.go": test("c_test", `_ "app/b"`), "app/c/testdata/in.md": "",
		"app/d/d.go": "package d\nimport _ \"app/c\"", "app/d/d_test.go": test("d", ""),
		"app/d/tagged.go": "//go:build extra\n\npackage d\nimport _ \"lib\"",
		"app/cmd/main.go": "package main\nfunc main() {}", "app/e/e_test.go": test("e", `_ "os/exec"`),
	}, "go")
	p.expect(t, "app", "go test -tags extra -vet=off ./... -count 1", map[string]string{
		"app/a/help.md": "a b c_test e", "app/a/a_test.go": "a", "app/c/testdata/in.md": "c_test d", "lib/lib.go": "d e",
		"app/cmd/main.go": "e", "README.md": "", "data.csv": everything, "lib/go.mod": everything, "app/a/gone.go": everything,
	})
	p.expect(t, "app", "go test -count=1 -vet=off ./b ./d", map[string]string{"app/a/a.go": "b"})
}

func TestPytest(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	test := func(name, imports string) string {
		return imports + "\nimport os\ndef test_it(): open(os.environ['RAN'] + '/" + name + "', 'w').close()\n"
	}
	p := newProject(t, map[string]string{
		"pyproject.toml": "[tool.pytest.ini_options]\r\npythonpath = ['src']\r\ntestpaths = ['tests']\r\naddopts = '-p app.plugin'\r\n" +
			"python_files = [\r\n'test_*.py', # usual\r\n'-*.py',\r\n]\r\n",
		"README.md": "", "uv.lock": "", "tests/rows.csv": "",
		"src/app/__init__.py": "", "src/app/plugin.py": "", "src/app/core.py": "", "src/app/db.py": "", "src/app/alone.py": "",
		"src/app/broken.py": "raise SystemError", "src/app/web/__init__.py": "from .views import *", "src/app/web/forms.py": "",
		"src/app/web/views.py":   "\ufefffrom .. import (  # both (really)\r\n  core as c,\r\n)\r\n",
		"tests/test_web.py":      test("web", "import app.web.forms"),
		"tests/test_broken.py":   test("broken", "import app.broken"),
		"tests/-it's [a] $b.py":  test("odd", "from app import core"),
		"tests/db/conftest.py":   "import app.db",
		"tests/db/test_query.py": test("query", ""),
		"other/test_outside.py":  test("outside", "import app.core"),
	}, "python3", "pytest")
	p.expect(t, ".", "python3 -m pytest -q -p no:cacheprovider", map[string]string{
		"src/app/core.py": "odd web", "src/app/db.py": "query", "tests/db/conftest.py": "query", "tests/-it's [a] $b.py": "odd",
		"src/app/broken.py": "failed", "src/app/alone.py": "", "other/test_outside.py": "", "README.md": "",
		"src/app/plugin.py": everything, "src/app/__init__.py": everything, "uv.lock": everything, "tests/rows.csv": everything,
	})
	p.expect(t, ".", "pytest -p no:cacheprovider tests --ignore tests/test_web.py", map[string]string{"src/app/core.py": "odd"})
}

func TestJestAndVitest(t *testing.T) {
	testenv.Heavy(t)
	t.Parallel()
	for _, r := range []struct{ runner, script, load, config string }{
		{"jest", "jest --ci -i --coverage", "require", "module.exports = {roots: ['<rootDir>/tests'], setupFiles: ['<rootDir>/boot.js'], coverageThreshold: {global: {lines: 101}}}"},
		{"vitest", "vitest run --globals --no-cache", "await import", "export default {test: {setupFiles: ['./boot.js']}}"},
	} {
		t.Run(r.runner, func(t *testing.T) {
			t.Parallel()
			load := func(name string) string { return r.load + `("` + name + `");` }
			test := func(name, imports string) string {
				return imports + "test('it', () => require('fs').writeFileSync(process.env.RAN + '/" + name + "', ''))"
			}
			p := newProject(t, map[string]string{
				"package.json": `{"scripts": {"test": "npm run unit", "unit": "TZ=UTC ` + r.script + `"}}`, r.runner + ".config.js": r.config,
				"README.md": "", "rows.json": "", "boot.js": load("./src/env.js"), "src/env.js": "", "src/alone.js": "",
				"src/-it's $a.js": "", "src/b.js": load("./-it's $a.js"), "src/core.js": "", "src/c.js": load("./core"),
				"tests/b.test.js": test("b", load("../src/b.js")), "tests/c.test.js": test("c", load("../src/c.js")),
			}, "node", r.runner)
			p.expect(t, ".", "npm test", map[string]string{
				"src/-it's $a.js": "b", "src/core.js": "c", "src/alone.js": "", "README.md": "",
				"src/env.js": everything, "package.json": everything, "rows.json": everything, r.runner + ".config.js": everything,
			})
		})
	}
}

func TestCommands(t *testing.T) {
	p := newProject(t, map[string]string{
		"package.json": "\ufeff" + `{"scripts": {"test": "jest -i", "two": "tsc && jest", "built": "jest", "prebuilt": "tsc", "loop": "npm run loop"}}`,
	})
	for command, want := range map[string]string{
		`A="$B c" uv run --frozen python3.12 -m pytest -k "a b"`: `A="$B c" uv run --frozen python3.12 -m pytest -k 'a b'`,
		"poetry run pytest": "poetry run pytest", "pnpm exec vitest": "pnpm exec vitest", "yarn test --ci": "jest -i --ci",
		"npm test -- --ci": "jest -i --ci", "bun run test": "jest -i", "pnpm run test": "jest -i",
		"bun test": "", "npm run two": "", "npm run built": "", "npm run loop": "", "npm test --workspaces": "", "pnpm -r test": "",
		"make test": "", "cargo test": "", "pytest | tee log": "", "pytest $ARGS": "", "uv run --directory x pytest": "", "": "", "uv run --with": "",
	} {
		c, err := tree{Request{Root: p.root, Dir: "."}}.recognise(command)
		if got := c.with(c.args...); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestUntraceableChangesSelectEverything(t *testing.T) {
	p := newProject(t, map[string]string{"a.py": "", "b.py": ""})
	must(t, os.Symlink("a.py", filepath.Join(p.root, "link.py")))
	p.files = append(p.files, "link.py")
	for _, changed := range [][]string{{"a.py"}, {"gone.py"}, slices.Repeat([]string{"b.py"}, maxChanged+1)} {
		if got := p.ran(t, ".", "pytest", changed...); got != everything {
			t.Errorf("%s ran %q", changed[0], got)
		}
	}
}
