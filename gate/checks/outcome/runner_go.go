package outcome

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// mostRunning bounds how many unfinished Go tests are remembered.
const mostRunning = 1 << 16

// A testID stands for the name of a Go test, which may be of any length.
type testID uint64

func idOf(name string) testID {
	return testID(len(name))<<32 | testID(crc32.ChecksumIEEE([]byte(name)))
}

func goResult(word string) (c Counts, ok bool) {
	switch word {
	case "PASS", "pass":
		c.Passed++
	case "FAIL", "fail":
		c.Failed++
	case "SKIP", "skip":
		c.Skipped++
	}
	return c, c != Counts{}
}

// goText reads go test, which names each test only under -v:
//
//	=== RUN   TestA
//	=== RUN   TestA/b
//	--- PASS: TestA (0.00s)
//	    --- SKIP: TestA/b (0.00s)
//	ok  	example.com/m	0.004s
type goText struct {
	running  map[testID]*goStart // top-level tests
	packages int                 // that have ended
	counts   Counts              // in this package, without latest
	latest   Counts              // counts unless a subtest's result follows
	indent   int                 // of latest
	parent   string              // the top-level test that ended last
}

type goStart struct {
	tally            tally
	counts           Counts
	packages, picked int
	repeated         bool
	outer            *goStart // of the same name, as when a test runs its own binary
}

func (g *goText) read(l *line, t *tally, e *excerpt) {
	switch text := l.text; {
	case strings.HasSuffix(text, "s)") && g.result(l, t, e):
	case text[0] == ' ':
	case strings.HasPrefix(text, "ok  \t"):
		c := g.endPackage(e)
		t.uncounted = t.uncounted || c.Passed == 0 && (c.Failed > 0 || c.Skipped == 0) && !strings.Contains(text, "[no tests to run]")
		t.add(Counts{c.Passed, 0, c.Skipped})
	case strings.HasPrefix(text, "FAIL\t"):
		e.recall(e.test) // it may have ended the process
		c := g.endPackage(e)
		t.add(Counts{c.Passed, max(c.Failed, 1), c.Skipped})
	case strings.HasPrefix(text, "?   \t") && strings.HasSuffix(text, "[no test files]"),
		text[0] == '\t' && strings.HasSuffix(text, "\t\tcoverage: 0.0% of statements"):
		t.add(Counts{})
	case text == "no packages to test", text == "no packages to vet":
		t.foundNone(idleness{"go found no package; build tags may exclude them all", 1})
	case strings.HasPrefix(text, "=== CONT  "), strings.HasPrefix(text, "=== NAME  "):
		e.test = idOf(text[len("=== CONT  "):])
	default:
		// What was printed last may lack its newline.
		if _, name, ok := strings.Cut(text, "=== RUN   "); ok {
			g.start(name, t, e)
		}
	}
}

func (g *goText) start(name string, t *tally, e *excerpt) {
	if e.test = idOf(name); strings.Contains(name, "/") {
		return
	}
	if g.running == nil || len(g.running) == mostRunning {
		g.running = map[testID]*goStart{}
	}
	outer := g.running[e.test]
	if outer != nil {
		outer.outer, outer.repeated = nil, true
	}
	g.running[e.test] = &goStart{*t, g.counts.plus(g.latest), g.packages, len(e.picked), false, outer}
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
		if *t = start.tally; start.packages != g.packages || start.repeated {
			g.counts, g.latest, e.picked = start.counts, Counts{}, e.picked[:min(start.picked, len(e.picked))]
		}
	case indent == 0 && g.running == nil: // a pipe has dropped the lines that start tests
	case indent == 0 && e.test == 0 && result.Failed > 0: // without -v
	case indent == 0 || !strings.HasPrefix(name, g.parent+"/"):
		return true
	}
	if indent <= g.indent {
		g.counts = g.counts.plus(g.latest)
	}
	if g.latest, g.indent, e.test = result, indent, 0; indent == 0 {
		g.parent = name
	}
	if result.Failed > 0 {
		e.pickLatest(failureLines)
		e.recall(id)
	}
	return true
}

func (g *goText) endPackage(e *excerpt) Counts {
	c := g.counts.plus(g.latest)
	g.counts, g.latest, g.parent, g.packages, e.test = Counts{}, Counts{}, "", g.packages+1, 0
	return c
}

// end counts a test binary that ran without go test around it.
func (g *goText) end(t *tally) {
	if c := g.counts.plus(g.latest); c != (Counts{}) {
		t.add(c)
	}
}

// goJSON reads go test -json, where packages interleave:
//
//	{"Action":"pass","Package":"example.com/m","Test":"TestA","Elapsed":0}
type goJSON struct {
	hasSubtests map[testID]bool // by running test
}

func (g *goJSON) read(text string, t *tally, e *excerpt) bool {
	action, ok := between(text, `"Action":"`, `"`)
	pkg, named := between(text, `"Package":"`, `"`)
	if !ok || !named && action != "build-output" {
		return false
	}
	head, output, _ := strings.Cut(text, `,"Output":`)
	test, isTest := between(strings.TrimSuffix(head, "}")+",", `"Test":"`, `",`)
	name := pkg + " " + test
	id := idOf(name)
	result, ended := goResult(action)
	switch {
	case output != "":
		if e.test = 0; isTest {
			e.test = id
		}
		quoted, _ := strconv.QuotedPrefix(output)
		output, _ = strconv.Unquote(quoted)
		clean(output, func(text string) { e.read(text, unindent(text)) })
		e.test = 0
	case action == "run":
		g.start(name)
	case ended && isTest:
		if !g.hasSubtests[id] {
			t.add(result)
		}
		if delete(g.hasSubtests, id); result.Failed > 0 {
			e.recall(id)
		}
	case ended:
		t.add(Counts{Failed: max(result.Failed-t.Failed, 0)})
	}
	return true
}

func (g *goJSON) start(name string) {
	if g.hasSubtests == nil || len(g.hasSubtests) == mostRunning {
		g.hasSubtests = map[testID]bool{}
	}
	g.hasSubtests[idOf(name)] = false
	// A subtest's own name may hold slashes.
	for end := strings.LastIndexByte(name, '/'); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		parent := idOf(name[:end])
		if _, running := g.hasSubtests[parent]; running {
			g.hasSubtests[parent] = true
			return
		}
	}
}
