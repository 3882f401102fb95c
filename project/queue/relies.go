package queue

import (
	"slices"

	"rein/gate"
	"rein/gate/policy"
	"rein/internal/text"
	"rein/project"
)

// A Reliance is an open branch towards whose merge one member's record counts.
type Reliance struct {
	Change string   // as Gate.Select takes it
	Lacks  []string // what it needs without them, in words
	// IsRejected is set where the member's rejection holds it up, and would no longer.
	IsRejected bool
}

// RelyingOn lists the open branches that a member has vouched for or rejected, and what each would lack
// under rules that no longer list them. Like the queue, it reads what the clone has.
func RelyingOn(p *project.Project, email string, without *gate.Rules) ([]Reliance, error) {
	s, branches, err := begin(p)
	if err != nil || len(branches) == 0 {
		return nil, err
	}
	branches, err = s.dropLanded(branches, recall(s.Repo))
	if err != nil {
		return nil, err
	}
	if err := s.readResponses(branches); err != nil {
		return nil, err
	}
	var all []Reliance
	for _, b := range branches {
		if isRejected := b.isRejectedBy(email); isRejected || b.reliesOn(email, without) {
			all = append(all, Reliance{b.target.name + ".." + b.revision, b.under(without).lacks(), isRejected})
		}
	}
	return all, nil
}

// under returns the branch as other rules would judge it.
func (b *branch) under(rules *gate.Rules) *branch {
	judged := *b
	judged.target = &target{ref: b.target.ref, name: b.target.name, rules: rules}
	return &judged
}

// isRejectedBy reports whether the member's last verdict on the branch, as it is now, is a rejection.
func (b *branch) isRejectedBy(email string) bool {
	member := b.target.rules.Named(email)
	isTheirs := func(r Response) bool { return r.Verb == Rejected && !r.Model && !r.Changed && r.By == member.Name() }
	return member != nil && (slices.ContainsFunc(b.answers, isTheirs) || (b.verdict != nil && isTheirs(*b.verdict)))
}

func (b *branch) reliesOn(email string, without *gate.Rules) bool {
	rules := b.target.rules
	member := rules.Named(email)
	if member == nil {
		return false
	}
	if rules.IsBot(member) {
		return b.isBots() && !b.under(without).isBots()
	}
	requirements := rules.Requirements(gate.AtMerge)
	for _, o := range b.ownerships() {
		requirements = append(requirements, o.Requirements()...)
	}
	return slices.ContainsFunc(requirements, func(r policy.Requirement) bool {
		return b.isWatchedBy(r) && (b.isMetBy(r, member) || b.hasPartOf(r, member))
	})
}

// hasPartOf reports whether several people meet a requirement between them, and would not without the member.
func (b *branch) hasPartOf(r policy.Requirement, member *gate.Member) bool {
	others := r
	others.People = slices.DeleteFunc(b.target.rules.Without(member), func(m *gate.Member) bool { return !r.Admits(m) })
	return b.meets(r) && !b.meets(others)
}

// lacks words the requirements and owner rules that the branch does not meet.
func (b *branch) lacks() (words []string) {
	isUnmet := func(r policy.Requirement) bool { return b.isWatchedBy(r) && !b.meets(r) }
	for _, r := range b.target.rules.Requirements(gate.AtMerge) {
		if isUnmet(r) {
			words = append(words, inWords(r))
		}
	}
	var owned []string
	for _, o := range b.ownerships() {
		if slices.ContainsFunc(o.Requirements(), isUnmet) {
			owned = append(owned, o.Name)
		}
	}
	if len(owned) > 0 {
		words = append(words, "what the owner rules ask for "+text.Some(owned, 3))
	}
	return slices.Compact(words)
}

func inWords(r policy.Requirement) string {
	switch {
	case r.Count > 1:
		return "a second person's signature"
	case r.Independent:
		return "a colleague's approval"
	default:
		return "an approval"
	}
}
