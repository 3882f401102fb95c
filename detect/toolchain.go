package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A toolchain is a row of the table of stacks.
type toolchain struct {
	stack Stack
	// markers are the files that make a folder a project: names, or "*" and an extension.
	markers string
	// proof tells a project from a folder whose marker only lists tools. One sign is enough, and so are tests.
	proof []sign
	// tests are the signs that there is a test to run. One is enough.
	tests []sign
	// programs are those that run the stack's tests.
	programs string
	// rules give the commands. rein only names a stack that has none.
	rules []rule
	// scripts is the runner whose tasks win over the rules.
	scripts string
	// wrapper is the project's own copy of the first of the programs, which {tool} prefers.
	wrapper string
	// prefix fills {prefix}.
	prefix option
	// options and moreFlags fill {flags}.
	options   []option
	moreFlags func(t *tree, dir string) string
	// includes reports whether the commands in dir also check the project in sub.
	includes func(t *tree, dir, sub string) bool
	// yields lists the stacks that build the same code. Beside one that has tests, this one gets no command.
	yields string
}

// A rule gives a command where all of its signs are seen. For each slot, the first such rule wins.
type rule struct {
	slot Slot
	when []sign
	run  string // {file} is the marker
	// also lets a later rule add its command too.
	also bool
	// example is a project that gets this command, as "file; file: text".
	example string
}

// An option is a flag that a command needs where a sign is seen.
type option struct {
	when sign
	flag string
}

func (tc *toolchain) find(t *tree, dir string, marked []string) (f finding) {
	marker := t.shows(dir, sign{files: tc.markers})
	f.hasTests = t.showsAny(dir, tc.tests)
	for _, sub := range marked {
		if sub != dir && tc.includes != nil && tc.includes(t, dir, sub) {
			f.covered = append(f.covered, sub)
		}
	}
	prefix := ""
	if t.shows(dir, tc.prefix.when) != "" {
		prefix = tc.prefix.flag
	}
	fill := strings.NewReplacer("{prefix}", prefix, "{tool}", tc.tool(t, dir), "{flags}", tc.flags(t, dir), "{file}", quote("./"+base(marker)))
	for _, slot := range Slots() {
		if name, script := t.choose(tc.scripts, dir, slot); script != nil {
			f.add(slot, dir, runnerNamed(tc.scripts).run+name, script.Source)
			continue
		}
		for _, r := range tc.rules {
			if r.slot != slot || !t.showsAll(dir, r.when) {
				continue
			}
			if slot == Test {
				f.addTest(dir, fill.Replace(r.run), marker, f.hasTests)
			} else {
				f.add(slot, dir, fill.Replace(r.run), marker)
			}
			if !r.also {
				break
			}
		}
	}
	return f
}

func (tc *toolchain) tool(t *tree, dir string) string {
	for in, up := dir, ""; tc.wrapper != ""; in, up = folder(in), up+"../" {
		if t.shows(in, sign{files: tc.wrapper}) != "" {
			return cmp.Or(up, "./") + tc.wrapper
		}
		if in == "." {
			break
		}
	}
	program, _, _ := strings.Cut(tc.programs, " ")
	return program
}

func (tc *toolchain) flags(t *tree, dir string) (flags string) {
	for _, o := range tc.options {
		if t.shows(dir, o.when) != "" {
			flags += " " + o.flag
		}
	}
	if tc.moreFlags != nil {
		flags += tc.moreFlags(t, dir)
	}
	return flags
}

// proves reports whether a marker in dir is that of a project.
func (tc *toolchain) proves(t *tree, dir string) bool {
	return len(tc.proof) == 0 || t.showsAny(dir, tc.proof) || t.showsAny(dir, tc.tests)
}

// toolchainOf returns an empty row for a stack that has a finder of its own.
func toolchainOf(stack Stack) *toolchain {
	if i := slices.IndexFunc(toolchains(), func(tc toolchain) bool { return tc.stack == stack }); i >= 0 {
		return &toolchains()[i]
	}
	return &toolchain{}
}

func always(*tree, string, string) bool { return true }

// isMavenModule reports whether a chain of <module> elements leads from dir to sub.
func isMavenModule(t *tree, dir, sub string) bool {
	for parent := sub; parent != dir; {
		parent = folder(parent)
		if pom := t.first(parent, "pom.xml"); pom != "" {
			name := strings.ToLower(relative(parent, sub))
			if containsAny(t.lowerText(pom), ">"+name+"</module>", "/"+name+"</module>", name+"/</module>", name+"/pom.xml</module>") {
				return parent == dir || isMavenModule(t, dir, parent)
			}
		}
	}
	return false
}

// isGradleSubproject is false for a build with settings of its own.
func isGradleSubproject(t *tree, dir, sub string) bool {
	return base(sub) == "buildSrc" || base(sub) == "build-logic" ||
		folder(t.nearest(sub, "settings.gradle", "settings.gradle.kts")) == dir
}

func isUmbrellaApp(t *tree, dir, sub string) bool {
	return folder(sub) == path.Join(dir, "apps") && t.shows(dir, sign{"mix.exs", "apps_path"}) != ""
}

// inSolution reports whether a solution lists a .NET project, which then needs no commands of its own.
func (t *tree) inSolution(project string) bool {
	if t.solutions == nil {
		all := "\n"
		for _, file := range slices.Concat(t.glob(".", "**/*.sln"), t.glob(".", "**/*.slnx")) {
			all += t.lowerText(file)
		}
		t.solutions = &all
	}
	name := strings.ToLower(base(project)) + `"`
	return containsAny(*t.solutions, `"`+name, `\`+name, "/"+name)
}

// cmakeTestSwitches turns on the options that a project hides its tests behind, such as SHOP_BUILD_TESTS.
func cmakeTestSwitches(t *tree, dir string) (flags string) {
	for _, file := range slices.Concat(t.glob(dir, "CMakeLists.txt"), t.glob(dir, "cmake/*.cmake"), t.glob(dir, "*/CMakeLists.txt")) {
		data, _ := t.Read(file)
		words := strings.FieldsFunc(string(data), func(r rune) bool { return strings.ContainsRune(" \t\r\n()\ufeff", r) })
		for i := 1; i < len(words); i++ {
			command, flag := strings.ToLower(words[i-1]), " -D"+words[i]+"=ON"
			declares := strings.HasSuffix(command, "option") || (command == "if" && folder(file) == dir)
			if declares && isTestSwitch(words[i]) && quote(words[i]) == words[i] && !strings.Contains(flags, flag) {
				flags += flag
			}
		}
	}
	return flags
}

// isTestSwitch is false for a special kind of test, as in SHOP_CUDA_TESTS, and for SHOP_DISABLE_TESTS.
func isTestSwitch(name string) bool {
	name = strings.ToLower(name)
	for _, ending := range []string{"tests", "testing", "test"} {
		rest, ok := strings.CutSuffix(name, ending)
		if !ok {
			continue
		}
		words := strings.FieldsFunc(strings.TrimSuffix(strings.TrimSuffix(rest, "_"), "unit"), func(r rune) bool { return r == '_' })
		if slices.ContainsFunc(words, func(word string) bool { return oneOf("no disable skip without install", word) }) {
			return false
		}
		if len(words) > 0 && oneOf("build enable with", words[len(words)-1]) {
			return true
		}
		return len(words) == 1 && strings.HasSuffix(rest, "_")
	}
	return false
}
