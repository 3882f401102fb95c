package outcome

import (
	"slices"
	"strings"
)

// A summariser is a runner that is counted from one line at its end. testdata/summaries.txtar has an example of each.
type summariser struct {
	runner string
	// counts reads that line. named are the counts of the tests that were named before it.
	counts func(l *line, named Counts) (Counts, bool)
	// test reads a line that names a test. heading is the last line that began a list of them.
	test func(l *line, heading string) (Test, bool)
	// explains is set where the lines after a failure's name are its text.
	explains bool
}

var summarisers = [...]summariser{
	{"rspec", rspecCounts, rspecTest, true},
	{"minitest", minitestCounts, minitestTest, true},
	{"phpunit", phpunitCounts, phpunitTest, true},
	{"mix", mixCounts, mixTest, true},
	{"dotnet", dotnetCounts, dotnetTest, true},
	{"xctest", xctestCounts, xctestTest, false},
	{"swift", swiftCounts, swiftTest, false},
	{"ctest", ctestCounts, ctestTest, false},
	{"bazel", bazelCounts, bazelTest, false},
	{"deno", denoCounts, denoTest, false},
}

var headings = prefixes{"Failures:", "Pending:", "There was ", "There were ", "running "}

// summaries reads the output of all summarisers.
type summaries struct {
	named      [len(summarisers)]roll
	counts     [len(summarisers)]Counts // of named
	heading    string
	explaining *roll
}

func (s *summaries) read(l *line, t *tally) {
	if headings.start(l.text) {
		s.heading, s.explaining = l.text, nil
	}
	for i := range summarisers {
		runner := &summarisers[i]
		if c, ok := runner.counts(l, s.counts[i]); ok {
			r := run{runner: runner.runner, Counts: c, roll: s.named[i]}.checked()
			r.isNamed = r.isNamed && !slices.ContainsFunc(r.tests, func(test Test) bool { return test.Name == "" })
			t.addUnframed(r)
			s.named[i], s.counts[i], s.explaining = roll{}, Counts{}, nil
			return
		}
		if test, ok := runner.test(l, s.heading); ok {
			s.named[i].add(test)
			s.counts[i], s.explaining = s.counts[i].plus(test.Result.counts()), nil
			if runner.explains {
				s.explaining = &s.named[i]
			}
			return
		}
	}
	if strings.HasPrefix(l.text, "Finished in ") {
		s.explaining = nil
	} else if s.explaining != nil {
		s.explaining.explainLast(l.text)
	}
}

// figure adds up the numbers in a list such as "3 runs, 1 failure" or "Tests: 3, Failures: 1" whose label starts with one of the words.
func figure(list string, words ...string) (sum int) {
	for part := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '|' }) {
		part = strings.TrimSpace(part)
		n, label, ok := number(part)
		if !ok {
			var value string
			label, value, _ = strings.Cut(part, ":")
			n, _, _ = number(unindent(value))
		}
		if prefixes(words).start(unindent(label)) {
			sum += n
		}
	}
	return sum
}

// outOf returns the counts where the tests that neither failed nor were skipped have passed.
func outOf(total, failed, skipped int) Counts {
	return Counts{max(total-failed-skipped, 0), failed, skipped}
}

// afterNumber returns what follows a number and a mark, as in "1) text".
func afterNumber(text, mark string) (string, bool) {
	if _, rest, ok := number(text); ok {
		return strings.CutPrefix(rest, mark)
	}
	return "", false
}

func rspecCounts(l *line, _ Counts) (Counts, bool) {
	if _, ok := afterNumber(l.text, " example"); !ok || !strings.Contains(l.text, " failure") {
		return Counts{}, false
	}
	c := outOf(figure(l.text, "example"), figure(l.text, "failure"), figure(l.text, "pending"))
	return c.plus(Counts{Failed: figure(l.text, "error")}), true
}

func rspecTest(l *line, heading string) (Test, bool) {
	name, ok := afterNumber(l.trimmed, ") ")
	return Test{Name: name, Result: Failed}, ok && heading == "Failures:" && l.indent() == len("  ")
}

func minitestCounts(l *line, _ Counts) (Counts, bool) {
	if _, ok := afterNumber(l.text, " "); !ok || !strings.Contains(l.text, " assertions, ") || !strings.HasSuffix(l.text, " skips") {
		return Counts{}, false
	}
	return outOf(figure(l.text, "runs", "tests"), figure(l.text, "failures", "errors"), figure(l.text, "skips")), true
}

func minitestTest(l *line, _ string) (Test, bool) {
	if !strings.HasSuffix(l.text, ":") || (!strings.HasSuffix(l.previous, "Failure:") && !strings.HasSuffix(l.previous, "Error:")) {
		return Test{}, false
	}
	name, _, _ := strings.Cut(strings.TrimSuffix(l.text, ":"), " [")
	class, name, ok := strings.Cut(name, "#")
	return Test{Group: class, Name: name, Result: Failed}, ok
}

func phpunitCounts(l *line, _ Counts) (Counts, bool) {
	switch text := l.text; {
	case strings.HasPrefix(text, "OK (") && strings.Contains(text, " assertion"):
		return Counts{Passed: figure(text[len("OK ("):], "test")}, true
	case strings.HasPrefix(text, "Tests: ") && strings.Contains(text, ", Assertions: "):
		return outOf(figure(text, "Tests"), figure(text, "Failures", "Errors"), figure(text, "Skipped", "Incomplete")), true
	}
	return Counts{}, l.text == "No tests executed!"
}

func phpunitTest(l *line, heading string) (Test, bool) {
	name, ok := afterNumber(l.text, ") ")
	if !ok || (!strings.Contains(heading, " failure") && !strings.Contains(heading, " error")) {
		return Test{}, false
	}
	class, name, ok := strings.Cut(name, "::")
	return Test{Group: class, Name: name, Result: Failed}, ok
}

func mixCounts(l *line, _ Counts) (Counts, bool) {
	if _, ok := afterNumber(l.text, " "); !ok || !strings.HasPrefix(l.previous, "Finished in ") || !strings.Contains(l.text, " failure") {
		return Counts{}, false
	}
	// Since Elixir 1.19 the excluded tests stand in brackets, and are no part of the total.
	list, _, _ := strings.Cut(l.text, " (")
	total := figure(list, "test", "doctest", "propert", "feature")
	return outOf(total, figure(list, "failure", "invalid"), figure(list, "skipped", "excluded")), total > 0 || list == "0 failures"
}

func mixTest(l *line, _ string) (Test, bool) {
	name, ok := afterNumber(l.trimmed, ") ")
	if !ok || !(prefixes{"test ", "doctest ", "property "}).start(name) {
		return Test{}, false
	}
	at := strings.LastIndex(name, " (")
	return Test{Group: strings.Trim(name[at+1:], "()"), Name: name[:max(at, 0)], Result: Failed}, at > 0
}

func dotnetCounts(l *line, _ Counts) (Counts, bool) {
	if !(prefixes{"Passed!  - ", "Failed!  - ", "Skipped! - "}).start(l.text) {
		return Counts{}, false
	}
	list := l.text[len("Passed!  - "):]
	return Counts{figure(list, "Passed"), figure(list, "Failed"), figure(list, "Skipped")}, true
}

func dotnetTest(l *line, _ string) (Test, bool) {
	name, ok := strings.CutPrefix(l.text, "  Failed ")
	if !ok || !strings.HasSuffix(name, "]") {
		return Test{}, false
	}
	at := strings.LastIndex(name, " [")
	return Test{Name: name[:max(at, 0)], Result: Failed}, at > 0
}

// xctestCounts takes the named tests, since the summary counts failed assertions. swift test runs both XCTest and Swift Testing,
// and one that found nothing says nothing of the other.
func xctestCounts(l *line, named Counts) (Counts, bool) {
	isLast := prefixes{"Test Suite 'All tests' ", "Test Suite 'Selected tests' "}.start(l.previous)
	return named, isLast && strings.HasPrefix(l.trimmed, "Executed ") && named != Counts{}
}

func xctestTest(l *line, _ string) (Test, bool) {
	rest, ok := strings.CutPrefix(l.text, "Test Case '")
	if !ok {
		return Test{}, false
	}
	name, verdict, _ := strings.Cut(rest, "' ")
	name = strings.Trim(name, "-[]")
	at := strings.LastIndexAny(name, ". ")
	result, ok := resultIn(verdict)
	return Test{Group: name[:max(at, 0)], Name: name[at+1:], Result: result}, ok
}

func swiftCounts(l *line, named Counts) (Counts, bool) {
	if l.text[0] < 0x80 { // its lines start with a symbol
		return Counts{}, false
	}
	_, rest, _ := strings.Cut(l.text, " Test run with ")
	total, rest, _ := number(rest)
	if strings.Contains(rest, " failed after ") {
		named.Failed = max(named.Failed, 1)
	}
	return outOf(total, named.Failed, named.Skipped), total > 0
}

func swiftTest(l *line, _ string) (Test, bool) {
	if l.text[0] < 0x80 {
		return Test{}, false
	}
	_, rest, _ := strings.Cut(l.text, " ")
	rest, ok := strings.CutPrefix(unindent(rest), "Test ")
	if name, _, failed := strings.Cut(rest, " failed after "); failed {
		return Test{Name: name, Result: Failed}, ok
	}
	name, _, skipped := strings.Cut(rest, " skipped")
	hasRun := strings.Contains(rest, " passed after ") || strings.HasSuffix(rest, " started.")
	return Test{Name: name, Result: Skipped}, ok && skipped && !hasRun
}

func ctestCounts(l *line, named Counts) (Counts, bool) {
	if _, ok := afterNumber(l.text, "% tests passed"); ok {
		return named, named != Counts{}
	}
	return Counts{}, l.text == "No tests were found!!!"
}

func ctestTest(l *line, _ string) (Test, bool) {
	rest, _ := afterNumber(l.trimmed, "/")
	rest, ok := afterNumber(rest, " Test ")
	if !ok || !strings.HasSuffix(rest, " sec") {
		return Test{}, false
	}
	_, rest, _ = strings.Cut(rest, ": ")
	at := strings.LastIndex(rest, " .")
	test := Test{Name: rest[:max(at, 0)], Result: Failed}
	if verdict := strings.TrimLeft(rest[at+1:], ".* "); strings.HasPrefix(verdict, "Passed") {
		test.Result = Passed
	} else if (prefixes{"Skipped", "Not Run (Disabled)"}).start(verdict) {
		test.Result = Skipped
	}
	return test, at > 0
}

// bazelCounts counts targets, as Bazel does. It reads "Executed 2 out of 3 tests: 2 tests pass and 1 fails locally."
func bazelCounts(l *line, _ Counts) (Counts, bool) {
	if !strings.HasPrefix(l.text, "Executed ") || !strings.Contains(l.text, " out of ") {
		return Counts{}, false
	}
	_, list, ok := strings.Cut(strings.ReplaceAll(l.text, " and ", ", "), ": ")
	return Counts{figure(list, "test pass", "tests pass"), figure(list, "fail"), figure(list, "was skipped", "were skipped")}, ok
}

func bazelTest(l *line, _ string) (Test, bool) {
	if !strings.HasPrefix(l.text, "//") {
		return Test{}, false
	}
	target, verdict, _ := strings.Cut(l.text, " ")
	result, ok := resultIn(strings.TrimPrefix(unindent(verdict), "(cached) "))
	return Test{Group: target, Result: result}, ok
}

func denoCounts(l *line, _ Counts) (Counts, bool) {
	if !(prefixes{"ok | ", "FAILED | "}).start(l.text) {
		return Counts{}, false
	}
	return Counts{figure(l.text, "passed"), figure(l.text, "failed"), figure(l.text, "ignored")}, strings.Contains(l.text, " passed")
}

func denoTest(l *line, heading string) (Test, bool) {
	if l.indent() > 0 || !strings.HasSuffix(l.text, "s)") {
		return Test{}, false
	}
	_, file, isDeno := strings.Cut(heading, " from ")
	name, verdict, _ := strings.Cut(l.text, " ... ")
	result, ok := resultIn(verdict)
	return Test{Group: strings.TrimPrefix(file, "./"), Name: name, Result: result}, ok && isDeno
}

// resultIn reads the word that a verdict starts with.
func resultIn(verdict string) (Result, bool) {
	switch strings.ToLower(strings.TrimSuffix(firstWord(verdict), ",")) {
	case "ok", "passed", "flaky":
		return Passed, true
	case "failed", "timeout":
		return Failed, true
	case "ignored", "skipped":
		return Skipped, true
	}
	return "", false
}
