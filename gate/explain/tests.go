package explain

import (
	"cmp"

	"rein/gate/problem"
	"rein/internal/text"
	"rein/notes"
)

// CountWeakened adds up the weakened tests.
func CountWeakened(comparisons []*notes.Comparison) (n int) {
	for _, c := range comparisons {
		n += c.Count()
	}
	return n
}

// Weakened is the refusal of a change that weakens tests. Change is the argument of a review command.
func Weakened(comparisons []*notes.Comparison, change string) problem.Problem {
	count := CountWeakened(comparisons)
	p := problem.Problem{Code: problem.TestsWeakened, NeedsPerson: true}
	p.Summary = "the change weakens " + text.Count(count, "test") + ", so it needs a person's approval"
	listed := 0
	for _, c := range comparisons {
		for _, w := range c.Weakened[:min(len(c.Weakened), MaxListed-listed)] {
			p.Add("weakened", Weakening(c, w))
			if listed++; w.Reason != "" {
				p.Add("reason", w.Reason)
			}
		}
	}
	if count > listed {
		p.Add("weakened", "and "+text.Count(count-listed, "more test"))
	}
	p.Offer("see the change", "rein review diff "+change)
	p.Offer("a person approves it", "rein review approve "+change)
	return p
}

// Weakening says in one line what became of a test.
func Weakening(c *notes.Comparison, w notes.Weakened) string {
	name := cmp.Or(w.Test, "the "+c.Slot+" command")
	if c.Project != "." {
		name += " (in " + c.Project + ")"
	}
	switch w.How {
	case notes.Fails:
		return name + ", as it was, fails on the new code"
	case notes.Broken:
		return name + ", as it was, cannot be built or loaded with the new code"
	case notes.Vanished:
		return name + " no longer runs"
	case notes.Skipped:
		return name + " is newly skipped"
	case notes.Uncounted:
		return name + " no longer reports any tests"
	case notes.Fewer:
		return name + " runs fewer tests"
	default:
		return name + ": " + string(w.How)
	}
}

// Unproven says in one line which new tests pass on the old code too, or returns "".
func Unproven(c *notes.Comparison) string {
	if len(c.Unproven) == 0 {
		return ""
	}
	count := len(c.Unproven) + c.MoreUnproven
	return text.Count(count, "new test") + " would pass without the change: " + text.Some(c.Unproven, 5)
}
