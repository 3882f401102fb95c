// Package outcome reads what a check prints, to learn what an exit code cannot
// say: which tests ran, and whether a tool was missing.
package outcome

import "strings"

// Counts are the tests that a run reported. A package or file of tests that
// could not be built or loaded counts as one that failed.
type Counts struct {
	Passed, Failed, Skipped int
}

func (c Counts) plus(d Counts) Counts {
	return Counts{c.Passed + d.Passed, c.Failed + d.Failed, c.Skipped + d.Skipped}
}

func (c Counts) executed() int { return c.Passed + c.Failed }

// A Report is what the output of one command shows.
type Report struct {
	// Counts is nil where no known test runner was heard from.
	Counts *Counts
	// List names the tests, as far as their runner did.
	List List
	// MissingTool names a program or module that the command needs and that is
	// not installed. It is empty for a failure that merely talks of one.
	MissingTool string
	// Idle says why the command did none of its work, whatever its exit code: the
	// runner found no test, or make took a folder for its target and found that
	// up to date. It is empty where the command broke before it could work.
	Idle string
	// Excerpt is the few lines most likely to explain a failure.
	Excerpt []string
}

// A Reader is written a command's standard output and error, interleaved. It
// uses bounded memory, whatever their size.
type Reader struct {
	capture *Capture // nil where only the output is read
	lines   splitter
	line    line
	size    int
	tally   tally
	excerpt excerpt
	ending  ending

	goText   goText
	goJSON   goJSON
	pytest   pytest
	unittest unittest
	cargo    cargo
	nextest  nextest
	jest     jest
	vitest   vitest
	node     node
	mocha    mocha
	tap      tap
	jvm      jvm
	others   summaries
	make     makeNotes
}

// A line is one that is not blank, without colours or trailing space.
type line struct {
	text     string
	trimmed  string // without its indent
	previous string
}

func (l *line) indent() int { return len(l.text) - len(l.trimmed) }

func (r *Reader) Write(p []byte) (int, error) {
	r.size += len(p)
	r.lines.write(p, r.read)
	return len(p), nil
}

// read lets every runner hear a line, since any of them may run inside any other.
func (r *Reader) read(text string) {
	l, t := &r.line, &r.tally
	l.previous, l.text, l.trimmed = l.text, text, unindent(text)
	if strings.HasPrefix(text, `{"`) && r.goJSON.read(text, t, &r.excerpt) {
		return
	}
	r.excerpt.read(text, l.trimmed)
	r.ending.read(l)
	r.make.read(l)
	// These two learn that their run has ended only from the next line, which may end a run around them.
	r.tap.read(l, t)
	r.mocha.read(l, t)
	r.goText.read(l, t, &r.excerpt)
	r.pytest.read(l, t)
	r.unittest.read(l, t)
	r.cargo.read(l, t)
	r.nextest.read(l, t)
	r.jest.read(l, t)
	r.vitest.read(l, t)
	r.node.read(l, t, r.tap.hasEnded)
	r.jvm.read(l, t)
	r.others.read(l, t)
}

// Report ends the reading. installed says whether a program is on the command's PATH.
func (r *Reader) Report(exitCode int, installed func(program string) bool) Report {
	r.lines.flush(r.read)
	t := r.tally
	r.goText.end(&t)
	r.goJSON.end(&t)
	r.cargo.end(&t)
	r.mocha.end(&t)
	r.tap.end(&t)
	r.jvm.end(&t)
	if exitCode != 0 {
		t.Failed += t.doubted
	}
	found := r.capture.read()
	t.uncounted = t.uncounted || r.jvm.hasReused || (r.jvm.hasTested && len(found.junit) == 0)
	list := t.merge(found)
	list.IsComplete = list.IsComplete && !r.brokeOff()
	if exitCode == 0 && len(r.pytest.open) > 0 && t.executed() == 0 {
		t.foundNone(pytestCutShort)
	}
	// With -qq, pytest says that it found nothing by an empty line and its exit code.
	if exitCode == pytestFoundNone.code && r.size == 1 && r.line.text == "" {
		t.foundNone(pytestFoundNone)
	}
	report := Report{List: r.capture.relative(list), Excerpt: r.excerpt.lines()}
	if t.Failed == 0 {
		report.MissingTool = r.ending.missing(exitCode, installed)
	}
	if t.executed() > 0 || !t.uncounted && (t.heard || r.make.ranNoTest()) {
		report.Counts = &t.Counts
	}
	if report.Counts == nil && r.capture.isSilenceIdle() {
		report.Counts = &Counts{}
	}
	switch {
	case t.executed() > 0 || t.uncounted || report.MissingTool != "":
	case t.idle.why != "" && (exitCode == 0 || r.ending.had(t.idle.code, exitCode)):
		report.Idle = t.idle.why
	case exitCode == 0:
		report.Idle = r.make.idle
	}
	return report
}

// brokeOff reports whether a run has started and never ended.
func (r *Reader) brokeOff() bool {
	return len(r.cargo.open)+len(r.nextest.open)+len(r.pytest.open)+len(r.vitest.open)+len(r.goJSON.packages) > 0 ||
		r.goText.started > 0 || r.node.isRunning
}
