package brief

import (
	"cmp"
	"slices"

	"rein/gate"
)

// A Kind is a sort of reason to look at a file.
type Kind string

// The kinds of reason.
const (
	WeakenedTest  Kind = "weakened-test"
	DeletedTest   Kind = "deleted-test"
	Finding       Kind = "finding" // a model's, which blocks
	Sensitive     Kind = "sensitive"
	HiddenText    Kind = "hidden-text"
	OnlyInHistory Kind = "only-in-history"
	SkippedTest   Kind = "skipped-test"
	NewDependency Kind = "new-dependency"
	Stub          Kind = "stub"
	OpenComment   Kind = "open-comment"
	ShrunkTest    Kind = "shrunk-test"
	Silenced      Kind = "silenced" // a linter or a type checker
	Unreadable    Kind = "unreadable"
	Untested      Kind = "untested"
)

// gravest lists the kinds in the order in which they put a file first.
var gravest = []Kind{
	WeakenedTest, DeletedTest, Finding, Sensitive, HiddenText, OnlyInHistory, SkippedTest, NewDependency, Stub,
	OpenComment, ShrunkTest, Silenced, Unreadable, Untested,
}

// A Reason is a fact that makes a file or a commit worth a closer look.
type Reason struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	Path string `json:"path"`
	Line int    `json:"line,omitempty"` // in the new version

	// adds and removes are text by which the commit that gave the reason is told from others that touch the file.
	adds, removes string
	// commit is set where it is known already.
	commit gate.ID
}

func compareKinds(a, b Reason) int {
	return cmp.Compare(slices.Index(gravest, a.Kind), slices.Index(gravest, b.Kind))
}

// compareRisk puts first the sorted list with the graver first reason, then the graver second, and so on.
func compareRisk(a, b []Reason) int {
	shared := min(len(a), len(b))
	return cmp.Or(slices.CompareFunc(a[:shared], b[:shared], compareKinds), len(b)-len(a))
}
