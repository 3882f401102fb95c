package outcome

import (
	"slices"
	"strings"
	"unicode"
)

const (
	excerptLines = 30
	closingLines = 5 // of those, kept for the end of the output
	failureLines = 8 // shown of one failure
	excerptWidth = 240
	remembered   = 512
)

// signs start the lines that tell of a failure. So many lines after one belong to it.
var signs = []struct {
	start   string
	follow  int
	example string
}{
	{"panic: ", failureLines, "panic: test timed out after 10m0s"},
	{"FAIL\t", 0, "FAIL\texample.com/m [build failed]"},
	{"___", 0, "_______ test_sum _______"},
	{"E   ", 0, "E   assert 1 == 2"},
	{"FAILED ", 0, "FAILED test_a.py::test_sum - assert 1 == 2"},
	{"FAIL: ", failureLines, "FAIL: test_sum (test_a.T.test_sum)"},
	{"ERROR: ", failureLines, "ERROR: test_sum (test_a.T.test_sum)"},
	{"thread '", 4, "thread 'sum' panicked at src/lib.rs:3:19:"},
	{"error[", 5, "error[E0425]: cannot find value `y` in this scope"},
	{"error: ", 2, "error: expected one of `,` or `}`"},
	{"● ", failureLines, "● sums › adds"},
	{"FAIL  ", 5, "FAIL  a.test.js > adds"},
	{"not ok ", failureLines, "not ok 2 - adds"},
	{"✖ ", 4, "✖ adds (0.36ms)"},
}

// noise starts the lines that tell only of progress or success.
var noise = prefixes{"=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- PASS", "--- SKIP", "PASS", "ok ", "?   \t", "✓", "✔", "# Subtest", "● Console", "duration_ms:"}

// An excerpt picks the lines that explain a failure.
type excerpt struct {
	recent [remembered]numbered
	count  int
	picked []numbered
	follow int    // lines still to pick
	test   testID // the Go test that is printing, whose result is yet to come
}

type numbered struct {
	number int
	test   testID
	text   string
}

func (e *excerpt) read(text, trimmed string) {
	if noise.start(trimmed) || strings.HasSuffix(text, " ... ok") || strings.HasSuffix(text, "%]") {
		if !strings.HasPrefix(trimmed, "duration_ms:") {
			e.follow = 0
		}
		return
	}
	e.recent[e.count%remembered] = numbered{e.count, e.test, text}
	if e.count++; e.full() || e.test != 0 && e.follow == 0 && !strings.HasPrefix(text, "panic: ") {
		return
	}
	for i := range signs {
		if s := &signs[i]; trimmed[0] == s.start[0] && strings.HasPrefix(trimmed, s.start) {
			e.pickLatest(s.follow)
			return
		}
	}
	if e.follow > 0 {
		e.pickLatest(e.follow - 1)
	} else if file, _, _ := strings.Cut(text, ":"); text == trimmed && strings.HasSuffix(file, ".go") && !strings.Contains(file, " ") {
		e.pickLatest(0) // the compiler, or vet
	}
}

func (e *excerpt) full() bool { return len(e.picked) >= excerptLines-closingLines }

func (e *excerpt) pickLatest(follow int) {
	if e.follow = follow; e.count > 0 {
		e.pick(e.recent[(e.count-1)%remembered])
	}
}

func (e *excerpt) pick(n numbered) {
	if !e.full() && !e.has(n) {
		e.picked = append(e.picked, n)
	}
}

func (e *excerpt) has(n numbered) bool {
	return slices.ContainsFunc(e.picked, func(p numbered) bool { return p.number == n.number })
}

// recall picks the last lines of a Go test, which come before the word that it failed.
func (e *excerpt) recall(test testID) {
	if test == 0 || e.full() {
		return
	}
	for _, n := range e.last(failureLines, func(n numbered) bool { return n.test == test }) {
		e.pick(n)
	}
}

func (e *excerpt) last(most int, wanted func(numbered) bool) (found []numbered) {
	for i := e.count - 1; i >= max(e.count-remembered, 0) && len(found) < most; i-- {
		if n := e.recent[i%remembered]; wanted(n) {
			found = append(found, n)
		}
	}
	return found
}

func (e *excerpt) lines() (lines []string) {
	chosen := e.last(excerptLines, func(numbered) bool { return true })
	if len(e.picked) > 0 {
		closing := chosen[:min(closingLines, len(chosen))]
		chosen = append(slices.DeleteFunc(closing, func(n numbered) bool { return n.test != 0 || e.has(n) }), e.picked...)
	}
	slices.SortFunc(chosen, func(a, b numbered) int { return a.number - b.number })
	for _, n := range chosen {
		lines = append(lines, printable(n.text))
	}
	return lines
}

// printable shortens text, and leaves it valid UTF-8 that cannot steer a terminal.
func printable(text string) string {
	if len(text) > excerptWidth {
		text = strings.ToValidUTF8(text[:excerptWidth], "") + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}, text)
}
