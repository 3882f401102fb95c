package detect

import (
	"cmp"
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
	file := quote("./" + base(marker))
	fill := strings.NewReplacer("{prefix}", prefix, "{tool}", tc.tool(t, dir), "{flags}", tc.flags(t, dir), "{file}", file)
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
