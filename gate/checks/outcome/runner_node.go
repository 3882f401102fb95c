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
		t.add(run{runner: "jest", Counts: withFiles(l.text[len("Tests: "):], l.previous[len("Test Suites: "):], ",")}.checked())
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
		v.abandon()
		t.foundNone(foundNoFile("vitest", l.text))
	case strings.HasPrefix(text, "Tests  "):
		if files, ok := strings.CutPrefix(unindent(l.previous), "Test Files  "); ok {
			v.finish(t, run{runner: "vitest", Counts: withFiles(text[len("Tests  "):], files, "|")})
		}
	}
}

// node reads the spec reporter of node --test, and the totals of its TAP where a filter has left nothing else:
//
//	✔ a (1.4ms)
//	ℹ tests 1
//	ℹ pass 1
//	ℹ duration_ms 8.01
//
// Its total of passes includes parents of subtests, and files that hold no test.
type node struct {
	nest
	indent    int // of the last result
	files     int
	totals    Counts
	totalled  bool
	isRunning bool // a result had a duration, which other programs' ticks lack
	// After the totals it repeats each failure, in order. Since Node 22 only that has the error.
	ended    roll
	inRecap  bool
	repeated int // the index in ended
}

func (n *node) read(l *line, t *tally, afterTAP bool) {
	mark, rest, _ := strings.Cut(l.trimmed, " ")
	switch {
	case l.text == "✖ failing tests:":
		n.inRecap, n.repeated = true, -1
	case n.inRecap && n.readRecap(l):
	case mark == "✔", mark == "▶" && strings.HasSuffix(rest, "ms)"):
		n.readResult(l, rest, Passed)
	case mark == "✖":
		n.readResult(l, rest, Failed)
	case mark == "﹣", mark == "⚠":
		n.readResult(l, rest, Skipped)
	case l.indent() == 0 && (mark == "ℹ" || (mark == "#" && !afterTAP)):
		n.total(rest, t)
	case strings.HasPrefix(rest, "passing ("): // the marks were mocha's
		*n = node{}
	case l.indent() > n.indent && mark != "▶":
		n.explainLeaf(l.text)
	}
}

func (n *node) readResult(l *line, text string, result Result) {
	name, directive := nodeName(text)
	if directive {
		result = Skipped
	}
	if l.indent() == 0 && result == Passed && isTestFile(name) {
		n.files++
	}
	n.indent = l.indent()
	n.isRunning = n.isRunning || (strings.HasSuffix(text, "ms)") && strings.Contains(text[len(name):], "."))
	n.result(l.indent(), Test{Name: name, Result: result})
}

// nodeName reads "name (1.4ms) # reason". Only a test that is skipped or to do has a reason.
func nodeName(text string) (name string, hasReason bool) {
	if at := strings.LastIndex(text, "ms) # "); at >= 0 {
		text, hasReason = text[:at+len("ms)")], true
	}
	if at := strings.LastIndex(text, " ("); at > 0 && strings.HasSuffix(text, "ms)") {
		text = text[:at]
	}
	name, isSkipped := strings.CutSuffix(text, " # SKIP")
	return name, hasReason || isSkipped
}

func (n *node) readRecap(l *line) bool {
	switch {
	case strings.HasPrefix(l.text, "test at "):
	case strings.HasPrefix(l.previous, "test at "):
		name, isToDo := nodeName(strings.TrimPrefix(l.text, "✖ "))
		rest := n.ended.tests[n.repeated+1:]
		at := slices.IndexFunc(rest, func(t Test) bool { return t.Result == Failed })
		n.isLeaf = at >= 0 && !isToDo && strings.HasSuffix(cmp.Or(rest[at].Name, rest[at].Group), name)
		if n.isLeaf {
			n.repeated += at + 1
			rest[at].Failure = ""
		}
	case l.indent() == 0:
		n.inRecap, n.isLeaf = false, false
	case n.isLeaf:
		n.ended.explain(n.repeated, l.text)
	}
	return n.inRecap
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
	r := run{runner: "node", Counts: n.totals, roll: n.roll}
	if named := n.counts(); len(n.levels) > 0 {
		r.Passed = max(min(named.Passed, r.Passed-n.files), 0)
		// A suite without tests looks like a test that passed.
		r.isNamed = named.Passed == r.Passed && named.Skipped >= r.Skipped && (named.Failed > 0) == (r.Failed > 0)
	}
	t.addUnframed(r.checked())
	*n = node{ended: n.roll}
}

// mocha reads the summary of most of its reporters:
//
//	2 passing (5ms)
//	1 pending
//	1 failing
type mocha struct {
	counts  Counts
	waiting bool // for more lines of the summary
}

func (m *mocha) read(l *line, t *tally) {
	n, rest, ok := number(l.trimmed)
	switch ok = ok && l.indent() == len("  "); {
	case ok && strings.HasPrefix(rest, " passing ("):
		m.end(t)
		m.counts, m.waiting = Counts{Passed: n}, true
	case ok && m.waiting && rest == " pending":
		m.counts.Skipped = n
	case ok && m.waiting && rest == " failing":
		m.counts.Failed = n
	default:
		m.end(t)
	}
}

func (m *mocha) end(t *tally) {
	if m.waiting {
		t.addUnframed(run{runner: "mocha", Counts: m.counts}.checked())
	}
	m.waiting = false
}
