package notes

import "cmp"

// A Result is how a check's command ended.
type Result string

// The results that are recorded. A run that could not tell leaves no record.
const (
	Passed Result = "pass"
	Failed Result = "fail"
	Empty  Result = "empty" // it succeeded without executing a test
)

// A Run is one command that ran on the record's tree.
type Run struct {
	Slot    string `json:"slot"`
	Project string `json:"project"`
	Dir     string `json:"dir"`
	Command string `json:"command"`
	// Configured is set for a command from the policy, and not for a detected one.
	Configured bool `json:"configured,omitempty"`
	// Of is the number of commands that the slot has in the project.
	Of int `json:"of"`
	// Setup is a digest of the policy's other settings that shape the run.
	Setup string `json:"setup,omitempty"`

	Result Result `json:"result"`
	Tests  *Tests `json:"tests,omitempty"` // nil where they could not be counted
	Millis int64  `json:"millis"`
	Log    string `json:"log"` // the SHA-256 of the output, which stays on the machine

	// Excuse is set for a failure that stops only a merge.
	Excuse Excuse `json:"excuse,omitempty"`
	// Unproven is set for a criterion that passes on the code before the change too.
	Unproven bool `json:"unproven,omitempty"`
}

// An Excuse is why failing tests do not stop a review or a commit.
type Excuse string

// The excuses.
const (
	FailedBefore Excuse = "failed-before" // each of them failed before the change too
	MeantToFail  Excuse = "meant-to-fail" // the author says so, of a change that touches tests
)

// Same reports whether two runs are of the same command, run in the same way.
func (r *Run) Same(other *Run) bool {
	return r.Slot == other.Slot && r.Dir == other.Dir && r.Command == other.Command && r.Setup == other.Setup
}

// Tests counts the tests of a run.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Plus adds counts, either of which may be nil.
func (t *Tests) Plus(more *Tests) *Tests {
	if t == nil || more == nil {
		return cmp.Or(t, more)
	}
	return &Tests{t.Passed + more.Passed, t.Failed + more.Failed, t.Skipped + more.Skipped}
}
