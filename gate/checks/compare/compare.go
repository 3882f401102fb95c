// Package compare says which tests a change has weakened, and which new ones prove nothing.
// It decides from runs and texts, and starts nothing.
package compare

import (
	"cmp"
	"slices"
	"strings"

	"rein/gate/checks/outcome"
	"rein/notes"
)

// A Run is what is known of one slot's tests on one tree.
type Run struct {
	outcome.List
	Counts *notes.Tests `json:"counts"` // nil where they were not counted
	// Failed is set if a command did not pass, and Output then says why.
	Failed bool   `json:"failed"`
	Output string `json:"output,omitempty"`
	// CannotTell is set if that was for a missing tool or the like.
	CannotTell bool `json:"-"`
}

// Executed is the number of tests that were seen to pass or fail.
func (r Run) Executed() int {
	if r.Counts == nil {
		return 0
	}
	return r.Counts.Passed + r.Counts.Failed
}

// Failures returns the tests that failed.
func (r Run) Failures() []outcome.Test {
	return slices.DeleteFunc(slices.Clone(r.Tests), func(t outcome.Test) bool { return t.Result != outcome.Failed })
}

// IsBroken reports that some tests did not get as far as running.
func (r Run) IsBroken() bool {
	failures := r.Failures()
	return (r.Failed && len(failures) == 0) || slices.ContainsFunc(failures, func(t outcome.Test) bool { return t.Name == "" })
}

// A Finding is a weakened test, and what it said if it failed.
type Finding struct {
	notes.Weakened
	Failure string
}

// Label names a test for people.
func Label(t outcome.Test) string {
	if t.Group == "" || t.Name == "" {
		return t.Group + t.Name
	}
	return t.Group + ": " + t.Name
}

// Weakened compares a run of the base's tests with the change's own run.
func Weakened(old, now Run, texts Texts) []Finding {
	if old.Executed() > 0 && now.Counts == nil && len(now.Tests) == 0 {
		return append(failing(old, now), whole(notes.Uncounted, ""))
	}
	findings := failing(old, now)
	if old.IsComplete && now.IsComplete {
		return withoutRelatives(append(findings, silenced(old, now, texts)...))
	}
	if len(findings) == 0 && now.Executed() < old.Executed() {
		findings = append(findings, whole(notes.Fewer, ""))
	}
	return findings
}

func whole(how notes.Weakening, failure string) Finding {
	return Finding{notes.Weakened{How: how}, failure}
}

// failing returns the old tests that fail, unless the change still owns up to that.
func failing(old, now Run) (findings []Finding) {
	failures := old.Failures()
	if old.Failed && len(failures) == 0 && !now.Failed {
		return []Finding{whole(notes.Fails, old.Output)}
	}
	stillFailing := labels(now.Failures())
	for _, t := range failures {
		how := notes.Fails
		if t.Name == "" {
			how = notes.Broken
		}
		if !now.Failed || stillFailing[Label(t)] == 0 {
			findings = append(findings, Finding{notes.Weakened{Test: Label(t), How: how}, cmp.Or(t.Failure, old.Output)})
		}
	}
	return findings
}

// silenced returns the old tests that pass, and that the change no longer runs under any name.
func silenced(old, now Run, texts Texts) (findings []Finding) {
	var executed, skipped []outcome.Test
	for _, t := range now.Tests {
		if t.Result == outcome.Skipped {
			skipped = append(skipped, t)
		} else {
			executed = append(executed, t)
		}
	}
	left, isSkipped, parents := labels(executed), labels(skipped), parentsOf(executed)
	heirs := newHeirs(added(old.Tests, executed), texts)
	for _, t := range old.Tests {
		label := Label(t)
		switch {
		case t.Result != outcome.Passed || t.Name == "":
		case left[label] > 0:
			left[label]--
		case parents[label]: // it has gained subtests or parameters
		case isSkipped[label] > 0:
			findings = append(findings, Finding{Weakened: notes.Weakened{Test: label, How: notes.Skipped}})
		case !heirs.claim(t):
			findings = append(findings, Finding{Weakened: notes.Weakened{Test: label, How: notes.Vanished}})
		}
	}
	return findings
}

// added returns the tests of now that old does not have.
func added(old, now []outcome.Test) (tests []outcome.Test) {
	left := labels(old)
	for _, t := range now {
		if left[Label(t)]--; left[Label(t)] < 0 && t.Name != "" {
			tests = append(tests, t)
		}
	}
	return tests
}

func labels(tests []outcome.Test) map[string]int {
	counts := make(map[string]int, len(tests))
	for _, t := range tests {
		counts[Label(t)]++
	}
	return counts
}

func parentsOf(tests []outcome.Test) map[string]bool {
	parents := map[string]bool{}
	for _, t := range tests {
		label := Label(t)
		for i := len(label) - len(t.Name); i < len(label); i++ {
			if strings.IndexByte("/[", label[i]) >= 0 {
				parents[label[:i]] = true
			}
		}
	}
	return parents
}

// withoutRelatives names each test once, and leaves out a parent that only follows its subtests.
func withoutRelatives(findings []Finding) []Finding {
	hidden := map[string]bool{}
	for _, f := range findings {
		if group, name, named := strings.Cut(f.Test, ": "); named {
			for parent := range parentsOf([]outcome.Test{{Group: group, Name: name}}) {
				hidden[parent] = true
			}
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		wasHidden := hidden[f.Test]
		hidden[f.Test] = true
		return wasHidden
	})
}

// Confirmed returns the findings that a second look has too. The others were flaky.
func Confirmed(first, second []Finding) []Finding {
	again := map[notes.Weakened]bool{}
	for _, f := range second {
		again[f.Weakened] = true
	}
	return slices.DeleteFunc(first, func(f Finding) bool { return !again[f.Weakened] })
}

// Unproven returns the change's new tests that pass in a run on the old code. Old is the run of the base's tests.
func Unproven(old, onOldCode Run, texts Texts) (tests []string) {
	gone := added(onOldCode.Tests, old.Tests)
	renamed := newHeirs(gone, Texts{Old: texts.New, New: texts.Old})
	oldParents := parentsOf(old.Tests)
	oldText, newText := indexOf(texts.Old), indexOf(texts.New)
	for _, t := range added(old.Tests, onOldCode.Tests) {
		// The old run may have been narrower, or cut short, so a test that it lacks need not be new.
		wasRun := oldParents[Label(outcome.Test{Group: t.Group, Name: function(t.Name)})]
		isNew := newText.body(t) != "" && (wasRun || oldText.body(t) == "")
		if t.Result == outcome.Passed && isNew && !renamed.claimExactly(t) {
			tests = append(tests, Label(t))
		}
	}
	return tests
}

// HasNew reports whether the change's own run has any test that Unproven could name.
func HasNew(old, now Run, texts Texts) bool { return len(Unproven(old, now, texts)) > 0 }

// FailedBefore reports whether every failure of a run is one that an earlier run had too.
func FailedBefore(before, now Run) bool {
	if !before.Failed || before.CannotTell {
		return false
	}
	known, failures := labels(before.Failures()), now.Failures()
	if len(known) == 0 && len(failures) == 0 {
		return before.Counts == nil || (now.Counts != nil && now.Counts.Failed <= before.Counts.Failed)
	}
	return len(failures) > 0 && !slices.ContainsFunc(failures, func(t outcome.Test) bool { return known[Label(t)] == 0 })
}
