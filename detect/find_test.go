package detect

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

type repo map[string]string

func (r repo) files() Files {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(p string) bool { return !Matters(p) })
	return Files{paths, func(p string) ([]byte, error) {
		if text, ok := r[p]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
}

// summary is one slot's commands, and what else is said of the project.
func summary(p Project, slot Slot) string {
	var parts []string
	for _, c := range p.Commands {
		if c.Slot == slot {
			parts = append(parts, strings.TrimPrefix(c.Dir+": ", ".: ")+c.Run)
		}
	}
	if p.Untested && slot == Test {
		parts = append(parts, "untested")
	}
	for _, part := range p.Parts {
		if part.Unchecked && slot == Test {
			parts = append(parts, "not "+part.String())
		}
	}
	if len(p.Candidates) > 0 {
		parts = append(parts, fmt.Sprint(p.Candidates))
	}
	return strings.Join(parts, "; ")
}

const (
	tested   = `{"scripts": {"test": "node --test"}}`
	unittest = "import unittest\nclass T(unittest.TestCase): pass\n"
	validate = "terraform init -backend=false -input=false && terraform validate"
)

type example struct {
	name  string
	files repo
	slot  Slot
	want  string
}

var examples = []example{
	{"empty", repo{}, Test, ""},
	{"go without tests", repo{"go.mod": "", "testdata/a_test.go": ""}, Test, "go test ./...; untested"},
	{"go modules", repo{"go.mod": "", "a.go": "", "b/go.mod": "", "b/b_test.go": "", "_c/go.mod": "", "_c/c_test.go": ""}, Test, "b: go test ./..."},
	{"go tools module", repo{"go.mod": "", "a.go": "", "t/go.mod": "", "t/tools.go": "//go:build tools"}, Lint, "go vet ./..."},
	{"go.work", repo{"go.work": "use (\n\t./a // one\n)\n", "a/go.mod": "", "a/a_test.go": "", "b/go.mod": "", "b/b_test.go": ""}, Test, "a: go test ./...; b: GOWORK=off go test ./..."},
	{"make misses a module", repo{"Makefile": ".PHONY: test\rtest:\r\tgo test ./...", "go.mod": "", "b/go.mod": "", "b/b_test.go": ""}, Test, "make test; [b]"},
	{"two stacks", repo{"go.mod": "", "a_test.go": "", "requirements.txt": "", "package.json": tested}, Test, "go test ./...; npm run test"},
	{"truffle", repo{"pyproject.toml": "[project]\ndependencies = ['truffle'] # ruff\n"}, Lint, ""},
	{"uv extra", repo{"uv.lock": "", "pyproject.toml": "[project.optional-dependencies]\nqa = ['Ruff>=1']\n"}, Lint, "uv run --frozen --extra qa ruff check --no-fix ."},
	{"uv group", repo{"uv.lock": "", "a_test.py": "", "pyproject.toml": "[dependency-groups]\nbench = ['pytest-x']\ntests = ['pytest']\n"},
		Test, "uv run --frozen --group tests python3 -m pytest"},
	{"poetry", repo{"pyproject.toml": "[tool.poetry.group.dev.dependencies]\nmypy = '*'\n"}, Typecheck, "poetry run mypy ."},
	{"mypy's files", repo{"setup.cfg": "[mypy]\nfiles = src\n"}, Typecheck, "mypy"},
	{"unittest", repo{"tests/test_a.py": unittest}, Test, "python3 -m unittest discover -s tests"},
	{"unittest would miss one", repo{"tests/test_a.py": unittest, "tests/b/test_b.py": unittest}, Test, "python3 -m pytest"},
	{"a plain test function", repo{"test_a.py": unittest + "def test_b(): pass\n"}, Test, "python3 -m pytest"},
	{"placeholder", repo{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, Test, ""},
	{"watch", repo{"yarn.lock": "", "package.json": `{"scripts": {"test": "jest --watch", "test:ci": "jest"}}`}, Test, "yarn run test:ci"},
	{"fix by another script", repo{"package.json": `{"scripts": {"lint": "run-s lint:*", "lint:js": "eslint --fix ."}}`}, Lint, ""},
	{"packageManager", repo{"yarn.lock": "", "package.json": `{"packageManager": "pnpm@9", "devDependencies": {"jest": "1"}, "scripts": {"//": [], "build": "x"}}`}, Build, "pnpm run build"},
	{"tsconfig of references", repo{"package.json": `{"devDependencies": {"typescript": "5"}}`, "tsconfig.json": `{"files": [], /* c */ "references": [{"path": "./app.json"},]}`}, Typecheck, "tsc --noEmit -p ./app.json"},
	{"workspace", repo{"package.json": `{"workspaces": ["p/**"]}`, "p/a/package.json": `{"dependencies": {"b": "*"}, "scripts": {"test": "x"}}`, "p/b/package.json": `{"name": "b", "scripts": {"test": "x"}}`, "q/package.json": tested}, Test, "p/b: npm run test; p/a: npm run test; [q]"},
	{"vite app", repo{"package.json": `{"devDependencies": {"vite": "5"}}`, "index.html": ""}, Render, "vite --port {port} --strictPort"},
	{"vite library", repo{"package.json": `{"devDependencies": {"vite": "5"}}`, "index.html": "", "vite.config.ts": "build: { lib: {"}, Render, ""},
	{"angular", repo{"package.json": `{"dependencies": {"@angular/core": "19"}}`, "angular.json": "dev-server"},
		Render, "ng serve --port {port}"},
	{"cargo", repo{"Cargo.toml": "[workspace]\nmembers = ['a']\nexclude = ['b']\n", "Cargo.lock": "", "a/Cargo.toml": "", "a/src/lib.rs": "#[test]", "b/Cargo.toml": "", "b/src/lib.rs": "#[test]"}, Test, "cargo test --workspace --locked; b: cargo test"},
	{"terraform roots", repo{"envs/a/main.tf": `source = "../../modules/m"`, "envs/b/main.tf": "", "modules/m/main.tf": ""}, Typecheck, "envs/a: " + validate + "; envs/b: " + validate},
	{"sam", repo{"template.yaml": "Transform: AWS::Serverless-2016-10-31"}, Typecheck, "sam validate --lint"},
	{"another template", repo{"template.yaml": "kind: Template"}, Typecheck, ""},
	{"one candidate", repo{"app/package.json": tested, "docs/requirements.txt": ""}, Test, "app: npm run test"},
	{"several candidates", repo{"a/go.mod": "", "b/package.json": "{", "infra/prod/main.tf": "", "examples/c/go.mod": ""}, Test, "[a b infra]"},
	{"runner above candidates", repo{"justfile": "test:\n  x\n", "a/go.mod": "", "b/go.mod": ""}, Test, "just test; [a b]"},
	{"justfile hides nothing", repo{"Justfile": "build:\n  x\n", "Makefile": ".PHONY: test lint\ntest lint:\n\tx\n", "go.mod": ""}, Test, "make test"},
	{"make include, not phony", repo{"Makefile": "D := mk\ninclude $(D)/*.mk\n", "mk/a.mk": "test: ; x\n"}, Test, "make -B test"},
	{"make function", repo{"Makefile": "F = $(shell find . -name test -prune)\n$(F) ${sort a test b}: x\n\ty\n"}, Test, ""},
	{"make variables", repo{"Makefile": "test := a\ntest: A = b\ndefine x\ntest:\n\tx\nendef\ncheck:\n\tx\n"}, Test, ""},
	{"make prerequisite applies", repo{"Makefile": "TF ?= tofu\ntest: up\n\tx\nup:\n\t@$(TF) apply\n"}, Test, ""},
	{"sub-make applies", repo{"Makefile": "test:\n\t$(MAKE) -C i up\n", "i/Makefile": "up:\n\t$(TOOL) apply\n"}, Test, ""},
	{"just alias and import", repo{"justfile": "import? 'a.just'\nalias test := t\n", "a.just": "[group('x')]\n@t a='b:c' *rest:\n  x\n"}, Test, "just test"},
	{"just parameter", repo{"justfile": "test name:\n  x\nx := '''\ntests:\n  x\n'''\n"}, Test, ""},
	{"just dependency deploys", repo{"justfile": "test: (up 'a')\n  x\nup env:\n  cdk deploy\n"}, Test, ""},
	{"task flattened and cached", repo{"Taskfile.yml": "includes:\n  a: {taskfile: a.yml, flatten: true}\n", "a.yml": "tasks:\n  t:\n    aliases: [test]\n    sources: [a]\n    cmds: [x]\n"}, Test, "task --force test"},
	{"task defers a destroy", repo{"Taskfile.yml": "tasks:\n  test:\n    - defer: {task: down}\n  down: terraform destroy\n"}, Test, ""},
	{"mise", repo{"mise.toml": "[tasks]\nlint = 'x'\n[tasks.t]\nalias = 'test'\nrun = ['x']\n"}, Test, "mise run test"},
	{"mise file task", repo{".mise/tasks/test/integration": "#!/bin/sh\nx\n"}, Integration, "mise run test:integration"},
}

func TestFind(t *testing.T) {
	for _, e := range slices.Concat(examples, stackExamples, workspaceExamples) {
		windows := repo{}
		for name, text := range e.files {
			windows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		}
		for _, r := range []repo{e.files, windows} {
			p, err := Find(r.files(), ".")
			if got := summary(p, e.slot); err != nil || got != e.want {
				t.Errorf("%s: got %q, %v; want %q", e.name, got, err, e.want)
			}
		}
	}
}

func TestManifestError(t *testing.T) {
	for _, e := range [][2]string{
		{"package.json", "{\n\"a\" 1}"}, {"package.json", "{\n\"scripts\": 1}"}, {"pyproject.toml", "\n[a"},
		{"Cargo.toml", "[workspace]\nmembers = 1"}, {"Taskfile.yml", "a: b\ntasks: 1"}, {"mise.toml", "\na = = 1"},
	} {
		_, err := Find(repo{e[0]: e[1]}.files(), ".")
		if _, ok := errors.AsType[*ManifestError](err); !ok || !strings.HasPrefix(err.Error(), e[0]+":2: ") {
			t.Errorf("%q: got %v, want an error on line 2", e, err)
		}
	}
}

func TestHazards(t *testing.T) {
	for _, h := range hazards {
		if got := hazardOf(simpleCommands(h.example)[0]); got != h.kind {
			t.Errorf("%s: got %q, want %q", h.example, got, h.kind)
		}
		if got := hazardOf(simpleCommands(h.harmless)[0]); got != "" {
			t.Errorf("%s: got %q", h.harmless, got)
		}
	}
}

// Any text in any file gives the same project twice, or a ManifestError.
func FuzzFind(f *testing.F) {
	for _, e := range slices.Concat(examples, stackExamples, workspaceExamples) {
		for _, text := range e.files {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		const manifests = "Makefile justfile Taskfile.yml mise.toml go.work package.json pyproject.toml " +
			"setup.py setup.cfg Cargo.toml main.tf composer.json deno.json CMakeLists.txt pom.xml a.sln"
		for name := range strings.FieldsSeq(manifests) {
			files := repo{name: text}.files()
			first, err := Find(files, ".")
			if _, ok := errors.AsType[*ManifestError](err); err != nil && !ok {
				t.Fatal(name, err)
			}
			if again, _ := Find(files, "."); fmt.Sprint(first) != fmt.Sprint(again) {
				t.Fatal(name, first, again)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	r := repo{"go.mod": "", "package.json": tested, "Makefile": "lint:\n\tx\n"}
	for i := range 50000 {
		r[fmt.Sprintf("src/part%d/file%d%s", i/50, i, []string{".go", "_test.go", ".ts", ".py", ".md"}[i%5])] = ""
	}
	files, all := r.files(), slices.Sorted(maps.Keys(r))
	b.Run("Matters", func(b *testing.B) {
		for b.Loop() {
			for _, p := range all {
				Matters(p)
			}
		}
	})
	b.Run("Find", func(b *testing.B) {
		for b.Loop() {
			_, _ = Find(files, ".")
		}
	})
}
