package policy

import (
	"cmp"
	"fmt"
	"slices"

	"rein/internal/text"
)

// An Ownership is an owner rule, from the policy or from CODEOWNERS, with its names resolved.
type Ownership struct {
	Name    string    // its paths, as written
	Source  string    // the file that holds it
	Owners  []*Member // nil where any listed person will do
	Unknown []string  // the owners that no listed person answers to
	Count   int
	// Groups holds the policy's group that names an unknown owner, where the rule itself does not.
	Groups map[string]string

	index *owners
	// lenient is the rule without its unknown owners, for the files that could mend it.
	lenient *Ownership
}

// String says what the rule asks, as in "billing/: 2 of cat@example.com, dan@example.com".
func (o *Ownership) String() string {
	names := slices.Clone(o.Unknown)
	for _, m := range o.Owners {
		names = append(names, m.Name())
	}
	return fmt.Sprintf("%s: %d of %s", o.Name, o.Count, cmp.Or(text.Some(names, 6), "any colleagues"))
}

// AsksOfColleagues is String for a change by the author, who cannot be one of its reviewers. The author may be nil.
func (o *Ownership) AsksOfColleagues(author *Member) string {
	isAuthor := func(m *Member) bool { return author != nil && m.Name() == author.Name() }
	rest := Ownership{Name: o.Name, Owners: slices.DeleteFunc(slices.Clone(o.Owners), isAuthor), Unknown: o.Unknown, Count: o.Count}
	if o.NeedsEachOwner() && len(rest.Owners) > 0 && len(rest.Owners) < o.Count {
		rest.Count = len(rest.Owners)
		return rest.String() + ", and one other colleague"
	}
	return rest.String()
}

// Match reports whether the rule is about the file.
func (o *Ownership) Match(file string) bool { return slices.Contains(o.index.of(file), o) }

func (o *Ownership) withoutUnknown() *Ownership {
	if len(o.Unknown) > 0 && o.lenient == nil {
		o.lenient = &Ownership{Name: o.Name, Source: o.Source, Owners: o.Owners, Count: o.Count, index: o.index}
	}
	return cmp.Or(o.lenient, o)
}

func (o *Ownership) isTeam() bool { return o.index.team.People() > 1 }

// IsUnmeetable reports whether the rule stops every change until more of its owners are known.
// Someone who works alone has nobody else to ask.
func (o *Ownership) IsUnmeetable() bool {
	return o.isTeam() && len(o.Unknown) > 0 && len(o.Owners) < o.Count
}

// NeedsEachOwner reports whether the owners are too few to do without one who is the author.
// An owner who is unknown is no reason to do without them.
func (o *Ownership) NeedsEachOwner() bool {
	return o.isTeam() && o.Owners != nil && len(o.Owners) <= o.Count && len(o.Unknown) == 0
}

// Needs reports whether no change can meet the rule without the member's signature.
func (o *Ownership) Needs(m *Member) bool { return o.NeedsEachOwner() && slices.Contains(o.Owners, m) }

// Approvals is the rule's count: so many people must approve by hand what they had no hand in.
func (o *Ownership) Approvals() Requirement {
	r := Requirement{Paths: o, Count: o.Count, Grade: HandApproval, Independent: o.isTeam()}
	if o.isTeam() && !o.NeedsEachOwner() {
		r.People = o.Owners
	}
	return r
}

// Consent asks that one owner has approved the change by hand, or has signed it as their own work.
// Their name on the commits would not do, since anyone can write it there.
func (o *Ownership) Consent(owner *Member) Requirement {
	return Requirement{Paths: o, People: []*Member{owner}, Count: 1, Grade: AnySignature, IsConsent: true}
}

// Requirements returns all that the rule asks. Where it needs each owner, any colleague
// makes up the number for one who is the author.
func (o *Ownership) Requirements() []Requirement {
	all := []Requirement{o.Approvals()}
	if o.NeedsEachOwner() {
		for _, owner := range o.Owners {
			all = append(all, o.Consent(owner))
		}
	}
	return all
}

// A Tally says how far a change is from meeting an owner rule.
type Tally struct {
	Have int
	// Waiting holds the owners whose approval would help, and Colleagues how many more
	// approvals may be anyone's.
	Waiting    []*Member
	Colleagues int
	// Unsigned is an owner who is named as the author, and has yet to sign for the change.
	Unsigned *Member
}

// Tally counts for a change that does not meet the rule. The approved are those who count towards
// its Approvals, and author is the change's only one, or nil.
func (o *Ownership) Tally(approved []*Member, author *Member, hasConsented func(owner *Member) bool) Tally {
	isDone := func(m *Member) bool {
		return m == author || slices.Contains(approved, m) || (o.NeedsEachOwner() && hasConsented(m))
	}
	t := Tally{Have: len(approved), Waiting: slices.DeleteFunc(slices.Clone(o.Owners), isDone)}
	if o.Approvals().People == nil {
		t.Have = max(0, min(t.Have, o.Count-len(t.Waiting)))
		t.Colleagues = max(0, o.Count-t.Have-len(t.Waiting))
	}
	if o.Needs(author) && author.HasKey && !hasConsented(author) {
		t.Unsigned = author
		return t
	}
	t.Have = min(t.Have, o.Count-1)
	if len(t.Waiting) == 0 && t.Colleagues == 0 && len(o.Unknown) == 0 {
		// Those who have approved did so only in part, or had a hand in it.
		t.Waiting = o.Owners
		if o.Owners == nil {
			t.Colleagues = 1
		}
	}
	return t
}
