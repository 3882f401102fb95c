package outcome

import "strings"

// cargo reads, for each test binary:
//
//	     Running unittests src/lib.rs (target/debug/deps/m-81c9f5d764ef8bf2)
//	running 2 tests
//	test result: ok. 1 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.01s
type cargo struct {
	frames
	announced, started int // binaries; one with a harness of its own never starts
}

func (c *cargo) read(l *line, t *tally) {
	switch text := l.text; {
	case strings.HasPrefix(text, "     Running ") && strings.Contains(text, ".rs ("), strings.HasPrefix(text, "   Doc-tests "):
		c.announced++
	case strings.HasPrefix(text, "running "):
		if _, rest, ok := number(text[len("running "):]); ok && (rest == " tests" || rest == " test") {
			c.started++
			c.start(t)
		}
	case strings.HasPrefix(text, "test result: "):
		_, list, _ := strings.Cut(text, ". ")
		if counts, ok := summary(list, ";"); ok {
			c.finish(t, counts)
		}
	}
}

func (c *cargo) end(t *tally) { t.uncounted = t.uncounted || c.announced > c.started }

// nextest reads:
//
//	Starting 2 tests across 1 binary (1 test skipped)
//	 Summary [   0.032s] 2 tests run: 1 passed, 1 failed, 1 skipped
type nextest struct{ frames }

func (n *nextest) read(l *line, t *tally) {
	switch text := l.trimmed; {
	case strings.HasPrefix(text, "Starting ") && strings.Contains(text, " across "):
		n.start(t)
	case strings.HasPrefix(text, "Summary ["):
		_, list, _ := strings.Cut(text, " run: ")
		if c, ok := summary(list, ","); ok {
			if n.finish(t, c); c.executed() == 0 {
				t.foundNone(idleness{"nextest found no test to run", 4})
			}
		}
	}
}
