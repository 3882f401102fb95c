package attest

import (
	"slices"

	"rein/gate"
	"rein/notes"
)

// An Exception is one way in which a commit is other than work that a colleague approved in time.
type Exception struct {
	Kind     Kind           `json:"kind"`
	Commit   gate.ID        `json:"commit"`
	Override *gate.Override `json:"override,omitempty"`
	Files    []string       `json:"files,omitempty"`
	Tests    []WeakenedTest `json:"tests,omitempty"`
}

// A WeakenedTest leaves out the author's reason, which a model may have written.
type WeakenedTest struct {
	Test string          `json:"test,omitempty"`
	How  notes.Weakening `json:"how"`
}

// A Kind names a sort of exception.
type Kind string

// The kinds, which docs/attest.md explains.
const (
	NotLanded        Kind = "not-landed"
	NoPolicy         Kind = "no-policy"
	NotEnforced      Kind = "not-enforced"
	Unreviewed       Kind = "unreviewed"
	Rejected         Kind = "rejected"
	OverrideOwed     Kind = "override-owed"
	OverrideReviewed Kind = "override-reviewed"
	Late             Kind = "late"
	ByBot            Kind = "bot"
	Exempt           Kind = "exempt"
	SensitiveOnly    Kind = "sensitive-only"
	ModelOnly        Kind = "model-only"
	OwnApproval      Kind = "own-approval"
	Unshown          Kind = "unshown"
	PolicyChanged    Kind = "policy-changed"
	TestsWeakened    Kind = "tests-weakened"
	CheckFailed      Kind = "check-failed"
)

// exceptionsOf lists the exceptions in the order of the commits. One commit may have several.
func exceptionsOf(commits []gate.Judged, landings []Landing) []Exception {
	hasFailed := map[gate.ID]bool{}
	for _, l := range landings {
		hasFailed[l.Commit] = slices.ContainsFunc(l.Checks, func(c Check) bool { return c.Result == notes.Failed })
	}
	all := []Exception{}
	for _, c := range commits {
		hasPolicy := c.Rules != nil
		for _, row := range []struct {
			applies bool
			Exception
		}{
			{!c.IsLanded, Exception{Kind: NotLanded}},
			{!hasPolicy, Exception{Kind: NoPolicy}},
			{hasPolicy && !c.Rules.Enforce, Exception{Kind: NotEnforced}},
			{c.State == gate.Unreviewed, Exception{Kind: Unreviewed}},
			{c.State == gate.Rejected, Exception{Kind: Rejected}},
			{c.State == gate.Overridden, Exception{Kind: OverrideOwed, Override: c.Override}},
			{c.State == gate.Late && c.Override != nil, Exception{Kind: OverrideReviewed, Override: c.Override}},
			{c.State == gate.Late, Exception{Kind: Late}},
			{isByBot(c), Exception{Kind: ByBot}},
			{hasPolicy && c.State == gate.Exempt, Exception{Kind: Exempt}},
			{hasApproval(c) && c.Rules.Needs(gate.AtMerge) == gate.SensitivePaths, Exception{Kind: SensitiveOnly}},
			{hasApproval(c) && !c.IsReadByPerson && !isByBot(c), Exception{Kind: ModelOnly}},
			{hasApproval(c) && c.IsReadByPerson && c.Team().People() < 2, Exception{Kind: OwnApproval}},
			{c.Unshown, Exception{Kind: Unshown}},
			{len(c.PolicyChanges) > 0, Exception{Kind: PolicyChanged, Files: c.PolicyChanges}},
			{len(c.Weakened) > 0, Exception{Kind: TestsWeakened, Tests: weakenedBy(c)}},
			{hasFailed[c.ID], Exception{Kind: CheckFailed}},
		} {
			if row.applies {
				row.Commit = c.ID
				all = append(all, row.Exception)
			}
		}
	}
	return all
}

func isApprovedInTime(c gate.Judged) bool {
	return c.Rules != nil && (c.State == gate.Approved || c.State == gate.Carried || c.State == gate.InRange)
}

func hasApproval(c gate.Judged) bool {
	return isApprovedInTime(c) || (c.Rules != nil && c.State == gate.Late)
}

func isByBot(c gate.Judged) bool {
	isBot := func(r gate.Reviewer) bool { return r.Bot }
	return c.State == gate.ByBot || slices.ContainsFunc(c.Reviewers, isBot)
}

func weakenedBy(c gate.Judged) (tests []WeakenedTest) {
	for _, w := range c.Weakened {
		tests = append(tests, WeakenedTest{w.Test, w.How})
	}
	return tests
}

// Count returns the number of exceptions of one kind.
func (d Details) Count(kind Kind) (n int) {
	for _, e := range d.Exceptions {
		if e.Kind == kind {
			n++
		}
	}
	return n
}
