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
	case ruled && p.began:
		if c, ok := pytestSummary(strings.Trim(text, "= ")); ok {
			p.finish(t, c)
			p.settle(c, t)
		}
	case text[0] == 'n' || '0' <= text[0] && text[0] <= '9':
		c, ok := pytestSummary(text)
		if !ok {
			return
		}
		if p.quiet {
			p.finish(t, c)
		} else {
			t.addUnframed(c)
		}
		p.quiet = false
		p.settle(c, t)
	}
}

func (p *pytest) settle(c Counts, t *tally) {
	if p.progress = (Counts{}); c.executed() == 0 {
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
		p.finish(t, p.progress)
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
	passes int
}

const unittestRule = "----------------------------------------------------------------------"

func (u *unittest) read(l *line, t *tally) {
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
		if t.addUnframed(c); u.ran == 0 {
			t.foundNone(unittestFoundNone)
		}
		*u = unittest{}
	}
}
