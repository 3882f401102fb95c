package checks

import (
	"slices"
	"strings"

	"rein/detect"
	"rein/gate"
	"rein/gate/checks/outcome"
	"rein/internal/git"
	"rein/notes"
)

// An Outcome is how a job, or a whole run, ended.
type Outcome string

// The outcomes.
const (
	Pass         Outcome = "pass"
	Fail         Outcome = "fail"
	CannotVerify Outcome = "cannot-verify"
	// Empty is a job that executed no test, or found nothing to work on. Its slot passes only
	// if another job did.
	Empty Outcome = "nothing-ran"
	// NotInstalled is a job that needs a missing tool, and that nothing requires.
	NotInstalled Outcome = "not-installed"
	// Unaffected is a test command that the change cannot reach.
	Unaffected Outcome = "unaffected"
)

// A Result is what became of one job.
type Result struct {
	Job
	Outcome Outcome      `json:"outcome"`
	Cached  bool         `json:"cached"`        // evidence was found, and nothing ran
	Ran     string       `json:"ran,omitempty"` // the narrowed command, with Request.Affected
	Tests   *notes.Tests `json:"tests"`         // nil where they could not be counted
	Millis  int64        `json:"millis"`
	Missing string       `json:"missing,omitempty"` // the tool that is not installed
	Install string       `json:"install,omitempty"` // the command that may bring it
	Note    string       `json:"note,omitempty"`
	Excerpt []string     `json:"excerpt,omitempty"` // of the output, where it did not pass
	Log     string       `json:"log,omitempty"`     // the file that holds all of the output

	// Excuse is set for a failure that stops only a merge.
	Excuse notes.Excuse `json:"excuse,omitempty"`
	// Unproven is set for a criterion that passes without the change too.
	Unproven bool `json:"unproven,omitempty"`
	// Comparison is on the last result of a slot, and OldFailures says what its weakened tests printed.
	Comparison  *notes.Comparison `json:"comparison,omitempty"`
	OldFailures map[string]string `json:"old_failures,omitempty"`

	isRecorded bool
	list       outcome.List
	digest     string
	problem    *gate.Problem
}

// A Report is the answer of a run.
type Report struct {
	Outcome  Outcome        `json:"outcome"`
	Tree     git.ID         `json:"tree"`
	Results  []Result       `json:"checks"`
	Problems []gate.Problem `json:"problems"`
}

// NewReport sums results up. A failure outranks "cannot verify", since it
// settles the answer whatever the rest would have said.
func NewReport(tree git.ID, results []Result, gaps []gate.Problem) Report {
	r := Report{Pass, tree, append([]Result{}, results...), []gate.Problem{}}
	hasAnyRun := slices.ContainsFunc(results, func(result Result) bool { return result.Outcome != NotInstalled })
	for i, result := range results {
		sameNeed := func(other Result) bool { return other.need == result.need }
		switch {
		case result.Outcome == NotInstalled && hasAnyRun:
		case result.problem != nil:
			r.Problems = append(r.Problems, *result.problem)
		case result.Outcome == Empty && slices.IndexFunc(results, sameNeed) == i &&
			!slices.ContainsFunc(results, func(other Result) bool { return sameNeed(other) && other.Outcome != Empty }):
			r.Problems = append(r.Problems, noTests(result))
		}
	}
	if r.Problems = append(r.Problems, gaps...); len(r.Problems) > 0 {
		r.Outcome = CannotVerify
	}
	if slices.ContainsFunc(results, func(result Result) bool { return result.Outcome == Fail }) {
		r.Outcome = Fail
	}
	return r
}

// StopsCommit reports whether a check failed without an excuse.
func (r Report) StopsCommit() bool {
	return slices.ContainsFunc(r.Results, func(result Result) bool { return result.Outcome == Fail && result.Excuse == "" })
}

// Comparisons returns those that the results have.
func Comparisons(results []Result) (all []*notes.Comparison) {
	for _, r := range results {
		if r.Comparison != nil {
			all = append(all, r.Comparison)
		}
	}
	return all
}

func noTests(r Result) gate.Problem {
	p := gate.Problem{Code: NoTests, Summary: r.need.String() + " executed no test, which is not a pass",
		Details: []gate.Detail{{Label: "command", Text: r.Run}},
		Fixes:   []gate.Fix{{Label: "add a test, then", Command: r.again()}}}
	if !r.Slot.RunsTests() {
		p.Code, p.Summary, p.Fixes[0].Label = NothingToRun, r.need.String()+" did nothing, which is not a pass", "mend it, then"
	}
	if r.Note != "" {
		p.Details = append(p.Details, gate.Detail{Label: "why", Text: r.Note})
	}
	return p
}

func (r *Result) lacks(tool, installer string) {
	r.Missing, r.Install = tool, installer
	r.refuse(CannotVerify, ToolMissing, r.Name()+" needs "+tool+", which is not installed", "install it, then")
	if installer != "" {
		r.problem.Fixes = []gate.Fix{{Label: "install the project's packages", Command: installer}, {Label: "then", Command: r.problem.Fixes[0].Command}}
	}
}

// again is the command that runs the job once more.
func (j Job) again() string {
	if j.Slot == detect.Criterion {
		return "rein dod check"
	}
	return runAgain + string(j.Slot)
}

// Repeats adds options to each command in the report that runs a job once more.
func (r Report) Repeats(options string) {
	for _, p := range r.Problems {
		for i, fix := range p.Fixes {
			if strings.HasPrefix(fix.Command, runAgain) {
				p.Fixes[i].Command += options
			}
		}
	}
}

const runAgain = "rein gate --only "

// refuse ends a job without a pass, and says why.
func (r *Result) refuse(outcome Outcome, code gate.Code, summary, fix string, details ...gate.Detail) {
	r.Outcome = outcome
	r.problem = &gate.Problem{Code: code, Summary: summary, Fixes: []gate.Fix{{Label: fix, Command: r.again()}},
		Details: append([]gate.Detail{{Label: "command", Text: r.Run}}, details...)}
}
