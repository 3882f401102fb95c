package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"rein/detect/tasks"
)

type bookKey struct{ runner, dir string }

const scriptRunner = "npm"

// runners are in order of precedence.
var runners = []struct {
	name, run, force string
	read             func(t *tree, dir string) tasks.Book
}{
	{"just", "just ", "", readJustfile},
	{"task", "task ", "--force ", readTaskfile},
	{"make", "make ", "-B ", readMakefile},
	{"mise", "mise run ", "--force ", readMise},
	{name: scriptRunner, read: readScripts},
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
		for _, r := range runners {
			if r.name == runner {
				t.books[key] = r.read(t, dir)
			}
		}
	}
	return t.books[key]
}

func (t *tree) runnerCommand(dir string, slot Slot) (Command, *tasks.Task) {
	for _, r := range runners {
		if r.name == scriptRunner { // scripts belong to the Node stack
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
			w := walk{tree: t, seen: map[*tasks.Task]bool{}}
			if w.visit(bookKey{runner, dir}, name); w.works && !w.unfit {
				return name, chosen
			}
		}
	}
	return "", nil
}

// A walk follows a task through all that it runs.
type walk struct {
	*tree
	seen         map[*tasks.Task]bool
	works, unfit bool
}

func (w *walk) visit(in bookKey, name string) {
	b := w.book(in.runner, in.dir)
	if prefix, _, wild := strings.Cut(name, "*"); wild {
		for _, other := range slices.Sorted(maps.Keys(b)) {
			if strings.HasPrefix(other, prefix) && !strings.Contains(other, "*") {
				w.visit(in, other)
			}
		}
		return
	}
	found := b[name]
	if found == nil {
		// It is a file, or is defined out of sight. Its name is all there is to go by.
		w.works = w.works || in.runner != scriptRunner
		w.unfit = w.unfit || deploysByName(name[strings.LastIndexByte(name, ':')+1:])
		return
	}
	if w.seen[found] {
		return
	}
	w.seen[found] = true
	for _, need := range slices.Concat(found.Needs, found.Calls) {
		w.visit(in, need)
	}
	dir := in.dir
	for _, words := range simpleCommands(found.Script) {
		w.works = true
		w.unfit = w.unfit || hazardOf(words) != ""
		if words[0] == "cd" && len(words) > 1 {
			dir = path.Join(in.dir, words[1])
		}
		w.calls(in.dir, words)
		if dir != in.dir {
			w.calls(dir, words)
		}
	}
}

// calls follows a command that starts a runner.
func (w *walk) calls(dir string, words []string) {
	runner := ""
	for i, word := range words {
		switch {
		case runner == "" && oneOf("just task make mise", word):
			runner = word
		case runner == "" && oneOf("npm pnpm yarn bun run-s run-p npm-run-all concurrently", word):
			runner = scriptRunner
		case runner == "" || word[0] == '-':
		case oneOf("-C --directory -d --dir --prefix --cwd", words[i-1]):
			dir = path.Join(dir, word)
		default:
			w.visit(bookKey{runner, dir}, strings.TrimPrefix(word, "npm:"))
		}
	}
}
