package main

import (
	"fmt"
	"strings"

	"rein/gate"
)

// The settings: whether the judge has the commits that were approved.
const (
	atHand = iota
	notAtHand
	settings
)

var settingNames = [settings]string{atHand: "at hand", notAtHand: "not at hand"}

// A report is the outcome of one way of landing.
type report struct {
	way string

	tried, conflicting int
	empty              int // main had all of it, so that nothing landed

	passed, controlsPassed [settings]int

	refusals []refusal
	audits   []audit
}

type refusal struct {
	pull    string
	setting int
	code    gate.Code
	isMerge bool // what landed is git's clean merge of what was approved
}

func (r report) faults() int {
	faults := 0
	for setting := range settings {
		faults += r.controlsPassed[setting]
	}
	for _, refused := range r.refusals {
		if refused.isMerge {
			faults++
		}
	}
	for _, a := range r.audits {
		faults += a.unreviewed
	}
	return faults
}

// String writes the report in Markdown.
func (r report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "## By %s\n\n", r.way)
	b.WriteString("| approved commits | tried | conflicting | empty | passed | refused | controls passed |\n|---|---|---|---|---|---|---|\n")
	for setting, passed := range r.passed {
		refused := r.tried - r.conflicting - r.empty - passed
		fmt.Fprintf(&b, "| %s | %d | %d | %d | %d | %d | %d |\n",
			settingNames[setting], r.tried, r.conflicting, r.empty, passed, refused, r.controlsPassed[setting])
	}
	b.WriteString("\n")
	for _, refused := range r.refusals {
		why := "it is not git's clean merge of what was approved"
		if refused.isMerge {
			why = "a false block"
		}
		fmt.Fprintf(&b, "- %s, %s: %s, %s\n", refused.pull, settingNames[refused.setting], refused.code, why)
	}
	b.WriteString("\n| history | approved commits | unreviewed | seconds | git processes |\n|---|---|---|---|---|\n")
	for _, a := range r.audits {
		fmt.Fprintf(&b, "| %s | %s | %d | %.2f | %d |\n", a.name, settingNames[a.setting], a.unreviewed, a.slowest.Seconds(), a.processes)
	}
	return b.String() + "\n"
}
