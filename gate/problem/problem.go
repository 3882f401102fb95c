// Package problem is the form of every refusal: a stable code, what is missing,
// and a command that mends it.
package problem

import (
	"slices"
	"strings"

	"rein/internal/git/object"
	"rein/internal/text"
)

// A Code is the stable name of a reason to refuse.
type Code string

// The reasons for a "no".
const (
	ReviewMissing        Code = "review-missing"
	ReviewStale          Code = "review-stale"
	ReviewRejected       Code = "review-rejected"
	ReviewUnlisted       Code = "review-unlisted"
	ReviewNeedsPerson    Code = "review-needs-person"
	ReviewNeedsColleague Code = "review-needs-colleague"
	ReviewNeedsSecond    Code = "review-needs-second"
	ReviewNeedsOwner     Code = "review-needs-owner"
	ReviewWithdrawn      Code = "review-withdrawn"
	ReviewNeedsKey       Code = "review-needs-key"
	ReviewUsedUp         Code = "review-used-up"
	ReviewOtherBranch    Code = "review-other-branch"
	OverrideRefused      Code = "override-refused"
	RecordDamaged        Code = "record-damaged"
	RecordsDropped       Code = "records-dropped"
	BranchRewound        Code = "branch-rewound"
	BranchDeleted        Code = "branch-deleted"
	ChecksMissing        Code = "checks-missing"
	ChecksFailed         Code = "checks-failed"
	TestsWeakened        Code = "tests-weakened"
	DoDUnmet             Code = "dod-unmet"
	AgentSession         Code = "agent-session"
)

// The reasons for "cannot tell".
const (
	CloneShallow      Code = "clone-shallow"
	CommitUnknown     Code = "commit-unknown"
	RemoteUnreachable Code = "remote-unreachable"
)

// A Problem says what is missing and how to supply it. Returned as an error, it
// is the reason why the gate cannot tell. Its text may quote anyone, so make it
// safe for wherever it is shown.
type Problem struct {
	Code    Code        `json:"code"`
	Summary string      `json:"summary"`
	Details []Detail    `json:"details,omitempty"`
	Files   []string    `json:"files,omitempty"`
	Commits []object.ID `json:"commits,omitempty"`
	Fixes   []Fix       `json:"fixes,omitempty"`
	// Wanted holds the owner rules that are not met. The Details name the first few.
	Wanted []Wanted `json:"owner_rules,omitempty"`
	// NeedsOthers is set where the change's author cannot apply the fixes alone.
	NeedsOthers bool `json:"needs_others,omitempty"`
	// AwaitsUser is set where the user is one of the people whose approval it needs, even if they wrote part of it.
	AwaitsUser bool `json:"-"`
	// NeedsPerson is set where no model's review would do.
	NeedsPerson bool `json:"-"`
}

func (p *Problem) Error() string {
	var b strings.Builder
	b.WriteString(p.Summary + " (" + string(p.Code) + ")")
	for _, f := range p.Fixes {
		b.WriteString("; " + f.Label + ": " + f.Command)
	}
	return b.String()
}

// ForAgent returns the problem with fixes that a coding agent may run: a model's
// review where that will do, and otherwise a person to ask.
func (p Problem) ForAgent() Problem {
	p.Fixes = slices.Clone(p.Fixes)
	for i, f := range p.Fixes {
		what, approves := strings.CutPrefix(f.Command, "rein review approve ")
		switch {
		case !approves || p.NeedsOthers || p.Code == ReviewRejected:
		case p.ModelWillDo():
			p.Fixes[i] = Fix{"get an independent review", "rein review run " + what}
		default:
			p.Fixes[i].Label = "ask a person to run"
		}
	}
	return p
}

// ModelWillDo reports whether a model's review is all that is missing.
func (p Problem) ModelWillDo() bool {
	return slices.Contains([]Code{ReviewMissing, ReviewStale, ReviewUsedUp, ReviewOtherBranch}, p.Code) && !p.NeedsPerson && !p.NeedsOthers
}

// ForEither returns the problem with fixes for a reader who may be a person or an agent.
func (p Problem) ForEither() Problem {
	var fixes []Fix
	for _, f := range p.Fixes {
		what, approves := strings.CutPrefix(f.Command, "rein review approve ")
		if approves && p.ModelWillDo() {
			fixes = append(fixes, Fix{"get an independent review", "rein review run " + what})
		}
		// Any other label says already who approves.
		if object, isOrder := strings.CutPrefix(f.Label, "approve "); approves && isOrder {
			f.Label = "only a person may approve " + object
		}
		fixes = append(fixes, f)
	}
	p.Fixes = fixes
	return p
}

// In returns the problem with fixes that can be run from outside its work tree.
func (p Problem) In(dir string) Problem {
	p.Fixes = slices.Clone(p.Fixes)
	for i, f := range p.Fixes {
		if program, rest, _ := strings.Cut(f.Command, " "); program == "rein" || program == "git" {
			p.Fixes[i].Command = program + " -C " + text.Shell(dir) + " " + rest
		}
	}
	return p
}

// A Detail is one labelled fact about a problem.
type Detail struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// A Fix is a command to paste, and what it does.
type Fix struct {
	Label   string `json:"label"`
	Command string `json:"command"`
}

// Add appends a detail.
func (p *Problem) Add(label, text string) { p.Details = append(p.Details, Detail{label, text}) }

// Offer appends a fix.
func (p *Problem) Offer(label, command string) { p.Fixes = append(p.Fixes, Fix{label, command}) }
