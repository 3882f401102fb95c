package gate

import (
	"slices"
	"strings"

	"rein/internal/git"
	"rein/internal/text"
	"rein/notes"
)

// An ID is a git object id.
type ID = git.ID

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
	RecordDamaged        Code = "record-damaged"
	RecordsDropped       Code = "records-dropped"
	BranchRewound        Code = "branch-rewound"
	BranchDeleted        Code = "branch-deleted"
	AgentSession         Code = "agent-session"
)

// The reasons for "cannot tell".
const (
	CloneShallow      Code = "clone-shallow"
	CommitUnknown     Code = "commit-unknown"
	RemoteUnreachable Code = "remote-unreachable"
)

// A Verdict is the answer about one change.
type Verdict struct {
	Stage Stage `json:"stage"`
	// Enforced is false where the policy asks for reports alone.
	Enforced bool `json:"enforced"`
	// Needs is how much of the change had to be reviewed; "" is none of it.
	Needs    Scope     `json:"needs"`
	Base     ID        `json:"base,omitempty"`
	Tree     ID        `json:"tree,omitempty"`
	Problems []Problem `json:"problems"`
	Commits  []Finding `json:"commits"` // oldest first
	// Unmet is set where required checks are among the problems.
	Unmet *Unmet `json:"-"`

	unclaimed func() []notes.Record
}

// Unclaimed drafts the records with which a team's member says that they committed
// the work that they approved. They are to be signed before the work is shared.
func (v Verdict) Unclaimed() []notes.Record {
	if v.unclaimed == nil {
		return nil
	}
	return v.unclaimed()
}

// OK reports whether nothing is missing.
func (v Verdict) OK() bool { return len(v.Problems) == 0 }

// Reviewed reports whether nothing is missing but, perhaps, checks.
func (v Verdict) Reviewed() bool { return v.Checked().OK() }

// Blocks reports whether the change must be stopped.
func (v Verdict) Blocks() bool { return v.Enforced && !v.OK() }

// A Problem says what is missing and how to supply it. Returned as an error, it
// is the reason why the gate cannot tell. Its text may quote anyone, so make it
// safe for wherever it is shown.
type Problem struct {
	Code    Code     `json:"code"`
	Summary string   `json:"summary"`
	Details []Detail `json:"details,omitempty"`
	Files   []string `json:"files,omitempty"`
	Commits []ID     `json:"commits,omitempty"`
	Fixes   []Fix    `json:"fixes,omitempty"`
	// NeedsOthers is set where the change's author cannot apply the fixes alone.
	NeedsOthers bool `json:"needs_others,omitempty"`

	needsPerson bool // no model's review would do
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
		case (p.Code == ReviewMissing || p.Code == ReviewStale) && !p.needsPerson:
			p.Fixes[i] = Fix{"get an independent review", "rein review run " + what}
		default:
			p.Fixes[i].Label = "ask a person to run"
		}
	}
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

// A State says how one commit stands.
type State string

// The states of a commit.
const (
	Approved   State = "approved"   // its change, or a range that ends on it, was approved
	Carried    State = "carried"    // approved changes, replayed or combined, give exactly it
	InRange    State = "in-range"   // a range around it was approved, but no approval saw this tree
	Merged     State = "merged"     // a clean merge
	Exempt     State = "exempt"     // it changes nothing that needs a review
	Rejected   State = "rejected"   // a rejection of it stands
	Unreviewed State = "unreviewed" // no approval of it counts
)

// A Finding is the state of one commit. The commit that is about to be made has
// no ID.
type Finding struct {
	ID        ID         `json:"commit"`
	Subject   string     `json:"subject"`
	Author    string     `json:"author"`
	State     State      `json:"state"`
	Reviewers []Reviewer `json:"reviewers,omitempty"`
}

// A Reviewer is the signer of an approval or a rejection.
type Reviewer struct {
	Email  string `json:"email"`
	ByHand bool   `json:"by_hand"`
}

func (r Reviewer) String() string {
	if r.ByHand {
		return r.Email
	}
	return r.Email + " (model)"
}
