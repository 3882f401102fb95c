package outcome

import (
	"slices"
	"strings"
	"unicode"
)

// reports are what a command wrote beside its output.
type reports struct {
	hooked    []run // by rein's hooks, one for each start of a runner
	junit     []roll
	isPartial bool // some could not be read
}

// merge adds the reports to the tally, and returns the list. A test that several sources give is taken once.
func (t *tally) merge(found reports) List {
	if t.Failed == 0 {
		// What failed was only printed by a test that passed.
		t.runs = slices.DeleteFunc(t.runs, func(r run) bool { return r.Failed > 0 })
	}
	isWhole := t.takeHooked(found.hooked) && !found.isPartial && !t.isCut && !t.uncounted
	var named, partly roll
	var unnamed Counts
	hasUnnamed := false
	for _, r := range t.runs {
		if r.isNamed || r.runner == "go" {
			named.addAll(r.roll)
			isWhole = isWhole && r.isNamed
		} else {
			partly.addAll(r.roll)
			unnamed, hasUnnamed = unnamed.plus(r.Counts), true
		}
	}
	// Reports of tests that have no name yet are taken for those that the output only counted.
	reported := withoutRepeats(found.junit, named.tests)
	if c := reported.counts(); len(reported.tests) > 0 {
		t.add(run{Counts: Counts{max(c.Passed-unnamed.Passed, 0), max(c.Failed-unnamed.Failed, 0), max(c.Skipped-unnamed.Skipped, 0)}})
		hasUnnamed, partly = hasUnnamed && c != unnamed, reported
	}
	named.addAll(partly)
	return List{Tests: named.tests, IsComplete: t.heard && isWhole && !hasUnnamed && !named.isCut}
}

// takeHooked gives the runs of the output their names. It reports whether every report found its place.
func (t *tally) takeHooked(hooked []run) bool {
	if !t.heard {
		for _, report := range hooked {
			t.add(report)
		}
		return true
	}
	isTaken := make([]bool, len(t.runs))
	for _, mustAgree := range []bool{true, false} {
		hooked = slices.DeleteFunc(hooked, func(report run) bool {
			for i := range t.runs {
				r := &t.runs[i]
				isSame := r.runner == report.runner
				if mustAgree {
					// Any runner may print TAP.
					isSame = (isSame || r.runner == "tap") && r.Counts == report.Counts
				}
				if isSame && !isTaken[i] {
					r.roll, r.isNamed, isTaken[i] = report.roll, report.isNamed, true
					return true
				}
			}
			return false
		})
	}
	// The rest ran unheard. They may be tests, or only something that another runner's test started.
	return !slices.ContainsFunc(hooked, func(report run) bool { return len(report.tests) > 0 })
}

// withoutRepeats joins the reports, but for those of which most tests are known already.
// Reporters join a test's name to its parents' in different ways, so only letters and digits are compared.
func withoutRepeats(junit []roll, known []Test) (fresh roll) {
	if len(junit) == 0 {
		return fresh
	}
	names := map[string]bool{}
	var unloaded strings.Builder // a report names a file that did not load by a part of its path
	for _, test := range known {
		if test.Name == "" && test.Result == Failed && unloaded.Len() < piece {
			unloaded.WriteString(letters(test.Group) + " ")
		}
		path, parameters, _ := strings.Cut(test.Name, "[")
		names[letters(test.Name)], names[letters(test.Group+test.Name)] = true, true
		names[letters(path[strings.LastIndexByte(path, '/')+1:]+parameters)] = true
	}
	for _, report := range junit {
		repeats := 0
		for _, test := range report.tests {
			name, leaf := letters(test.Name), letters(test.Name[strings.LastIndexByte(test.Name, '/')+1:])
			isUnloaded := test.Result == Failed && name != "" && strings.Contains(unloaded.String(), name)
			if names[name] || names[leaf] || isUnloaded {
				repeats++
			}
		}
		if 2*repeats <= len(report.tests) {
			fresh.addAll(report)
		}
	}
	return fresh
}

func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}
