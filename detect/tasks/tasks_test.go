package tasks

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

type files map[string]string

func (f files) Text(file string) string { return f[file] }

func (f files) Children(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(file string) bool { return path.Dir(file) != dir })
}

var readers = map[string]Reader{"Makefile": ReadMakefile, "justfile": ReadJustfile, "Taskfile.yml": ReadTaskfile}

const uncertain = "(uncertain)"

// Each example defines the task "test". mayRun is its script, and sure its needs and commands.
var examples = []struct{ name, file, text, mayRun, sure string }{
	{"needs and marks", "Makefile", "test: a | b ; x\n\t@y \\\n z\n\t-w\n", "x @y z -w", "a; b; x; y   z; w || true"},
	{"settled variable", "Makefile", "A = $(B) x\nB := go\ntest:\n\t${A} $$(B)\n", "go x $go", "go x $(B)"},
	{"mark in a variable", "Makefile", "Q = @\ntest:\n\t$(Q)x\n", "@x", "x"},
	{"default value", "Makefile", "A ?= x\ntest:\n\t$(A)\n", "x", "${unknown}"},
	{"second value", "Makefile", "A = x\nA += y\ntest:\n\t$(A)\n", "x y", "${unknown}"},
	{"target's own value", "Makefile", "test: A = y\nA = x\ntest:\n\t$(A)\n", "x", "${unknown}"},
	{"conditional value", "Makefile", "ifdef B\nA = x\nendif\ntest:\n\t$(A)\n", "x", "${unknown}"},
	{"conditional recipe", "Makefile", "test:\nifdef B\n\tx\nelse\n\ty\nendif\n", "x y", uncertain},
	{"replaced recipe", "Makefile", "test:\n\tx\ninclude more.mk\n", "x more", uncertain},
	{"include", "Makefile", "include *.mk\n", "more", "more"},
	{"guessed include", "Makefile", "A ?= more\ninclude $(A).mk\n", "more", uncertain},
	{"settled need", "Makefile", "A = a\ntest: $(A)\n\tx\n", "x", "a; x"},
	{"guessed need", "Makefile", "A ?= a\ntest: $(A)\n\tx\n", "x", uncertain},
	{"PATH", "Makefile", "test: export PATH := bin\ntest:\n\tx\n", "x", uncertain},
	{"another path", "Makefile", "GOPATH = a\ntest:\n\tx\n", "x", "x"},
	{"one shell", "Makefile", ".ONESHELL:\ntest:\n\tx\n", "x", uncertain},

	{"needs and marks", "justfile", "v := go\n[group('a')]\ntest: (a 'b')\n  @x {{v}}\n\n  -y\n", "@x go -y", "a; x ${unknown}; y || true"},
	{"alias", "justfile", "alias test := t\nt:\n  x\n", "x", "x"},
	{"another language", "justfile", "test:\n  #!/bin/py\n  x\n", "#!/bin/py x", uncertain},
	{"second attribute", "justfile", "[doc('a'), no-cd]\ntest:\n  x\n", "x", uncertain},
	{"another shell", "justfile", "test:\n  x\nset shell := ['nu']\n", "x", uncertain},

	{"steps", "Taskfile.yml", "vars: {V: go}\ntasks:\n  test: {deps: [a], cmds: ['x {{.V}}', task: b]}\n",
		"x go", "a; x ${unknown}; task b"},
	{"alias", "Taskfile.yml", "a: &a [x]\ntasks: {test: *a}\n", "x", "x"},
	{"platform", "Taskfile.yml", "tasks:\n  test: [{cmd: x, platforms: [darwin]}]\n", "x", uncertain},
	{"deferred", "Taskfile.yml", "tasks:\n  test: [defer: x]\n", "x", uncertain},
	{"include", "Taskfile.yml", "includes: {test: more.yml}\n", "more", uncertain},
}

func TestReaders(t *testing.T) {
	for _, e := range examples {
		t.Run(e.file+"/"+e.name, func(t *testing.T) {
			book, fault := readers[e.file](files{e.file: e.text, "more.mk": "test:\n\tmore\n", "more.yml": "tasks: {default: more}"}, ".")
			task := book["test"]
			if fault != nil || task == nil {
				t.Fatalf("got %v, %v", book, fault)
			}
			if got := strings.Join(strings.Fields(task.Script), " "); got != e.mayRun {
				t.Errorf("it may run %q, want %q", got, e.mayRun)
			}
			sure := strings.Join(slices.Concat(task.Needs, task.Commands()), "; ")
			if task.Uncertain {
				sure = uncertain
			}
			if sure != e.sure {
				t.Errorf("it is sure to run %q, want %q", sure, e.sure)
			}
		})
	}
}

func TestEndlessAliasesAreRefused(t *testing.T) {
	doubling := "a0: &a0 [x]\n"
	for i := range 40 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, text := range []string{"tasks: {test: &a [*a]}", doubling + "tasks: {test: *a40}"} {
		if _, fault := ReadTaskfile(files{"Taskfile.yml": text}, "."); fault == nil || !strings.Contains(fault.Message, "alias") {
			t.Errorf("got %v for %q", fault, text)
		}
	}
}

func describe(book Book) (all string) {
	for _, name := range slices.Sorted(maps.Keys(book)) {
		t := book[name]
		all += fmt.Sprintln(name, t.Source, t.Script, t.Needs, t.Calls, t.Manual, t.Cached, t.Uncertain, t.Commands())
	}
	return all
}

// Any text gives the same tasks twice, and each comes from the file.
func FuzzReaders(f *testing.F) {
	for _, e := range examples {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for file, read := range readers {
			first, _ := read(files{file: text}, ".")
			if again, _ := read(files{file: text}, "."); describe(first) != describe(again) {
				t.Fatalf("%s: got %s, then %s", file, describe(first), describe(again))
			}
			for name, task := range first {
				if task.Source != file {
					t.Errorf("%s comes from %q, want %s", name, task.Source, file)
				}
			}
		}
	})
}
