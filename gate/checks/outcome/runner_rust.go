package outcome

import (
	"path"
	"slices"
	"strings"
)

// cargo reads, for each test binary:
//
//	     Running unittests src/lib.rs (target/debug/deps/m-81c9f5d764ef8bf2)
//	running 2 tests
//	test adds ... ok
//	test result: ok. 1 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.01s
type cargo struct {
	frames
	announced, started int // binaries; one with a harness of its own never starts
	group              string
	failures           sections
	compiler           quote // from the first error on
}

func (c *cargo) read(l *line, t *tally) {
	switch text := l.text; {
	case strings.HasPrefix(text, "     Running ") && strings.Contains(text, ".rs ("):
		c.announced++
		source, binary, _ := strings.Cut(strings.TrimPrefix(text[len("     Running "):], "unittests "), " (")
		crate, _, _ := strings.Cut(path.Base(binary), "-")
		c.group = source + " (" + crate + ")"
	case strings.HasPrefix(text, "   Doc-tests "):
		c.announced++
		c.group = l.trimmed
	case strings.HasPrefix(text, "running "):
		if _, rest, ok := number(text[len("running "):]); ok && (rest == " tests" || rest == " test") {
			c.started++
			c.start(t)
		}
	case strings.HasPrefix(text, "test result: "):
		_, list, _ := strings.Cut(text, ". ")
		if counts, ok := summary(list, ";"); ok {
			c.failures = sections{}
			c.finish(t, run{runner: "cargo", Counts: counts})
		}
	case strings.HasPrefix(text, "test ") && strings.Contains(text, " ... "):
		c.result(text[len("test "):])
	case strings.HasPrefix(text, "---- ") && strings.HasSuffix(text, " stdout ----"):
		name, _ := between(text, "---- ", " stdout ----")
		c.failures.open(c.named(), Test{Group: c.group, Name: rustName(name)})
	case text == "failures:", text == "successes:", strings.HasPrefix(text, "note: run with `RUST_BACKTRACE"):
		c.failures.close()
	case c.failures.read(c.named(), text):
	case strings.HasPrefix(text, "error: could not compile `"):
		crate, _ := between(text, "`", "`")
		r := run{runner: "cargo", Counts: Counts{Failed: 1}}
		r.add(Test{Group: crate, Result: Failed, Failure: string(c.compiler)})
		t.add(r.checked())
	case c.compiler != "", strings.HasPrefix(text, "error[E"), strings.HasPrefix(text, "error: "):
		c.compiler.add(text)
	}
}

func (c *cargo) result(text string) {
	name, verdict, _ := strings.Cut(text, " ... ")
	if result, ok := resultIn(verdict); ok {
		c.named().add(Test{Group: c.group, Name: rustName(name), Result: result})
	}
}

// rustName leaves out the line of a doc test, and the mode that only some lines give.
func rustName(name string) string {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, " - should panic"), " (line ")
	return strings.TrimSuffix(name, " -")
}

func (c *cargo) end(t *tally) { t.uncounted = t.uncounted || c.announced > c.started }

// nextest reads:
//
//	Starting 2 tests across 1 binary (1 test skipped)
//	    PASS [   0.017s] (1/2) m adds
//	 Summary [   0.032s] 2 tests run: 1 passed, 1 failed, 1 skipped
//
// It does not name the tests that it skips.
type nextest struct {
	frames
	panicked bool // the last test's message has begun
}

func (n *nextest) read(l *line, t *tally) {
	switch text := l.trimmed; {
	case strings.HasPrefix(text, "Starting ") && strings.Contains(text, " across "):
		n.start(t)
	case strings.HasPrefix(text, "Summary ["):
		_, list, _ := strings.Cut(text, " run: ")
		if c, ok := summary(list, ","); ok {
			named := n.named().counts()
			n.finish(t, run{runner: "nextest", Counts: c, isNamed: named.executed() == c.executed()})
			if c.executed() == 0 {
				t.foundNone(idleness{"nextest found no test to run", 4})
			}
		}
	case len(n.open) == 0, n.result(text):
	case strings.HasPrefix(text, "note: run with"):
		n.panicked = false
	case n.panicked, strings.Contains(text, " panicked at "), strings.HasPrefix(text, "Error: "):
		n.panicked = true
		n.named().explainLast(text)
	}
}

func (n *nextest) result(text string) bool {
	status, rest, _ := strings.Cut(text, " [")
	_, rest, timed := strings.Cut(rest, "] ")
	if strings.HasPrefix(rest, "(") {
		_, rest, _ = strings.Cut(rest, ") ")
	}
	binary, name, named := strings.Cut(rest, " ")
	test, tests := Test{Group: binary, Name: name}, n.named()
	switch word := status[strings.LastIndexByte(status, ' ')+1:]; {
	case !timed || !named:
		return false
	case word == "PASS", word == "LEAK":
		test.Result = Passed
	case word == "SKIP":
		test.Result = Skipped
	case prefixes{"FAIL", "LEAK-FAIL", "TIMEOUT", "TMT", "ABORT", "ABRT", "SEGV", "SIG", "XFAIL"}.start(word):
		test.Result = Failed
	default:
		return false
	}
	n.panicked = false
	if strings.HasPrefix(status, "TRY ") {
		// The last try decides. It is among the latest tests, as few run at once.
		latest := tests.tests[max(len(tests.tests)-mostQuoted, 0):]
		if at := slices.IndexFunc(latest, func(t Test) bool { return t.Group == binary && t.Name == name }); at >= 0 {
			latest[at].Result = test.Result
			if test.Result != Failed {
				latest[at].Failure = ""
			}
			return true
		}
	}
	tests.add(test)
	return true
}
