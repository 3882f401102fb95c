package detect

import (
	"strings"

	"rein/detect/tasks"
)

type bookKey struct{ runner, dir string }

const scriptRunner = "npm"

type runner struct {
	name, run, force string
	read             func(t *tree, dir string) tasks.Book
	ofStack          bool // its tasks are one stack's, and do not stand for the whole folder
}

// runners are in order of precedence.
func runners() []runner {
	return []runner{
		{name: "just", run: "just ", read: readJustfile},
		{name: "task", run: "task ", force: "--force ", read: readTaskfile},
		{name: "make", run: "make ", force: "-B ", read: readMakefile},
		{name: "mise", run: "mise run ", force: "--force ", read: readMise},
		{name: scriptRunner, read: readScripts, ofStack: true},
		{name: "composer", run: "composer run-script --timeout=0 ", read: readComposer, ofStack: true},
		{name: "deno", run: "deno task ", read: readDenoTasks, ofStack: true},
		{name: "nx", read: readNxTargets, ofStack: true},
	}
}

func runnerNamed(name string) runner {
	for _, r := range runners() {
		if r.name == name {
			return r
		}
	}
	return runner{read: func(*tree, string) tasks.Book { return nil }}
}

func readJustfile(t *tree, dir string) tasks.Book { return t.readWith(tasks.ReadJustfile, dir) }
func readTaskfile(t *tree, dir string) tasks.Book { return t.readWith(tasks.ReadTaskfile, dir) }
func readMakefile(t *tree, dir string) tasks.Book { return t.readWith(tasks.ReadMakefile, dir) }

func (t *tree) readWith(read tasks.Reader, dir string) tasks.Book {
	b, fault := read(t, dir)
	t.failWith(fault)
	return b
}

// taskNames are in order of preference. Nobody can tell what "check" does.
func taskNames(slot Slot) string {
	switch slot {
	case Lint:
		return "lint lint:check lint-check lint:ci check-lint check:lint ruff eslint clippy vet fmt-check"
	case Typecheck:
		return "typecheck type-check check-types check:types types:check test:types mypy pyright"
	case Build:
		return "build compile"
	case Test:
		return "test tests test:ci test-ci test:run test-all test:all test-unit test:unit test_unit unit-test unit-tests unittest pytest"
	case Integration:
		return "test-integration test:integration test_integration integration-test integration-tests integration test-e2e test:e2e e2e"
	default:
		return ""
	}
}

func (t *tree) book(runner, dir string) tasks.Book {
	key := bookKey{runner, dir}
	if _, known := t.books[key]; !known {
		t.books[key] = runnerNamed(runner).read(t, dir)
	}
	return t.books[key]
}

func (t *tree) runnerCommand(dir string, slot Slot) (Command, *tasks.Task) {
	for _, r := range runners() {
		if r.ofStack {
			continue
		}
		if name, chosen := t.choose(r.name, dir, slot); chosen != nil {
			if chosen.Cached {
				name = r.force + name
			}
			return Command{Slot: slot, Dir: dir, Run: r.run + name, Source: chosen.Source}, chosen
		}
	}
	return Command{}, nil
}

// choose returns a runner's task for a slot, or nil.
func (t *tree) choose(runner, dir string, slot Slot) (string, *tasks.Task) {
	b := t.book(runner, dir)
	for name := range strings.FieldsSeq(taskNames(slot)) {
		if chosen := b[name]; chosen != nil && !chosen.Manual {
			if w := t.walkTask(bookKey{runner, dir}, name); w.works && !w.unfit {
				return name, chosen
			}
		}
	}
	return "", nil
}
