package verify

import (
	"math"
	"slices"

	"rein/gate/policy"
	"rein/notes"
)

// judge returns the proof that a span may land: nothing stands against it, and it
// meets every requirement.
func (v *Verifier) judge(s Span) (*Proof, error) {
	if len(v.requirements) == 0 {
		return &Proof{State: Exempt}, nil
	}
	if objections, err := v.Objections(s); err != nil || len(objections) > 0 {
		return nil, err
	}
	p, err := v.meetAll(s)
	if p == nil && err == nil && v.met[OtherBranch] {
		p, err = v.promoted(s)
	}
	if p == nil && err == nil {
		p, err = v.excepted(s)
	}
	if p == nil || p.parts == nil {
		return p, err
	}
	// Later work can mend a rejected change. Earlier work in the same files cannot.
	if objections, err := v.Objections(s.Part(s.Len()-1, s.Len())); err != nil || len(objections) > 0 {
		return nil, err
	}
	return p, nil
}

// promoted proves a backport or a promotion: the content has had its review for another
// protected branch, and after that any listed person has approved it for this one. An
// earlier approval is no consent, as authors give one for the default branch to commit.
func (v *Verifier) promoted(s Span) (*Proof, error) {
	consent := v.Question(policy.Requirement{Paths: v.requirements[0].Paths, Count: 1, Grade: policy.HandApproval})
	byListedPerson := consent.Considers
	elsewhere := *v
	consent.Considers = func(e *notes.Entry) bool { return e.Time.UnixMicro() > elsewhere.elsewhereUntil && byListedPerson(e) }
	for {
		given, err := v.proveWholeOrInParts(s, consent)
		if given == nil || len(given.Edges) == 0 {
			return nil, err
		}
		first := slices.MinFunc(given.Edges, func(a, b Edge) int { return a.Time.Compare(b.Time) })
		elsewhere.elsewhereUntil = first.Time.UnixMicro()
		content, err := elsewhere.meetAll(s)
		if content != nil {
			content.consent = given.Edges
		}
		if content != nil || err != nil {
			return content, err
		}
	}
}

// ForAnyBranch returns a verifier that takes the approvals for other protected branches too.
func (v *Verifier) ForAnyBranch() *Verifier {
	elsewhere := *v
	elsewhere.elsewhereUntil = math.MaxInt64
	return &elsewhere
}

// meetAll returns the proof of the widest requirement, if the span meets them all, and its owners' too.
func (v *Verifier) meetAll(s Span) (*Proof, error) {
	widest := &Proof{State: Exempt}
	for i, r := range v.requirements {
		p, err := v.meet(s, r, nil)
		if p == nil {
			return nil, err
		}
		if i == 0 {
			widest = p
			if err := v.addReviews(p, r); err != nil {
				return nil, err
			}
		}
	}
	return v.meetOwners(s, widest)
}

// Meets reports whether the span meets one requirement.
func (v *Verifier) Meets(s Span, r policy.Requirement) (bool, error) {
	p, err := v.meet(s, r, nil)
	return p != nil, err
}

// meet proves that r.Count people, other than those left out, vouch for all of
// the span. That is so when a proof remains whichever r.Count-1 of them are taken away.
func (v *Verifier) meet(s Span, r policy.Requirement, leftOut []*policy.Member) (*Proof, error) {
	q := v.question(r, leftOut)
	if r.Count > 1 {
		// Most changes touch none of the paths, and then need no second signature checked.
		if touches, err := v.touches(s, q); err != nil {
			return nil, err
		} else if !touches {
			return &Proof{State: Exempt}, nil
		}
	}
	p, err := v.proveWholeOrInParts(s, q)
	if p == nil || len(leftOut) >= r.Count-1 {
		return p, err
	}
	people, err := v.peopleBehind(p.Edges, r)
	if err != nil {
		return nil, err
	}
	for _, m := range people {
		if slices.Contains(leftOut, m) {
			continue
		}
		without, err := v.meet(s, r, append(slices.Clip(leftOut), m))
		if without == nil {
			return nil, err
		}
		p.others = slices.Concat(p.others, []*Proof{without}, without.others)
	}
	return p, nil
}

func (v *Verifier) proveWholeOrInParts(s Span, q Question) (*Proof, error) {
	p, err := v.Prove(s, q)
	if p != nil || err != nil || s.isOneCommit() {
		return p, err
	}
	c, err := v.cross(s, func(part Span) (*Proof, error) { return v.Prove(part, q) }, toFirstGap)
	if err != nil || len(c.Gaps) > 0 {
		return nil, err
	}
	return &Proof{State: Carried, Edges: c.Edges, parts: c.Proofs}, nil
}

// question asks for the records that count towards a requirement.
func (v *Verifier) question(r policy.Requirement, leftOut []*policy.Member) Question {
	w := weighing{v, r, leftOut}
	q := Question{EachCommit: v.Rules.Needs(v.Stage) == policy.EachCommit, Considers: w.mayCount, Accepts: w.counts}
	if r.Paths != nil {
		q.Watches = r.Watches
	}
	return q
}

// Question asks for the records that count towards a requirement, whatever its count.
func (v *Verifier) Question(r policy.Requirement) Question { return v.question(r, nil) }

// peopleBehind lists everyone whom a proof may rest on. Someone who had a hand in the
// change counts only along with another person on the same edge.
func (v *Verifier) peopleBehind(edges []Edge, r policy.Requirement) ([]*policy.Member, error) {
	var people []*policy.Member
	for _, edge := range edges {
		entries := []*notes.Entry{edge.Entry}
		isMaker := func(makers [2]string) bool { return v.isNamed(edge.Entry, makers[:]...) }
		if r.Independent && slices.ContainsFunc(edge.Makers, isMaker) {
			var err error
			if entries, err = v.onEdge(edge.Entry); err != nil {
				return nil, err
			}
		}
		for _, e := range entries {
			if m := v.Rules.Reviewer(e); m != nil && !slices.Contains(people, m) {
				people = append(people, m)
			}
		}
	}
	return people, nil
}

// onEdge returns the records about the very change that e is about, e among them.
func (v *Verifier) onEdge(e *notes.Entry) ([]*notes.Entry, error) {
	entries, err := v.history.Note(e.Tree)
	return slices.DeleteFunc(slices.Clone(entries), func(other *notes.Entry) bool {
		return other.Base != e.Base || other.Tree != e.Tree || !slices.Equal(other.Files, e.Files)
	}), err
}

// addReviews lists, in a proof and its parts, every approval that counts on its edges.
func (v *Verifier) addReviews(p *Proof, r policy.Requirement) error {
	if p.parts != nil {
		for _, part := range p.parts {
			if err := v.addReviews(part, r); err != nil {
				return err
			}
		}
		return nil
	}
	if p.Reviews != nil {
		return nil
	}
	w := weighing{v, r, nil}
	for _, edge := range p.Edges {
		entries, err := v.onEdge(edge.Entry)
		if err != nil {
			return err
		}
		for _, e := range entries {
			counts := e == edge.Entry
			if !counts {
				if counts, err = w.countsToo(e, edge, p.Edges); err != nil {
					return err
				}
			}
			if counts {
				p.Reviews = append(p.Reviews, v.reviewOf(e))
			}
		}
	}
	return nil
}

// countsToo reports whether another record on an edge could take that edge's place.
func (w weighing) countsToo(e *notes.Entry, edge Edge, all []Edge) (bool, error) {
	other := Edge{e, edge.Span, edge.Applied}
	if counts, err := w.counts(other); err != nil || !counts {
		return false, err
	}
	all = slices.DeleteFunc(slices.Clone(all), func(used Edge) bool { return used.Entry == edge.Entry })
	return w.showed(append(all, other), edge.Span, w.Question(w.requirement))
}

// withoutAuthor drops a commit's author from its reviewers, where two people
// have vouched for each other's parts of one range.
func (v *Verifier) withoutAuthor(p *Proof, n *node) []Review {
	reviews := p.Reviews
	if v.Rules == nil || !v.Rules.NeedsTwo(v.Stage) || len(reviews) < 2 {
		return reviews
	}
	// A reviewer who has squashed someone else's commits under their own name is no maker of them.
	others := slices.DeleteFunc(slices.Clone(reviews), func(r Review) bool {
		isMaker := func(makers [2]string) bool { return v.isNamed(r.Entry, makers[:]...) }
		namesThem := func(other Review) bool { return len(other.Makers) == 0 || slices.ContainsFunc(other.Makers, isMaker) }
		if !namesThem(r) && v.isOfReviewersPart(r, p) {
			return false
		}
		return r.ByHand() && v.isNamed(r.Entry, n.Author) && slices.ContainsFunc(reviews, namesThem)
	})
	if len(others) == 0 {
		return reviews
	}
	return others
}

// isOfReviewersPart reports whether a review is of the part that another reviewer added to a squashed
// branch. Without it, that person would stand as the only reviewer of their own lines.
func (v *Verifier) isOfReviewersPart(r Review, p *Proof) bool {
	// A late proof may borrow links from work that landed after the commit.
	if !p.Edges[0].Span.isOneCommit() || slices.ContainsFunc(p.Edges, func(edge Edge) bool { return edge.Late }) {
		return false
	}
	return slices.ContainsFunc(p.Reviews, func(other Review) bool {
		return slices.ContainsFunc(r.Makers, func(makers [2]string) bool { return v.isNamed(other.Entry, makers[0]) })
	})
}
