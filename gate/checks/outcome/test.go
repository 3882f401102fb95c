package outcome

// A Test is one test of a run. Its Group and Name are the same in every checkout.
type Test struct {
	// Group is its file, package or class, as its runner gives it.
	Group string `json:"group,omitempty"`
	// Name is "" where the whole group has one result, as when it could not be built or loaded.
	// A parent stands before its subtest, with a slash between.
	Name   string `json:"name,omitempty"`
	Result Result `json:"result"`
	// Failure is the first few lines of what a failing test said.
	Failure string `json:"failure,omitempty"`
}

// A Result is how one test ended.
type Result string

// The results. A test that is marked as expected to fail, and does, is Skipped: it vouches for nothing.
const (
	Passed  Result = "pass"
	Failed  Result = "fail"
	Skipped Result = "skip"
)

// A List is the tests that a run named.
type List struct {
	Tests []Test `json:"tests"`
	// IsComplete is set if every test that ran is in it by its own name.
	IsComplete bool `json:"complete"`
}
