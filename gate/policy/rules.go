package policy

import "slices"

// A Stage is the point at which a change is judged.
type Stage string

// The stages. Unfinished work can pass the first before a colleague has seen it.
const (
	AtCommit Stage = "commit" // a commit, or a push to an ordinary branch
	AtMerge  Stage = "merge"  // whatever lands on a protected branch
)

// Rules are the policy and the people by which a change is judged.
type Rules struct {
	Policy
	Team
	Mailmap Mailmap
}

// Parse reads the policy, the signers and the mailmap. With a *ConfigError it
// returns the defaults in place of what is broken.
func Parse(settings, signers, mailmap []byte) (*Rules, error) {
	p, err := ParsePolicy(settings)
	team, teamErr := ParseTeam(signers)
	if err == nil {
		err = teamErr
	}
	return &Rules{Policy: p, Team: team, Mailmap: ParseMailmap(mailmap)}, err
}

// IsRulesFile reports whether the file is one that Parse reads.
func IsRulesFile(path string) bool {
	return path == PolicyFile || path == SignersFile || path == MailmapFile
}

// A Grade is the kind of record that a requirement takes.
type Grade int

// The grades.
const (
	AnyApproval  Grade = iota // a person's or a model's
	HandApproval              // a person's
	AnySignature              // an approval, or the record of having committed the change
)

// A Requirement says that Count of People must vouch for each change to Paths.
type Requirement struct {
	Paths  Paths     // nil is every path
	People []*Member // nil is everyone who is listed
	Count  int
	Grade  Grade
	// Independent leaves out the hand approvals of those who made the change.
	Independent bool
}

// Watches reports whether the requirement is about the file.
func (r Requirement) Watches(file string) bool { return r.Paths == nil || r.Paths.Match(file) }

// Admits reports whether the member is one of the requirement's people.
func (r Requirement) Admits(m *Member) bool { return r.People == nil || slices.Contains(r.People, m) }

// Requirements returns all that a change must meet at the stage, the widest first.
func (r Rules) Requirements(stage Stage) []Requirement {
	if r.Needs(stage) == "" {
		return nil
	}
	if stage == AtCommit {
		return []Requirement{{Count: 1}}
	}
	team := r.People() > 1
	sensitive := append(slices.Clip(r.Review.Sensitive), NewPaths("/"+Dir)...)
	byHand := Requirement{Paths: sensitive, Count: 1, Grade: HandApproval, Independent: team}

	var all []Requirement
	switch {
	case r.Needs(stage) == SensitivePaths:
		all = append(all, byHand)
	case team && !r.Review.ModelMerges:
		byHand.Paths = nil
		all = append(all, byHand)
	default:
		all = append(all, Requirement{Count: 1, Independent: team}, byHand)
	}
	if team {
		// Names in commits prove nothing, so here two people's keys must have signed.
		all = append(all, Requirement{Paths: sensitive, Count: 2, Grade: AnySignature})
	}
	return all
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
