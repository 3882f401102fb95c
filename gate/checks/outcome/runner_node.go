package outcome

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// jest indents what tests log, so only its own lines start like these:
//
//	Test Suites: 1 passed, 1 total
//	Tests:       1 skipped, 2 passed, 3 total
type jest struct{}

func (jest) read(l *line, t *tally) {
	switch {
	case strings.HasPrefix(l.text, "No tests found"):
		if rest := l.text[len("No tests found"):]; strings.HasPrefix(rest, ", exiting with code") || strings.HasPrefix(rest, " related to files") {
			t.foundNone(foundNoFile("jest", l.text))
		}
	case strings.HasPrefix(l.text, "Tests: ") && strings.HasPrefix(l.previous, "Test Suites: "):
		t.add(withFiles(l.text[len("Tests: "):], l.previous[len("Test Suites: "):], ","))
	}
}

// foundNoFile reads the exit code, which --passWithNoTests makes 0.
func foundNoFile(runner, text string) idleness {
	i := idleness{why: runner + " found no test to run"}
	if strings.HasSuffix(text, "exiting with code 1") {
		i.code = 1
	}
	return i
}

// withFiles counts tests, and files that failed without any test failing.
func withFiles(tests, files, separator string) Counts {
	c, _ := summary(tests, separator)
	f, _ := summary(files, separator)
	c.Failed = cmp.Or(c.Failed, f.Failed)
	return c
}

// vitest reads:
//
//	RUN  v3.2.4 /project
//	Test Files  1 passed (1)
//	     Tests  2 passed | 1 skipped (3)
type vitest struct{ frames }

func (v *vitest) read(l *line, t *tally) {
	switch text := l.trimmed; {
	case strings.HasPrefix(text, "RUN  v"):
		v.start(t)
	case strings.HasPrefix(l.text, "No test files found"):
		v.open = v.open[:max(len(v.open)-1, 0)]
		t.foundNone(foundNoFile("vitest", l.text))
	case strings.HasPrefix(text, "Tests  "):
		if files, ok := strings.CutPrefix(unindent(l.previous), "Test Files  "); ok {
			v.finish(t, withFiles(text[len("Tests  "):], files, "|"))
		}
	}
}

// node reads node --test in the forms of TAP and of its spec reporter:
//
//	TAP version 13
//	ok 1 - a             ✔ a (1.4ms)
//	# tests 1            ℹ tests 1
//	# pass 1             ℹ pass 1
//	# duration_ms 8.01   ℹ duration_ms 8.01
//
// Its total of passes includes parents of subtests, and files that hold no test.
type node struct {
	frames
	results, leaves, files int
	indent                 int // of the last result; subtests come before their parent
	totals                 Counts
	totalled               bool
}

func (n *node) read(l *line, t *tally) {
	switch text := l.trimmed; {
	case l.text == "TAP version 13":
		n.start(t)
	case strings.HasPrefix(text, "ok "):
		if _, name, ok := strings.Cut(text, " - "); ok {
			n.result(l, name)
		}
	case strings.HasPrefix(text, "✔ "):
		name := text[len("✔ "):]
		if at := strings.LastIndex(name, " ("); at > 0 && strings.HasSuffix(name, "ms)") {
			name = name[:at]
		}
		n.result(l, name)
	case strings.HasPrefix(text, "not ok "), strings.HasPrefix(text, "✖ "), strings.HasPrefix(text, "﹣ "), strings.HasPrefix(text, "⚠ "):
		n.results, n.indent = n.results+1, l.indent()
	case strings.HasPrefix(l.text, "# "):
		n.total(text[len("# "):], t)
	case strings.HasPrefix(l.text, "ℹ "):
		n.total(text[len("ℹ "):], t)
	}
}

func (n *node) result(l *line, name string) {
	switch {
	case l.indent() < n.indent, strings.Contains(name, " # SKIP"), strings.Contains(name, " # TODO"):
	case l.indent() == 0 && isTestFile(name):
		n.files++
	default:
		n.leaves++
	}
	n.results, n.indent = n.results+1, l.indent()
}

// isTestFile knows the whole path that Node 20 gives, and the relative one of later versions.
func isTestFile(name string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".ts", ".cts", ".mts"}, path.Ext(name)) &&
		(path.IsAbs(name) || !strings.Contains(name, " ") && (strings.Contains(name, "test") || strings.Contains(name, "spec")))
}

func (n *node) total(text string, t *tally) {
	name, value, _ := strings.Cut(text, " ")
	count, _, ok := number(value)
	if !ok {
		return
	}
	switch name {
	case "tests":
		n.totals, n.totalled = Counts{}, true
	case "pass":
		n.totals.Passed = count
	case "fail", "cancelled":
		n.totals.Failed += count
	case "skipped", "todo":
		n.totals.Skipped += count
	case "duration_ms":
		if n.totalled {
			n.end(t)
		}
	}
}

func (n *node) end(t *tally) {
	c := n.totals
	if n.results > 0 {
		c.Passed = max(min(n.leaves, c.Passed-n.files), 0)
	}
	if len(n.open) > 0 {
		n.finish(t, c)
	} else {
		t.addUnframed(c)
	}
	*n = node{frames: n.frames}
}
