package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"rein/gate"
	"rein/gate/checks"
	"rein/gate/explain"
	"rein/internal/text"
	"rein/notes"
	"rein/project/approval"
	"rein/project/checker"
)

// authorFlags are how the author of a change speaks for its tests.
func authorFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{
			Name: "message", Aliases: []string{"m"},
			Usage: "the `REASON` for changing what tests expect, which the reviewer sees",
		},
		expectFailFlag(),
	}
}

func expectFailFlag() cli.Flag {
	return switchFlag("expect-fail", "the change's tests are meant to fail for now, which stops only a merge")
}

func withAuthorsWord(c checker.Checker, ctx *cli.Context) checker.Checker {
	c.Reason, c.ExpectFailure = ctx.String("message"), ctx.Bool("expect-fail")
	return c
}

// resultNotes returns what there is to say under a result, beyond its output.
func resultNotes(r checks.Result) (lines []string) {
	switch r.Excuse {
	case notes.FailedBefore:
		lines = append(lines, "It failed in the same way before this change. That stops a merge, and not a review or a commit.")
	case notes.MeantToFail:
		lines = append(lines, "It is meant to fail. That stops a merge, and not a review or a commit.")
	}
	if r.Unproven {
		lines = append(lines, "It passes without the change too, so it shows nothing about the change.")
	}
	if r.Comparison != nil {
		lines = append(lines, comparisonLines(r.Comparison, r.OldFailures)...)
	}
	return lines
}

// comparisonLines puts each weakened test's name, its old failure and the author's reason together.
func comparisonLines(c *notes.Comparison, failures map[string]string) (lines []string) {
	const mostTests, mostLines = 20, 6
	for _, w := range c.Weakened[:min(len(c.Weakened), mostTests)] {
		lines = append(lines, "weakened: "+explain.Weakening(c, w))
		failure := slices.Collect(strings.Lines(strings.ReplaceAll(failures[w.Test], "\t", "    ")))
		for _, line := range failure[:min(len(failure), mostLines)] {
			lines = append(lines, "  | "+strings.TrimRight(line, " \n"))
		}
		if w.Reason != "" {
			lines = append(lines, "  reason: "+w.Reason)
		}
	}
	if rest := c.Count() - min(len(c.Weakened), mostTests); rest > 0 {
		lines = append(lines, "weakened: and "+text.Count(rest, "more test"))
	}
	if line := explain.Unproven(c); line != "" {
		lines = append(lines, line)
	}
	return lines
}

// sayWeakened tells the author what weakened tests mean for the merge.
func (s *session) sayWeakened(results []checks.Result) {
	comparisons := checks.Comparisons(results)
	count := explain.CountWeakened(comparisons)
	if count == 0 {
		return
	}
	s.say("The change weakens " + text.Count(count, "test") + ". It can be committed, and needs a person's approval to merge (" +
		string(gate.TestsWeakened) + ").")
	lacksReason := func(c *notes.Comparison) bool {
		return slices.ContainsFunc(c.Weakened, func(w notes.Weakened) bool { return w.Reason == "" })
	}
	if slices.ContainsFunc(comparisons, lacksReason) {
		s.say(`If that is not meant, put the tests back and mend the code. If it is, tell the reviewer why: rein gate -m "REASON"`)
	}
}

// howToCompare offers no command that would run a fork's code.
func howToCompare(w approval.Work, lead string) string {
	if w.IsFromFork {
		return "leave that to CI, since it may be a fork's"
	}
	return lead + w.CompareCommand()
}

func (r terminalReviewer) Tell(w approval.Work) {
	for _, tests := range w.Tests {
		for _, line := range comparisonLines(tests.Comparison, tests.OldFailures) {
			r.s.warn(line)
		}
		hasFailed := func(w notes.Weakened) bool { return w.How == notes.Fails || w.How == notes.Broken }
		if !w.IsFromFork && len(tests.OldFailures) == 0 && slices.ContainsFunc(tests.Weakened, hasFailed) {
			r.s.warn("to see how they fail, run: " + w.CompareCommand() + " --force")
		}
	}
	if w.IsUncompared {
		r.s.warn("the change touches tests, and nothing has compared them with its base's; " + howToCompare(w, "to do that, run: "))
	}
	for _, criterion := range w.Failing {
		r.s.warn("a criterion of the definition of done fails, and your approval lets the work merge all the same: " +
			criterion.Failure.Command)
	}
}

// addTests says in a status what is known of a change's tests, where no refusal does.
func addTests(t *table, label string, v gate.Verdict) {
	isRefused := slices.ContainsFunc(v.Problems, func(p gate.Problem) bool { return p.Code == gate.TestsWeakened })
	for _, c := range v.Tests {
		shown := *c
		if isRefused {
			shown.Weakened, shown.MoreWeakened = nil, 0
		}
		for _, line := range comparisonLines(&shown, nil) {
			t.add(label, "  "+line)
		}
	}
}
