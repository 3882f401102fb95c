package outcome

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/detect/tasks"
	"rein/internal/testenv"
)

var project = map[string]string{
	"package.json":     `{"scripts": {"test": "npm run inner", "inner": "frob", "loop": "npm run loop", "prelint": "frob", "lint": "true"}}`,
	"sub/package.json": `{"scripts": {"test": "true"}}`,
	"Makefile": "TOOL := frob\nLAX ?= frob\ntest: gen\n\t@$(TOOL) \\\n\t  x\ngen:\n\t+touch ran\nlax:\n\t-frob\n\t$(LAX)\nouter:\n\t$(MAKE) test\n" +
		"either:\nifdef X\n\tfrob\nendif\ninclude more.mk\n",
	"more.mk":      "Q = @\nquiet:\n\t$(Q)true\nincluded:\n\tfrob\n",
	"justfile":     "x := 'a'\ntest: gen\n  @frob {{x}}\ngen:\n  touch ran\nscript:\n  #!/usr/bin/env python3\n  frob\n",
	"Taskfile.yml": "version: '3'\ntasks:\n  test:\n    desc: d\n    cmds: [touch ran, {task: inner}]\n  inner: frob {{.X}}\n  mac:\n    platforms: [darwin]\n    cmd: frob\n",
	"own.py":       "open('ran', 'w')\n",
}

func TestProbe(t *testing.T) {
	for _, c := range []struct{ tool, command, want string }{
		{"sh", "touch ran && A=1 'frob' | cat", "frob"},
		{"sh", "set -e; (cd sub; true); env A=1 frob", "frob"},
		{"sh", "sh -c 'frob x'", "frob"},
		{"sh", "./check.sh", "./check.sh"},
		{"sh", "touch ran && ./built", ""},
		{"sh", "frob || true; if command -v frob; then frob; fi", ""},
		{"sh", "frob() { true; }; frob; echo frob; $TOOL", ""},
		{"sh", ". ./env.sh; frob", ""},
		{"sh", "PATH=bin:$PATH frob", ""},
		{"python3", "python3 -W error -m frob.cli", "frob"},
		{"python3", "python3 -m unittest && python3 -m own", ""},
		{"npm", "npm test", "frob"},
		{"npm", "npm run -s lint -- --fix", "frob"},
		{"npm", "npm run loop && cd sub && npm test", ""},
		{"npm", "npm ci && npm test", ""},
		{"make", "make test", "frob"},
		{"make", "make -j2 outer", "frob"},
		{"make", "make lax either", ""},
		{"make", "make test TOOL=true", ""},
		{"make", "make quiet", ""},
		{"make", "make included", "frob"},
		{"just", "just test", "frob"},
		{"just", "just script", ""},
		{"task", "task test", "frob"},
		{"task", "task mac", ""},
		{"cargo", "cargo frob", "cargo-frob"},
		{"cargo", "cargo test", ""},
	} {
		t.Run(c.command, func(t *testing.T) {
			for _, saved := range []func(string) string{
				func(text string) string { return text },
				func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
			} {
				f := testenv.NewRepo(t)
				for name, text := range project {
					f.Write(name, saved(text))
				}
				if got, err := Probe(f.Dir, testenv.Tool(t, c.tool).Apply(f.Env), c.command); got != c.want || err != nil {
					t.Errorf("got %q, %v; want %q", got, err, c.want)
				}
				if _, err := os.Stat(filepath.Join(f.Dir, "ran")); err == nil {
					t.Error("the check ran")
				}
			}
		})
	}
}

func TestProbeRefusesBrokenShell(t *testing.T) {
	if _, err := Probe(t.TempDir(), nil, "go test 'x"); err == nil || !strings.Contains(err.Error(), "quote") {
		t.Errorf("got %v", err)
	}
}

// everyFile is a folder in which each runner's file has the same text.
type everyFile string

func (f everyFile) Text(string) string     { return string(f) }
func (everyFile) Children(string) []string { return []string{"Makefile", "justfile", "Taskfile.yml"} }

// With nothing on PATH and no path in it, no input can start a program.
func FuzzProbe(f *testing.F) {
	for _, text := range project {
		f.Add(strings.ReplaceAll(text, "/", " "))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "/") {
			return
		}
		for _, read := range []tasks.Reader{tasks.ReadMakefile, tasks.ReadJustfile, tasks.ReadTaskfile} {
			all, _ := read(everyFile(text), ".")
			for name := range all {
				p := prober{dir: dir, search: &search{followed: map[string]bool{}}}
				if p.target("file", all, name); strings.Contains(p.missing, "$") {
					t.Errorf("%q is no program's name", p.missing)
				}
			}
		}
	})
}
