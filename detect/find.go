package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"
)

// What marks infrastructure is found as a stack is, and reported as a subtype.
const (
	terraform Stack = "terraform"
	cloud     Stack = "cloud"
)

// markerOf returns the stack that a file of that name is a sign of, or "".
func markerOf(name string) Stack {
	switch name {
	case "go.mod", "go.work":
		return Go
	case "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt", "Pipfile", "pytest.ini", "tox.ini", "manage.py":
		return Python
	case "package.json":
		return Node
	case "Cargo.toml":
		return Rust
	case "cdk.json", "serverless.yml", "serverless.yaml", "serverless.ts", "template.yaml", "template.yml":
		return cloud
	}
	extension := path.Ext(name)
	if extension == ".tf" || extension == ".tofu" {
		return terraform
	}
	return cmp.Or(tableMarkers()[name], tableMarkers()["*"+extension])
}

var tableMarkers = sync.OnceValue(func() map[string]Stack {
	stacks := map[string]Stack{}
	for _, tc := range toolchains() {
		for marker := range strings.FieldsSeq(tc.markers) {
			stacks[marker] = tc.stack
		}
	}
	return stacks
})

// A root is a folder with a stack's marker in it.
type root struct {
	dir   string
	stack Stack
}

// A finding is what one stack makes of a folder.
type finding struct {
	commands []Command
	idle     []Command // default test commands that would find no test
	covered  []string  // the folders below that need no commands of their own
	subtype  Subtype
	hasTests bool // even if no command was found for them
}

func (f *finding) runsTests() bool {
	return slices.ContainsFunc(f.commands, func(c Command) bool { return c.Slot == Test })
}

func (f *finding) add(slot Slot, dir, run, source string) {
	f.commands = append(f.commands, Command{Slot: slot, Dir: dir, Run: run, Source: source})
}

func (f *finding) addTest(dir, run, source string, hasTests bool) {
	if hasTests {
		f.add(Test, dir, run, source)
	} else {
		f.idle = append(f.idle, Command{Slot: Test, Dir: dir, Run: run, Source: source, Idle: true})
	}
}

// A finder is given the folders, from dir down, that have its stack's marker.
type finder struct {
	stack Stack
	find  func(t *tree, dir string, marked []string) finding
}

func finders() []finder {
	all := []finder{{Go, findGo}, {Python, findPython}, {Node, findNode}, {Rust, findRust}, {terraform, findTerraform}, {cloud, findCloud}}
	for _, tc := range toolchains() {
		all = append(all, finder{tc.stack, tc.find})
	}
	return all
}

// Find returns the project in dir, which is "." for the repository's top.
func Find(files Files, dir string) (Project, error) {
	t := newTree(files)
	project := t.project(path.Clean(dir))
	if t.err != nil {
		return Project{Dir: dir}, t.err
	}
	project.Dir = dir
	newTree(files).markUnchecked(&project) // a file that is read only for this decides no command, so it is no error
	return project, nil
}

func (t *tree) project(dir string) Project {
	p := Project{Stacks: []Stack{}, Subtypes: []Subtype{}, Commands: []Command{}, Candidates: []string{}, Parts: []Part{}}
	roots, named := t.roots(dir)
	if slices.ContainsFunc(roots, func(r root) bool { return r.dir == dir }) {
		t.addStacks(&p, dir, roots)
	} else {
		switch candidates := t.candidates(dir, roots, roots); {
		case len(candidates) == 0 && len(t.pythonTests(dir)) > 0:
			t.addStacks(&p, dir, []root{{dir, Python}})
		case len(candidates) > 0 && !slices.ContainsFunc(roots, func(r root) bool { return r.stack != terraform }):
			t.addStacks(&p, dir, append(roots, root{dir, terraform}))
		case len(candidates) == 1:
			p = t.project(candidates[0])
		default:
			p.Candidates = candidates
		}
	}
	t.addNamed(&p, dir, named)
	for _, slot := range Slots() {
		if c, chosen := t.runnerCommand(dir, slot); chosen != nil {
			if slot == Test {
				p.Candidates = append(p.Candidates, t.modulesMissed(dir, p, chosen)...)
				slices.Sort(p.Candidates)
				p.Candidates = slices.Compact(p.Candidates)
			}
			p.Commands = append(slices.DeleteFunc(p.Commands, func(c Command) bool { return c.Slot == slot }), c)
			p.Untested = p.Untested && slot != Test
		}
	}
	order := Slots()
	slices.SortStableFunc(p.Commands, func(a, b Command) int { return slices.Index(order, a.Slot) - slices.Index(order, b.Slot) })
	return p
}

// roots returns the marked folders from dir down, sorted. Those of stacks that rein only names are kept apart.
func (t *tree) roots(dir string) (roots, named []root) {
	for _, file := range t.under(dir) {
		if strings.HasSuffix(file, ".go") || strings.HasSuffix(file, ".rs") {
			continue // most paths are source files
		}
		stack, in := markerOf(base(file)), folder(file)
		if stack == "" || passes(dir, in, isForeign) || !t.marks(file, dir) {
			continue
		}
		switch tc := toolchainOf(stack); {
		case tc.stack == "":
			roots = append(roots, root{in, stack})
		case stack != "dotnet" && passes(dir, in, isTestFolder): // an app to test against; .NET keeps real projects there
		case len(tc.rules) == 0:
			named = append(named, root{in, stack})
		default:
			roots = append(roots, root{in, stack})
		}
	}
	return t.proved(roots), t.proved(named)
}

// proved sorts roots, and drops those whose marker only lists tools.
func (t *tree) proved(roots []root) []root {
	slices.SortFunc(roots, func(a, b root) int { return cmp.Or(cmp.Compare(a.dir, b.dir), cmp.Compare(a.stack, b.stack)) })
	return slices.DeleteFunc(slices.Compact(roots), func(r root) bool { return !toolchainOf(r.stack).proves(t, r.dir) })
}

// marks tells a marker from another file of the same name.
func (t *tree) marks(file, dir string) bool {
	switch base(file) {
	case "template.yaml", "template.yml":
		data, _ := t.Read(file)
		return strings.Contains(string(data), "AWS::Serverless")
	case "serverless.ts":
		return t.first(folder(file), "package.json") != ""
	case "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt", "tox.ini", "manage.py":
		// Below, these are mostly a package's module, or the needs of its docs or tests.
		in := folder(file)
		return in == dir || t.first(in, "__init__.py") == "" && !slices.Contains([]string{"doc", "docs", "test", "tests", "scripts", "ci"}, base(in))
	}
	switch path.Ext(file) {
	case ".csproj", ".fsproj", ".vbproj":
		return folder(file) == dir || !t.inSolution(file)
	case ".sln", ".slnx": // one for C++ alone is not for dotnet
		text := t.lowerText(file)
		return !strings.Contains(text, ".vcxproj") || containsAny(text, ".csproj", ".fsproj", ".vbproj")
	}
	return true
}

// findings returns what each stack with a marker in dir makes of it, and those stacks in order.
func (t *tree) findings(dir string, roots []root) (stacks []Stack, found map[Stack]finding) {
	found = map[Stack]finding{}
	for _, finder := range finders() {
		if !slices.Contains(roots, root{dir, finder.stack}) {
			continue
		}
		var marked []string
		for _, r := range roots {
			if r.stack == finder.stack {
				marked = append(marked, r.dir)
			}
		}
		stacks, found[finder.stack] = append(stacks, finder.stack), finder.find(t, dir, marked)
	}
	return stacks, found
}

// givesWay reports whether a stack of the table only packages or rebuilds what another in its folder tests.
func givesWay(stack Stack, found map[Stack]finding) bool {
	tc, own := toolchainOf(stack), found[stack]
	for other, f := range found {
		if tc.stack != "" && other != stack && f.runsTests() && (!own.runsTests() || oneOf(tc.yields, string(other))) {
			return true
		}
	}
	return false
}

func (t *tree) addStacks(p *Project, dir string, roots []root) {
	var idle []Command
	covered := map[root]bool{}
	stacks, found := t.findings(dir, roots)
	for _, stack := range stacks {
		f, aside := found[stack], givesWay(stack, found)
		if f.subtype != Infrastructure {
			p.Stacks = append(p.Stacks, stack)
		}
		if f.subtype != "" && !slices.Contains(p.Subtypes, f.subtype) {
			p.Subtypes = append(p.Subtypes, f.subtype)
		}
		commandless := toolchainOf(stack).stack != "" && len(f.commands)+len(f.idle) == 0
		if aside || commandless || f.hasTests || f.runsTests() {
			p.Parts = append(p.Parts, Part{Stack: stack, Source: t.marker(root{dir, stack})})
		}
		if !aside {
			p.Commands, idle = append(p.Commands, f.commands...), append(idle, f.idle...)
		}
		for _, sub := range f.covered {
			covered[root{sub, stack}] = true
		}
	}
	// A run of no tests does not pass, so a part without any would block the rest.
	if len(idle) > 0 && !slices.ContainsFunc(p.Commands, func(c Command) bool { return c.Slot == Test }) {
		p.Commands, p.Untested = append(p.Commands, idle...), true
	}
	p.Candidates = t.candidates(dir, slices.DeleteFunc(slices.Clone(roots), func(r root) bool { return r.dir == dir || covered[r] }), roots)
}

// candidates returns the outermost projects among some of all the roots below dir.
func (t *tree) candidates(dir string, some, all []root) []string {
	holdsCode := map[string]bool{}
	for _, r := range all {
		for d := r.dir; r.stack != terraform && !holdsCode[d]; d = folder(d) {
			holdsCode[d] = true
		}
	}
	chosen := map[string]bool{}
	inChosen := func(d string) bool {
		for ; d != dir && d != "."; d = folder(d) {
			if chosen[d] {
				return true
			}
		}
		return false
	}
	found := []string{}
	for _, r := range some {
		if passes(dir, r.dir, isAside) || inChosen(r.dir) || r.stack == Node && !t.isNodeProject(r.dir) {
			continue
		}
		// Terraform's modules are one project, in the folder that holds nothing else.
		for r.stack == terraform && folder(r.dir) != dir && !holdsCode[folder(r.dir)] {
			r.dir = folder(r.dir)
		}
		chosen[r.dir], found = true, append(found, r.dir)
	}
	slices.Sort(found)
	return found
}

// owns reports whether a file below dir is in no other of the marked folders.
func owns(dir, file string, marked []string) bool {
	for in := folder(file); in != dir; in = folder(in) {
		if _, other := slices.BinarySearch(marked, in); other {
			return false
		}
	}
	return true
}
