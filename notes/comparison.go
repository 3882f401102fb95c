package notes

// A Comparison says what the change from Base to the record's tree did to the tests of one slot.
// It holds names alone: what a test printed stays on the machine.
type Comparison struct {
	Base    ID     `json:"base"`
	Slot    string `json:"slot"`
	Project string `json:"project"`

	Weakened []Weakened `json:"weakened,omitempty"`
	// Unproven are the new tests that pass on Base's code too.
	Unproven []string `json:"unproven,omitempty"`
	// A long list is cut short, and these count the rest.
	MoreWeakened int `json:"more_weakened,omitempty"`
	MoreUnproven int `json:"more_unproven,omitempty"`
}

// Same reports whether two comparisons answer the same question.
func (c *Comparison) Same(other *Comparison) bool {
	return c.Base == other.Base && c.Slot == other.Slot && c.Project == other.Project
}

// Count is the number of weakened tests.
func (c *Comparison) Count() int { return len(c.Weakened) + c.MoreWeakened }

// Weakened is one of the base's tests that the change no longer has to meet.
type Weakened struct {
	// Test is empty where it concerns the whole run.
	Test string    `json:"test,omitempty"`
	How  Weakening `json:"how"`
	// Reason is what the change's author gave for it.
	Reason string `json:"reason,omitempty"`
}

// A Weakening is what became of a test.
type Weakening string

// The weakenings.
const (
	Fails     Weakening = "fails"     // as the base had it, it fails on the new code
	Broken    Weakening = "broken"    // as the base had it, it cannot be built or started with the new code
	Vanished  Weakening = "vanished"  // it no longer runs
	Skipped   Weakening = "skipped"   // it is newly skipped
	Uncounted Weakening = "uncounted" // the run counted its tests, and no longer does
	Fewer     Weakening = "fewer"     // the run executes fewer tests, and does not name them
)
