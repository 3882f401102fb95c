package outcome

import (
	"cmp"
	"hash/crc32"
	"strconv"
	"strings"
)

// These bound how many unfinished Go tests are remembered, and of how many what they said.
const (
	mostRunning = 1 << 16
	mostQuoted  = 1 << 12
)

// A testID stands for the name of a Go test, which may be of any length.
type testID uint64

func idOf(name string) testID {
	return testID(len(name))<<32 | testID(crc32.ChecksumIEEE([]byte(name)))
}

func goResult(word string) (Result, bool) {
	result := Result(strings.ToLower(word))
	return result, result == Passed || result == Failed || result == Skipped
}

// goCounts counts each test unless one of its subtests has the same result, and so stands for it.
func goCounts(tests []Test) (c Counts) {
	represented := map[Test]bool{}
	for _, test := range tests {
		for end := strings.LastIndexByte(test.Name, '/'); end > 0; end = strings.LastIndexByte(test.Name[:end], '/') {
			represented[Test{Name: test.Name[:end], Result: test.Result}] = true
		}
	}
	for _, test := range tests {
		if !represented[Test{Name: test.Name, Result: test.Result}] {
			c = c.plus(test.Result.counts())
		}
	}
	return c
}

// goPackage makes a run of a package's tests. If it failed and none of them did, the package itself is the failure.
func goPackage(name string, tests roll, result Result, why quote) run {
	if result == Failed && tests.counts().Failed == 0 {
		tests.add(Test{Result: Failed, Failure: string(why)})
	}
	name = plainName(name)
	for i := range tests.tests {
		tests.tests[i].Group = name
	}
	c := goCounts(tests.tests)
	if result == Failed {
		c.Failed = max(c.Failed, 1)
	}
	return run{runner: "go", Counts: c, roll: tests, isNamed: true}
}

// quotes hold what tests and builds said, until their results come.
type quotes map[testID]quote

func (q *quotes) add(id testID, text string) {
	if *q == nil || len(*q) > mostQuoted {
		*q = quotes{}
	}
	said := (*q)[id]
	said.add(text)
	(*q)[id] = said
}

func (q *quotes) take(id testID) quote {
	said := (*q)[id]
	delete(*q, id)
	return said
}

// goText reads go test, which names a passing test only under -v:
//
//	=== RUN   TestA
//	=== RUN   TestA/b
//	--- PASS: TestA (0.00s)
//	    --- SKIP: TestA/b (0.00s)
//	ok  	example.com/m	0.004s
type goText struct {
	isAsked  bool                // rein has asked for -v
	running  map[testID]*goStart // top-level tests
	packages int                 // that have ended
	tests    roll                // of this package
	started  int                 // top-level tests of this package that have no result yet
	verbose  bool                // this package has announced a test
	parent   string              // the top-level test that ended last
	said     quotes
	aside    quote  // what this package said outside its tests
	building testID // the package whose compiler spoke last
	built    quotes
}

type goStart struct {
	tally                     tally
	tests                     roll
	packages, picked, started int
	repeated                  bool
	outer                     *goStart // of the same name, as when a test runs its own binary
}

func (g *goText) read(l *line, t *tally, e *excerpt) {
	switch text := l.text; {
	case strings.HasSuffix(text, "s)") && g.result(l, t, e):
	case text[0] == ' ':
		g.hear(text, e)
	case strings.HasPrefix(text, "ok  \t"):
		g.passPackage(text, t, e)
	case strings.HasPrefix(text, "FAIL\t"):
		g.failPackage(text, t, e)
	case strings.HasPrefix(text, "?   \t") && strings.HasSuffix(text, "[no test files]"),
		text[0] == '\t' && strings.HasSuffix(text, "\t\tcoverage: 0.0% of statements"):
		t.add(run{})
	case text == "no packages to test", text == "no packages to vet":
		t.foundNone(idleness{"go found no package; build tags may exclude them all", 1})
	case strings.HasPrefix(text, "=== CONT  "), strings.HasPrefix(text, "=== NAME  "):
		e.test = idOf(text[len("=== CONT  "):])
	case strings.HasPrefix(text, "=== PAUSE "), text == "FAIL", text == "PASS":
	case strings.HasPrefix(text, "# ") && e.test == 0:
		g.building = idOf(firstWord(text[len("# "):]))
	default:
		// What was printed last may lack its newline.
		if _, name, ok := strings.Cut(text, "=== RUN   "); ok {
			g.start(name, t, e)
		} else {
			g.hear(text, e)
		}
	}
}

func firstWord(text string) string {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end]
	}
	return text
}

// hear keeps a line for the failure that it may explain.
func (g *goText) hear(text string, e *excerpt) {
	switch {
	case e.test != 0:
		g.said.add(e.test, text)
	case g.building != 0 && text[0] != ' ' && strings.Contains(text, ".go:") && g.parent == "":
		g.built.add(g.building, text)
	case strings.HasPrefix(text, "panic: "):
		g.aside = ""
		fallthrough
	default:
		g.tests.explainLast(text)
		g.aside.add(text)
	}
}

func (g *goText) start(name string, t *tally, e *excerpt) {
	e.test, g.verbose = idOf(name), true
	if strings.Contains(name, "/") {
		return
	}
	if g.running == nil || len(g.running) == mostRunning {
		g.running = map[testID]*goStart{}
	}
	outer := g.running[e.test]
	if outer != nil {
		outer.outer, outer.repeated = nil, true
	}
	g.running[e.test] = &goStart{*t, g.tests, g.packages, len(e.picked), g.started, false, outer}
	g.started++
}

func (g *goText) result(l *line, t *tally, e *excerpt) bool {
	at := strings.LastIndex(l.trimmed, "--- ")
	if at < 0 {
		return false
	}
	word, rest, _ := strings.Cut(l.trimmed[at+len("--- "):], ": ")
	name, _, _ := strings.Cut(rest, " ")
	result, ok := goResult(word)
	if !ok {
		return false
	}
	id, indent := idOf(name), l.indent()
	if at > 0 {
		indent = 0
	}
	switch start, running := g.running[id]; {
	case indent == 0 && running:
		if g.running[id] = start.outer; start.outer == nil {
			delete(g.running, id)
		}
		g.started, g.verbose = g.started-1, true
		if *t = start.tally; start.packages != g.packages || start.repeated {
			g.tests, g.started, e.picked = start.tests, start.started, e.picked[:min(start.picked, len(e.picked))]
		}
	case indent == 0 && g.running == nil: // a pipe has dropped the lines that start tests
	case indent == 0 && e.test == 0 && result == Failed: // without -v
	case indent == 0 || !strings.HasPrefix(name, g.parent+"/"):
		return true
	}
	g.tests.add(Test{Name: name, Result: result, Failure: string(g.said.take(id))})
	e.test = 0
	if indent == 0 {
		g.parent = name
	}
	if result == Failed {
		e.pickLatest(failureLines)
		e.recall(id)
	}
	return true
}

func (g *goText) passPackage(text string, t *tally, e *excerpt) {
	name := firstWord(text[len("ok  \t"):])
	r := goPackage(name, g.tests, Passed, "")
	if r.Counts == (Counts{}) && !strings.Contains(text, "[no tests to run]") {
		t.uncounted, r.roll = true, roll{}
		// A package that was asked for names and gave none has probably run no test.
		if !g.isAsked {
			r.add(Test{Group: name, Result: Passed})
		}
	}
	t.add(r)
	g.endPackage(e)
}

func (g *goText) failPackage(text string, t *tally, e *excerpt) {
	e.recall(e.test) // it may have ended the process
	name := firstWord(text[len("FAIL\t"):])
	why, isUnbuilt := cmp.Or(g.said[e.test], g.aside), strings.HasSuffix(text, " failed]")
	if isUnbuilt {
		// What does not build may be a package that this one imports.
		why = cmp.Or(g.built[idOf(name)], g.built[idOf(name+"_test")], g.built[g.building], why)
	}
	r := goPackage(name, g.tests, Failed, why)
	r.isNamed = isUnbuilt || (g.verbose && g.started <= 0)
	t.add(r)
	g.endPackage(e)
}

func (g *goText) endPackage(e *excerpt) {
	g.tests, g.parent, g.aside, g.started, g.verbose = roll{}, "", "", 0, false
	g.packages, e.test = g.packages+1, 0
}

// end counts a test binary that ran without go test around it.
func (g *goText) end(t *tally) {
	if len(g.tests.tests) > 0 {
		t.add(run{runner: "go", Counts: goCounts(g.tests.tests), roll: g.tests, isNamed: g.verbose && g.started <= 0})
	}
}

// goJSON reads go test -json, where packages interleave:
//
//	{"Action":"pass","Package":"example.com/m","Test":"TestA","Elapsed":0}
type goJSON struct {
	packages map[string]*goEvents // that have not ended
	held     int                  // bytes of output that their tests came from
	said     quotes
}

type goEvents struct {
	tests   roll
	running int
	last    testID // the test that started last
}

func (g *goJSON) read(text string, t *tally, e *excerpt) bool {
	head, _, _ := strings.Cut(text, `,"Output":`)
	action, pkg := jsonField(head, "Action"), cmp.Or(jsonField(head, "Package"), jsonField(head, "ImportPath"))
	if action == "" || pkg == "" {
		return false
	}
	test := jsonField(head, "Test")
	id := idOf(pkg + " " + test)
	result, ended := goResult(action)
	switch {
	case head != text:
		e.test = 0
		if test != "" {
			e.test = id
		}
		clean(jsonField(text, "Output"), func(text string) {
			if e.read(text, unindent(text)); !(prefixes{"=== ", "--- ", "# ", "FAIL", "PASS"}).start(unindent(text)) {
				g.said.add(id, text)
			}
		})
		e.test = 0
	case action == "run":
		events := g.of(pkg)
		events.running, events.last = events.running+1, id
	case ended && test != "":
		events := g.of(pkg)
		events.running--
		if g.held += len(text); g.held < 4*mostBytes {
			events.tests.add(Test{Name: test, Result: result, Failure: string(g.said.take(id))})
		} else {
			events.tests.isCut = true
		}
		if result == Failed {
			e.recall(id)
		}
	case ended:
		events := g.of(pkg)
		why := cmp.Or(g.said[idOf(jsonField(text, "FailedBuild")+" ")], g.said[events.last], g.said.take(id))
		r := goPackage(pkg, events.tests, result, why)
		r.isNamed = events.running <= 0
		t.add(r)
		delete(g.packages, pkg)
	}
	return true
}

func (g *goJSON) of(pkg string) *goEvents {
	if g.packages == nil || len(g.packages) > mostQuoted {
		g.packages = map[string]*goEvents{}
	}
	if g.packages[pkg] == nil {
		g.packages[pkg] = &goEvents{}
	}
	return g.packages[pkg]
}

// end counts the packages that were cut off.
func (g *goJSON) end(t *tally) {
	var c Counts
	for _, events := range g.packages {
		c = c.plus(goCounts(events.tests.tests))
	}
	if c != (Counts{}) {
		t.add(run{runner: "go", Counts: c})
	}
}

// jsonField reads a string of an event. A decoder would refuse a long line, whose middle is left out.
func jsonField(event, name string) string {
	_, rest, _ := strings.Cut(event, `"`+name+`":`)
	quoted, _ := strconv.QuotedPrefix(rest)
	value, _ := strconv.Unquote(quoted)
	return value
}
