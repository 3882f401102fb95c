package report

import "rein/notes"

// maxExamples is the number of commits that a concern lists.
const maxExamples = 5

// A concern is one reason for some commits to need attention.
type concern struct {
	Says, Tone string
	Filter     string // the table's choice that shows them all
	Count      int
	Latest     []row
}

// concernsOf returns those that any commit gives cause for, the gravest first. The rows are the commits'.
func concernsOf(commits []Commit, rows []row) (found []concern) {
	is := func(s standing) func(Commit) bool { return func(c Commit) bool { return c.standing() == s } }
	for _, kind := range []struct {
		says, tone, filter string
		applies            func(Commit) bool
	}{
		{"landed against a rejection", "bad", "Rejected", is(rejected)},
		{"landed unreviewed", "bad", "Unreviewed", is(unreviewed)},
		{"landed by an override, with the review still owed", "bad", "Overridden", is(overridden)},
		{"failed a check", "bad", "Checks failed", func(c Commit) bool { return c.checks() == notes.Failed }},
		{"weakened tests", "warn", "Tests weakened", func(c Commit) bool { return len(c.Weakened) > 0 }},
		{"had no approval until after landing", "warn", "Approved late", is(late)},
		{"had a model's review, and no person's", "warn", "By a model alone", is(byModel)},
	} {
		c := concern{Says: kind.says, Tone: kind.tone, Filter: kind.filter}
		for i, commit := range commits {
			if !kind.applies(commit) {
				continue
			}
			if c.Count++; len(c.Latest) < maxExamples {
				c.Latest = append(c.Latest, rows[i])
			}
		}
		if c.Count > 0 {
			found = append(found, c)
		}
	}
	return found
}
