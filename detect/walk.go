package detect

import (
	"path"
	"slices"
	"strings"

	"rein/detect/tasks"
)

// A walk follows a task through all that it runs.
type walk struct {
	*tree
	seen         map[*tasks.Task]bool
	followed     map[wildcard]bool
	dirAfter     map[place]string
	works, unfit bool
	words        map[string]bool // every word of every command, without its folder
	entered      map[string]bool // the other folders in which it runs a script that is not a build
	// obscure is set where it starts something that could run any stack's tests, such as a shell script.
	obscure bool
	start   string
}

func (t *tree) newWalk(dir string) *walk {
	return &walk{
		tree: t, start: dir, seen: map[*tasks.Task]bool{}, followed: map[wildcard]bool{},
		dirAfter: map[place]string{}, words: map[string]bool{}, entered: map[string]bool{},
	}
}

func (t *tree) walkTask(in bookKey, name string) *walk {
	w := t.newWalk(in.dir)
	w.visit(in, name)
	return w
}

func (t *tree) walkCommand(dir, command string) *walk {
	w := t.newWalk(dir)
	w.script(bookKey{dir: dir}, command)
	return w
}

// starts reports whether the walk met one of the programs.
func (w *walk) starts(programs string) bool {
	return slices.ContainsFunc(strings.Fields(programs), func(program string) bool { return w.words[program] })
}

func (w *walk) visit(in bookKey, name string) {
	b := w.book(in.runner, in.dir)
	if prefix, _, wild := strings.Cut(name, "*"); wild {
		w.visitAll(wildcard{in, prefix})
		return
	}
	found := b[name]
	if found == nil {
		// It is a file, or is defined out of sight. Its name is all there is to go by.
		ofStack := runnerNamed(in.runner).ofStack
		w.works = w.works || !ofStack
		w.obscure = w.obscure || (!ofStack && len(b) == 0)
		w.unfit = w.unfit || deploysByName(name[strings.LastIndexByte(name, ':')+1:])
		return
	}
	if in.dir != w.start && !strings.Contains(name, "build") {
		w.entered[in.dir] = true
	}
	if w.seen[found] {
		return
	}
	w.seen[found] = true
	for _, need := range slices.Concat(found.Needs, found.Calls) {
		w.visit(in, need)
	}
	w.script(in, found.Script)
}

// A wildcard stands for each task of a book whose name has the prefix.
type wildcard struct {
	in     bookKey
	prefix string
}

// visitAll follows a wildcard once, since thousands of targets may share the recipe that has it.
func (w *walk) visitAll(all wildcard) {
	if w.followed[all] {
		return
	}
	w.followed[all] = true
	for name := range w.book(all.in.runner, all.in.dir) {
		if strings.HasPrefix(name, all.prefix) && !strings.Contains(name, "*") {
			w.visit(all.in, name)
		}
	}
}

func (w *walk) script(in bookKey, script string) {
	dir := in.dir
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", " ")) {
		// Thousands of targets may share the lines of one recipe.
		at := place{in, dir, line}
		if _, isMet := w.dirAfter[at]; !isMet {
			w.dirAfter[at] = dir // a line may lead back to itself
			w.dirAfter[at] = w.line(in, dir, line)
		}
		dir = w.dirAfter[at]
	}
}

// A place is a line of a script, and the folder that it starts in.
type place struct {
	in        bookKey
	dir, line string
}

// line returns the folder that it ends in.
func (w *walk) line(in bookKey, dir, line string) string {
	for _, words := range simpleCommands(line) {
		w.works = true
		w.unfit = w.unfit || hazardOf(words) != ""
		w.obscure = w.obscure || isObscure(words, runnerNamed(in.runner).ofStack)
		if words[0] != "echo" {
			for _, word := range words {
				w.words[base(word)] = true
			}
		}
		if words[0] == "cd" && len(words) > 1 {
			dir = path.Join(in.dir, words[1])
		}
		w.calls(in.dir, words)
		if dir != in.dir {
			w.calls(dir, words)
		}
	}
	return dir
}

// calls follows a command that starts a runner.
func (w *walk) calls(dir string, words []string) {
	runner := ""
	for i, word := range words {
		switch {
		case runner == "" && oneOf("just task make mise composer deno", word):
			runner = word
		case runner == "" && oneOf("npm pnpm yarn bun run-s run-p npm-run-all concurrently turbo nx lerna", word):
			if w.callsMembers(dir, words[i:]) {
				return
			}
			runner = scriptRunner
		case runner == "" || word[0] == '-':
		case oneOf("-C --directory -d --dir --prefix --cwd", words[i-1]):
			dir = path.Join(dir, word)
		default:
			w.visit(bookKey{runner, dir}, strings.TrimPrefix(word, "npm:"))
		}
	}
}
