package outcome

import (
	"bytes"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
)

type sample struct {
	output, want string
	exitCode     int
	excerpt      []string
}

func captures(t testing.TB) map[string]sample {
	files, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]sample{}
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range archive.Files {
			parts := strings.SplitN(string(f.Data), "\n", 4)
			code, _ := strconv.Atoi(parts[1])
			want := strings.Split(parts[2], "|")
			all[f.Name] = sample{parts[3], want[0], code, want[1:]}
		}
	}
	if len(all) == 0 {
		t.Fatal("no captured output")
	}
	return all
}

func onlyGit(program string) bool { return program == "git" }

func read(output string, exitCode, chunk int) Report {
	var r Reader
	for part := range slices.Chunk([]byte(output), chunk) {
		_, _ = r.Write(part)
	}
	return r.Report(exitCode, onlyGit)
}

func describe(r Report) string {
	s := "uncounted"
	if c := r.Counts; c != nil {
		s = fmt.Sprint(c.Passed, c.Failed, c.Skipped)
	}
	if r.Idle != "" {
		s += " idle"
	}
	if r.MissingTool != "" {
		s += " lacks " + r.MissingTool
	}
	return s
}

func TestCapturedOutput(t *testing.T) {
	for name, c := range captures(t) {
		t.Run(name, func(t *testing.T) {
			report := read(c.output, c.exitCode, 1<<20)
			if got := describe(report); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			excerpt := strings.Join(report.Excerpt, "\n")
			for _, want := range c.excerpt {
				if text, absent := strings.CutPrefix(want, "!"); strings.Contains(excerpt, text) == absent {
					t.Errorf("want %q of the excerpt:\n%s", want, excerpt)
				}
			}
			if strings.TrimSpace(c.output) == "" {
				return
			}
			for variant, output := range map[string]string{
				"CRLF":       strings.ReplaceAll(c.output, "\n", "\r\n"),
				"colours":    strings.ReplaceAll(strings.ReplaceAll(c.output, "\n", "\x1b(B\x1b[m\n\x1b[1;32m"), " ", "\x1b[0m "),
				"no last LF": strings.TrimSuffix(c.output, "\n"),
			} {
				if got := read(output, c.exitCode, 7); !reflect.DeepEqual(got, report) {
					t.Errorf("%s: got %s %q", variant, describe(got), got.Excerpt)
				}
			}
		})
	}
}

func TestRunsTogether(t *testing.T) {
	all := captures(t)
	of := func(name string) string { return all[name].output }
	for _, c := range []struct {
		name, output string
		exitCode     int
		want         string
	}{
		{"runs add up", of("go-pass") + of("pytest-q") + of("pytest-pass") + of("pytest-qq") + of("cargo-pass") + of("jest-ok") + of("node-tap-ok"), 0, "15 0 9"},
		{"one runner twice", of("pytest-q") + of("pytest-q") + of("go-pass") + of("go-pass") + of("vitest-ok") + of("vitest-ok"), 0, "16 0 8"},
		{"a swallowed failure", of("pytest-fail") + of("pytest-q"), 0, "3 1 1"},
		{"a swallowed build failure", of("go-broken"), 0, "0 1 0"},
		{"a failure before an unframed pass", of("jest-bad") + of("unittest-pass"), 1, "3 1 1"},
		{"an empty run beside a full one", of("pytest-none") + of("go-pass"), 0, "4 0 1"},
		{"an empty run beside an uncounted one", of("jest-none") + of("go-plain"), 0, "uncounted"},
		{"no tests behind make", of("pytest-none") + "make: *** [Makefile:2: test] Error 5\n", 2, "0 0 0 idle"},
		{"no tests, then something else fails", of("pytest-none") + "make: *** [Makefile:3: test] Error 1\n", 2, "0 0 0"},
		{"no tests allowed, then something else fails", "No tests found, exiting with code 0\n", 1, "0 0 0"},
		{"a test runs itself to see it fail", "=== RUN   TestA\n=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\n--- PASS: TestA (0.00s)\nPASS\nok  \tm\t0.1s\n", 0, "1 0 0"},
		{"results alone, as grep leaves them", "--- SKIP: TestA (0.00s)\nok  \tm\t0.1s\n", 0, "0 0 1"},
		{"make's folder, then a failure", of("make-folder"), 1, "0 0 0"},
		{"a product is up to date", "make: 'bin/app' is up to date.\n", 0, "0 0 0"},
		{"a product is up to date, then own tests", "make: 'app' is up to date.\nall good\n", 0, "uncounted"},
		{"a sub-make has nothing to do", "make[1]: Nothing to be done for 'all'.\n", 0, "uncounted"},
		{"a sub-make's folder", "make -C a test\nmake[1]: 'test' is up to date.\nmake[1]: Leaving directory '/a'\n", 0, "uncounted idle"},
		{"a Rust harness of its own", of("cargo-none") + "     Running tests/a.rs (a)\n     Running tests/b.rs (b)\nfine\n", 0, "uncounted"},
		{"a skipped class", ".s\n" + unittestRule + "\nRan 1 test in 0.000s\n\nOK (skipped=1)\n", 0, "1 0 1"},
		{"talk of a missing tool", of("bash-missing"), 1, "uncounted"},
		{"talk of a missing module", of("python-missing") + "assertion failed\n", 1, "uncounted"},
		{"the tool is there", "sh: 1: git: not found\n", 127, "uncounted"},
		{"a failing import", "Traceback (most recent call last):\nModuleNotFoundError: No module named 'frob'\n", 1, "uncounted"},
		{"a missing part of the project", "/usr/bin/python3: No module named app.check\n", 1, "uncounted"},
		{"a failed test outranks a missing tool", of("go-fail") + of("bash-missing"), 127, "6 1 1"},
		{"invalid text and a long line", "\xff\xfe\x00\n=== RUN   TestA\n" + strings.Repeat("x", 1<<20) + "--- PASS: TestA (0.00s)\n", 0, "1 0 0"},
	} {
		if got := describe(read(c.output, c.exitCode, 4096)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// A passing test may print all that any runner does when it fails.
func TestPrintedFailureIsNoFailure(t *testing.T) {
	all := captures(t)
	for outer, after := range map[string]string{
		"go-pass": "=== RUN   TestC\n", "pytest-pass": "collected 3 items\n", "cargo-pass": "running 2 tests\n",
		"vitest-ok": "d > a\n", "unittest-pass": "", "node-spec-ok": "",
	} {
		for inner, printed := range all {
			if printed.exitCode == 0 {
				continue
			}
			r := read(strings.Replace(all[outer].output, after, after+printed.output, 1), 0, 4096)
			if r.Counts == nil || r.Counts.Failed > 0 || r.Counts.Passed == 0 || r.Idle+r.MissingTool != "" {
				t.Errorf("%s inside %s: got %s", inner, outer, describe(r))
			}
		}
	}
}

func TestExamples(t *testing.T) {
	for _, c := range complaints {
		if got := read(c.example, notFound, 64).MissingTool; got != c.prefix+"frob" {
			t.Errorf("%s: names %q", c.example, got)
		}
	}
	for _, r := range relays {
		if got := read("sh: 1: frob: not found\n"+r.example, 2, 64).MissingTool; got != "frob" {
			t.Errorf("%s: names %q", r.example, got)
		}
	}
	for _, s := range signs {
		if got := read(s.example+strings.Repeat("\nmore", 1000), 1, 64).Excerpt; got[0] != s.example {
			t.Errorf("%s: the excerpt starts with %q", s.example, got[0])
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, unit := range []string{"x", "running 1 test\n", "=== RUN   Test#\n"} {
		var r Reader
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		for i := range 1 << 19 {
			_, _ = r.Write([]byte(strings.Repeat(strings.Replace(unit, "#", strconv.Itoa(i), 1), max(128/len(unit)/len(unit), 1))))
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		if held := int64(after.HeapAlloc) - int64(before.HeapAlloc); held > 32<<20 {
			t.Errorf("%q: holds %d bytes", unit, held)
		}
		runtime.KeepAlive(&r)
	}
}

func FuzzReader(f *testing.F) {
	for _, c := range captures(f) {
		f.Add(c.output, c.exitCode, uint8(3))
	}
	f.Fuzz(func(t *testing.T, output string, exitCode int, chunk uint8) {
		r := read(output, exitCode, 1<<20)
		if split := read(output, exitCode, int(chunk)+1); !reflect.DeepEqual(r, split) {
			t.Errorf("whole: %+v\nin parts: %+v", r, split)
		}
		checkFit(t, r.List.Tests)
		if c := r.Counts; c != nil && (min(c.Passed, c.Failed, c.Skipped) < 0 || c.executed() > 0 && r.Idle != "") {
			t.Errorf("impossible: %s", describe(r))
		}
		if text := strings.Join(r.Excerpt, "") + r.MissingTool + r.Idle; len(r.Excerpt) > excerptLines || !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\n") {
			t.Errorf("not fit to print: %q", text)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	all := captures(b)
	for name, unit := range map[string]string{
		"log": "2025-01-01T00:00:00Z INFO handled a request method=GET path=/users/7 status=200 took=3ms\n",
		"go":  all["go-pass"].output, "json": all["go-json"].output, "one line": "x",
	} {
		b.Run(name, func(b *testing.B) {
			var r Reader
			data := bytes.Repeat([]byte(unit), 32<<10/len(unit))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				_, _ = r.Write(data)
			}
		})
	}
}

func TestPytestThatATestEndedIsIdle(t *testing.T) {
	const output = "===== test session starts =====\ncollected 2 items\n\ntest_a.py "
	if r := read(output, 0, len(output)); r.Idle == "" {
		t.Errorf("it passes: %s", describe(r))
	}
}
