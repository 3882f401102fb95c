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
}

// An idleness is a runner's word that it found no test, and its exit code then.
type idleness struct {
	why  string
	code int
}

func (t *tally) add(c Counts) { t.Counts, t.heard = t.plus(c), true }

func (t *tally) foundNone(i idleness) { t.idle, t.heard = i, true }

// addUnframed adds a run that gave no sign of its start, and shows what its tests
// print. If it passed, the exit code decides about the failures heard before it.
func (t *tally) addUnframed(c Counts) {
	if c.Passed > 0 && c.Failed == 0 {
		t.doubted, t.Failed = t.doubted+t.Failed, 0
	}
	t.add(c)
}

// frames are the runs of one runner that have started.
type frames struct {
	open  []tally
	last  tally // before the run that ended last
	began bool
}

func (f *frames) start(t *tally) {
	const deepest = 64
	if len(f.open) == deepest {
		f.open = f.open[1:]
	}
	f.open, f.began = append(f.open, *t), true
}

// finish ends the innermost run. With none open, the summary before this one
// was only printed by a test, and this one replaces it.
func (f *frames) finish(t *tally, c Counts) {
	n := len(f.open)
	if n > 0 {
		f.last, f.open = f.open[n-1], f.open[:n-1]
	}
	// Where no test ran, none printed: what came between ran in parallel.
	if f.began && (n == 0 || c.executed() > 0) {
		*t = f.last
	}
	t.add(c)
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
		case "skipped", "ignored", "todo", "xfailed":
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
