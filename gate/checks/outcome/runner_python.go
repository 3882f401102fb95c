package outcome

import "strings"

var (
	pytestFoundNone   = idleness{"pytest found no test to run", 5}
	pytestCutShort    = idleness{"pytest ended before its summary", 0}
	unittestFoundNone = idleness{"unittest found no test to run", 5}
)

// pytest reads these lines, of which -q leaves out the first and -qq the last too:
//
//	===== test session starts =====
//	..s                      [100%]
//	===== 2 passed, 1 skipped in 0.06s =====
type pytest struct {
	frames
	quiet    bool // this run started with its progress
	progress Counts
}

func (p *pytest) read(l *line, t *tally) {
	text, ruled := l.text, l.text[0] == '='
	switch {
	case ruled && strings.Contains(text, "= test session starts ="):
		p.start(t)
	case strings.HasSuffix(text, "%]"):
		p.readProgress(text, t)
	case p.readName(text):
	case ruled && p.began:
		if c, ok := pytestSummary(strings.Trim(text, "= ")); ok {
			p.finish(t, run{runner: "pytest", Counts: c})
			p.settle(c, t)
		}
	case text[0] == 'n' || '0' <= text[0] && text[0] <= '9':
		c, ok := pytestSummary(text)
		if !ok {
			return
		}
		if p.quiet {
			p.finish(t, run{runner: "pytest", Counts: c})
		} else {
			t.addUnframed(run{runner: "pytest", Counts: c, roll: *p.named()}.checked())
		}
		p.quiet = false
		p.settle(c, t)
	}
}

// readName reads a line of the short summary, such as "FAILED test_a.py::T::test_b - assert 1 == 2".
func (p *pytest) readName(text string) bool {
	word, rest, _ := strings.Cut(text, " ")
	var test Test
	switch word {
	case "PASSED", "XPASS":
		test.Result = Passed
	case "FAILED", "ERROR":
		test.Result = Failed
	case "XFAIL":
		test.Result = Skipped
	default:
		return false
	}
	// Parameters may hold anything.
	end := 0
	if id, _, _ := strings.Cut(rest, " - "); strings.Contains(id, "[") {
		end = strings.Index(rest+" - ", "] - ") + 1
	}
	id, failure, _ := strings.Cut(rest[end:], " - ")
	file, name, _ := strings.Cut(rest[:end]+id, "::")
	if name == "" && !strings.HasSuffix(file, ".py") {
		return false
	}
	test.Group, test.Name, test.Failure = file, pytestName(name), failure
	p.named().add(test)
	return true
}

func pytestName(name string) string {
	path, _, _ := strings.Cut(name, "[")
	return strings.ReplaceAll(path, "::", "/") + name[len(path):]
}

func (p *pytest) settle(c Counts, t *tally) {
	p.progress, p.last.named = Counts{}, roll{}
	if c.executed() == 0 {
		t.foundNone(pytestFoundNone)
	}
}

func (p *pytest) readProgress(text string, t *tally) {
	marks, percent, _ := strings.Cut(text, " ")
	if marks == "" || strings.Trim(marks, ".sxXFER") != "" || len(unindent(percent)) != len("[100%]") {
		return
	}
	if len(p.open) == 0 {
		p.start(t)
		p.quiet, p.progress = true, Counts{}
	}
	n := func(mark string) int { return strings.Count(marks, mark) }
	p.progress = p.progress.plus(Counts{n(".") + n("X"), n("F") + n("E"), n("s") + n("x")})
	if p.quiet && strings.HasSuffix(percent, "[100%]") {
		p.finish(t, run{runner: "pytest", Counts: p.progress})
	}
}

func pytestSummary(text string) (Counts, bool) {
	if !strings.HasSuffix(text, "s") && !strings.HasSuffix(text, ")") {
		return Counts{}, false
	}
	list, took, _ := strings.Cut(text, " in ")
	if _, rest, ok := number(took); !ok || !strings.HasPrefix(rest, ".") {
		return Counts{}, false
	}
	c, ok := summary(list, ",")
	return c, ok || list == "no tests ran" || strings.Contains(list, " tests collected") || strings.Contains(list, " test collected")
}

// unittest reads:
//
//	..s
//	----------------------------------------------------------------------
//	Ran 3 tests in 0.000s
//	OK (skipped=1)
type unittest struct {
	ran     int
	waiting bool // for the verdict
	// passes are those seen one by one. A skipped class or subtest is among the
	// skipped but not among those that ran, so the difference can be too small.
	passes    int
	named     roll // the failures
	inFailure bool
}

const unittestRule = "----------------------------------------------------------------------"

func (u *unittest) read(l *line, t *tally) {
	u.readFailure(l)
	switch text := l.text; {
	case text == unittestRule && strings.Trim(l.previous, ".sxuFE") == "":
		u.passes = strings.Count(l.previous, ".")
	case strings.HasSuffix(text, " ... ok") && !strings.HasPrefix(text, "test "):
		u.passes++
	case l.previous == unittestRule && strings.HasPrefix(text, "Ran "):
		u.ran, _, u.waiting = number(text[len("Ran "):])
	case u.waiting:
		verdict, details, _ := strings.Cut(text, " (")
		if verdict != "OK" && verdict != "FAILED" && verdict != "NO TESTS RAN" {
			return
		}
		var c Counts
		for detail := range strings.SplitSeq(details, ", ") {
			name, value, _ := strings.Cut(detail, "=")
			if n, _, _ := number(value); name == "skipped" || name == "expected failures" {
				c.Skipped += n
			} else {
				c.Failed += n
			}
		}
		c.Passed = max(u.ran-c.Failed-c.Skipped, min(u.passes, u.ran))
		if t.addUnframed(run{runner: "unittest", Counts: c, roll: u.named}.checked()); u.ran == 0 {
			t.foundNone(unittestFoundNone)
		}
		*u = unittest{}
	}
}

// readFailure reads a heading such as "FAIL: test_b (test_bad.T.test_b)", and the exception below it.
func (u *unittest) readFailure(l *line) {
	switch text := l.text; {
	case strings.HasPrefix(l.previous, "==========") && prefixes{"FAIL: ", "ERROR: "}.start(text):
		name, _ := between(text, ": ", " (")
		class, _ := between(text, " (", ")")
		u.named.add(Test{Group: strings.TrimSuffix(class, "."+name), Name: name, Result: Failed})
		u.inFailure = true
	case l.previous == unittestRule && strings.HasPrefix(text, "Ran "):
		u.inFailure = false
	case u.inFailure && !(prefixes{" ", "Traceback ", "==========", unittestRule}).start(text):
		u.named.explainLast(text)
	}
}
