package outcome

import "strings"

// A tally sums the runs heard so far.
//
// Tests print anything, even the whole output of a runner. So the tally is saved
// where a run starts and restored where it ends, which forgets what came between.
type tally struct {
	Counts
	heard     bool
	uncounted bool // tests ran, and their runner did not say how many
	doubted   int  // failures that a passing test may have printed
	idle      idleness
	runs      []run
	// These say how much the runs hold, and whether some were left out for that.
	tests, bytes int
	isCut        bool
}

// A run is what one runner said of one start, package or binary.
type run struct {
	runner string
	Counts
	roll
	isNamed bool // the roll has every test that ran
}

// checked returns the run, as named if its roll agrees with its counts.
func (r run) checked() run {
	r.isNamed = r.isNamed || r.counts() == r.Counts
	return r
}

// An idleness is a runner's word that it found no test, and its exit code then.
type idleness struct {
	why  string
	code int
}

func (t *tally) add(r run) {
	t.Counts, t.heard = t.plus(r.Counts), true
	switch {
	case r.runner == "":
	case t.tests >= mostTests || t.bytes >= mostBytes:
		t.isCut = true
	default:
		t.runs, t.tests, t.bytes = append(t.runs, r), t.tests+max(len(r.tests), 1), t.bytes+r.bytes
	}
}

func (t *tally) foundNone(i idleness) { t.idle, t.heard = i, true }

// addUnframed adds a run that gave no sign of its start, and shows what its tests
// print. If it passed, the exit code decides about the failures heard before it.
func (t *tally) addUnframed(r run) {
	if r.Passed > 0 && r.Failed == 0 {
		t.doubted, t.Failed = t.doubted+t.Failed, 0
	}
	t.add(r)
}

// frames are the runs of one runner that have started.
type frames struct {
	open  []frame
	last  frame // of the run that ended last, or of one that gave no sign of its start
	began bool
}

type frame struct {
	before tally
	named  roll
}

func (f *frames) start(t *tally) {
	const deepest = 64
	if len(f.open) == deepest {
		f.open = f.open[1:]
	}
	if n := len(f.open); n > 1 {
		// Only the outermost and the innermost run keep names, which bounds memory.
		f.open[n-1].named = roll{isCut: true}
	}
	f.open, f.began = append(f.open, frame{before: *t}), true
}

// named returns the tests that the innermost run has named so far.
func (f *frames) named() *roll {
	if n := len(f.open); n > 0 {
		return &f.open[n-1].named
	}
	return &f.last.named
}

// abandon forgets that the innermost run started.
func (f *frames) abandon() { f.open = f.open[:max(len(f.open)-1, 0)] }

// finish ends the innermost run. With none open, the summary before this one
// was only printed by a test, and this one replaces it.
func (f *frames) finish(t *tally, r run) {
	n := len(f.open)
	if n > 0 {
		f.last, f.open = f.open[n-1], f.open[:n-1]
	}
	// Where no test ran, none printed: what came between ran in parallel.
	if f.began && (n == 0 || r.executed() > 0) {
		*t = f.last.before
	}
	if r.tests == nil {
		r.roll = f.last.named
	}
	t.add(r.checked())
}

// summary reads a list such as "2 passed, 1 skipped". It is one if it starts with a known word.
func summary(text, separator string) (c Counts, ok bool) {
	for part := range strings.SplitSeq(text, separator) {
		n, rest, counted := number(strings.TrimSpace(part))
		word, _, _ := strings.Cut(unindent(rest), " ")
		switch word {
		case "passed", "xpassed":
			c.Passed += n
		case "failed", "error", "errors", "timed", "exec":
			c.Failed += n
		case "skipped", "ignored", "todo", "xfailed", "expected":
			c.Skipped += n
		case "total", "deselected", "warning", "warnings":
		default:
			counted = false
		}
		if ok = ok || counted; !ok {
			break
		}
	}
	return c, ok
}
