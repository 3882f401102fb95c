package gate

// A Stage is the point at which a change is judged.
type Stage string

// The stages. Unfinished work can pass the first before a colleague has seen it.
const (
	AtCommit Stage = "commit" // a commit, or a push to an ordinary branch
	AtMerge  Stage = "merge"  // whatever lands on a protected branch
)

// Rules are the policy and the keys by which a change is judged.
type Rules struct {
	Policy
	Team
}

// An Approval is what the rules ask about one approval of one change.
type Approval struct {
	Listed      bool // its key is in the signers file, for its namespace
	Local       bool // its key is this user's own
	ByHand      bool // a person's judgement, not a model's
	Independent bool // its signer neither authored nor committed the change
	Sensitive   bool // the change touches a sensitive path
}

// Weigh returns why the approval does not count at the stage, or "" if it does.
// A sensitive change may need a second signature as well: see NeedsTwo.
func (r Rules) Weigh(stage Stage, a Approval) Code {
	team := r.People() > 1
	switch {
	case stage == AtCommit && (a.Listed || a.Local):
		return ""
	case !a.Listed:
		return ReviewUnlisted
	case a.ByHand && (!team || a.Independent):
		return ""
	case !a.ByHand && !a.Sensitive && (!team || r.Review.ModelMerges):
		return ""
	case team:
		return ReviewNeedsColleague
	default:
		return ReviewNeedsPerson
	}
}

// NeedsTwo reports whether sensitive paths need the signatures of two people.
func (r Rules) NeedsTwo(stage Stage) bool { return stage == AtMerge && r.People() > 1 }

// Needs returns how much of a change must be reviewed at the stage; "" is none.
func (r Rules) Needs(stage Stage) Scope {
	switch {
	case stage == AtMerge:
		return r.Review.BeforeMerge
	case !r.Review.BeforeCommit:
		return ""
	case r.Review.BeforeMerge == EachCommit:
		return EachCommit
	default:
		return Everything
	}
}
