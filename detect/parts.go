package detect

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// A Part is one stack's share of a project.
type Part struct {
	Stack  Stack  `json:"stack"`
	Source string `json:"source"` // the file that shows it
	// Unchecked is set where the project's test commands plainly leave it out.
	Unchecked bool `json:"unchecked,omitempty"`
}

func (p Part) String() string { return string(p.Stack) + " (" + p.Source + ")" }

// LeftOutBy reports whether a test command of the user's plainly does not run the part's tests.
// It goes by the command's words alone.
func (p Part) LeftOutBy(command string) bool {
	empty := newTree(Files{Read: func(string) ([]byte, error) { return nil, fs.ErrNotExist }})
	return empty.walkCommand(".", command).leavesOut(p.Stack)
}

// programsOf lists the programs that run a stack's tests.
func programsOf(stack Stack) string {
	switch stack {
	case Go:
		return "go gotestsum ginkgo richgo"
	case Python:
		return "python python3 pytest py.test tox nox uv poetry hatch pdm pipenv coverage"
	case Node:
		return "node npm npx pnpm yarn bun bunx jest vitest mocha turbo nx lerna"
	case Rust:
		return "cargo cross"
	default:
		return toolchainOf(stack).programs
	}
}

func (w *walk) leavesOut(stack Stack) bool {
	return !w.obscure && !w.starts(programsOf(stack)) && !w.starts("bazel bazelisk")
}

// isObscure reports whether rein cannot tell which stack a command is for.
// In a stack's own scripts, a bare name is one of that stack's tools.
func isObscure(words []string, ofStack bool) bool {
	i := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	if i < 0 || oneOf("cd echo printf set export mkdir rm cp mv touch true exit tee cat grep just task make mise", words[i]) {
		return false
	}
	for _, f := range finders() {
		if programs := programsOf(f.stack); slices.ContainsFunc(words, func(word string) bool { return oneOf(programs, base(word)) }) {
			return false
		}
	}
	isScript := oneOf("sh bash docker", words[i]) || (strings.Contains(words[i], "/") && !strings.Contains(words[i], "bin/"))
	return isScript || !ofStack
}

func (t *tree) markUnchecked(p *Project) {
	w := t.newWalk(p.Dir)
	for _, c := range p.Commands {
		if c.Slot.RunsTests() {
			w.script(bookKey{dir: c.Dir}, c.Run)
		}
	}
	for i, part := range p.Parts {
		p.Parts[i].Unchecked = w.leavesOut(part.Stack)
	}
}

// addNamed adds the outermost projects of the stacks that rein has no command for.
func (t *tree) addNamed(p *Project, dir string, named []root) {
	for _, r := range named {
		isAbove := func(other Part) bool {
			above := folder(other.Source)
			return other.Stack == r.stack && (above == "." || strings.HasPrefix(r.dir+"/", above+"/"))
		}
		if !passes(dir, r.dir, isAside) && !slices.ContainsFunc(p.Parts, isAbove) {
			p.Parts = append(p.Parts, Part{Stack: r.stack, Source: t.marker(r)})
		}
	}
}

// marker returns a file that shows a root's stack, or else its folder.
func (t *tree) marker(r root) string {
	for _, file := range t.children(r.dir) {
		if markerOf(base(file)) == r.stack {
			return file
		}
	}
	return path.Clean(r.dir)
}
