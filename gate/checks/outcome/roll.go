package outcome

import (
	"strings"
	"unicode"
)

// The limits of a List. Past them it is cut short, and so is not complete.
const (
	mostTests   = 500_000
	mostBytes   = 64 << 20 // of groups, names and failures
	longestName = 1000
)

// A roll collects tests, within the limits.
type roll struct {
	tests []Test
	bytes int
	isCut bool
}

func (r *roll) add(test Test) {
	if len(r.tests) >= mostTests || r.bytes >= mostBytes {
		r.isCut = true
		return
	}
	test.Group, test.Name = plainName(test.Group), plainName(test.Name)
	var failure quote
	if test.Result == Failed {
		failure.addAll(test.Failure)
	}
	test.Failure = string(failure)
	r.tests = append(r.tests, test)
	r.bytes += len(test.Group) + len(test.Name) + len(test.Failure)
}

func (r *roll) addAll(other roll) {
	for _, test := range other.tests {
		r.add(test)
	}
	r.isCut = r.isCut || other.isCut
}

// explain adds a line to the failure of the test at an index, if there is one and it failed.
func (r *roll) explain(index int, text string) {
	if index < 0 || index >= len(r.tests) || r.tests[index].Result != Failed || r.bytes >= mostBytes {
		return
	}
	failure := quote(r.tests[index].Failure)
	failure.add(text)
	r.bytes += len(failure) - len(r.tests[index].Failure)
	r.tests[index].Failure = string(failure)
}

func (r *roll) explainLast(text string) { r.explain(len(r.tests)-1, text) }

func (r *roll) counts() (c Counts) {
	for _, test := range r.tests {
		c = c.plus(test.Result.counts())
	}
	return c
}

func (r Result) counts() Counts {
	switch r {
	case Passed:
		return Counts{Passed: 1}
	case Failed:
		return Counts{Failed: 1}
	default:
		return Counts{Skipped: 1}
	}
}

// plainName returns a copy that is fit to print, and that does not keep the output around it in memory.
func plainName(name string) string {
	return strings.Clone(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, name[:min(len(name), longestName)]))
}

// A quote is the first few lines of something, fit to print.
type quote string

func (q *quote) isFull() bool { return strings.Count(string(*q), "\n") >= failureLines-1 }

func (q *quote) add(text string) {
	if q.isFull() {
		return
	}
	switch text = strings.TrimSpace(printable(uncolour(unindent(text)))); {
	case text == "":
	case *q == "":
		*q = quote(strings.Clone(text))
	default:
		*q += quote("\n" + text)
	}
}

func (q *quote) addAll(text string) {
	for line := range strings.Lines(text) {
		if q.add(line); q.isFull() {
			return
		}
	}
}
