package verify

import (
	"slices"

	"rein/gate/policy"
)

// Touched lists the paths that a span, or any commit in it, changes or resolves a conflict
// in, under the names with which they are written and with which they land.
func (v *Verifier) Touched(s Span) ([]string, error) {
	var paths []string
	_, err := v.touches(s, Question{Watches: func(path string) bool {
		paths = append(paths, path)
		return false
	}})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Ownerships returns the owner rules that a span must meet.
func (v *Verifier) Ownerships(s Span) ([]*policy.Ownership, error) {
	if v.Stage != policy.AtMerge || !v.Rules.HasOwners() {
		return nil, nil
	}
	paths, err := v.Touched(s)
	return v.Rules.OwnershipsOf(paths), err
}

// meetOwners returns the proof with the owners' approvals added, or nil if the span lacks one.
func (v *Verifier) meetOwners(s Span, proof *Proof) (*Proof, error) {
	ownerships, err := v.Ownerships(s)
	if err != nil {
		return nil, err
	}
	for _, o := range ownerships {
		for _, r := range o.Requirements() {
			p, err := v.meet(s, r, nil)
			if p == nil {
				return nil, err
			}
			if r.IsConsent {
				continue // a consent may be the author's own, which is no review
			}
			if proof, err = v.credit(proof, p, r); err != nil {
				return nil, err
			}
		}
	}
	return proof, nil
}

// credit names, in a span's proof, the reviewers behind its proof of another requirement.
func (v *Verifier) credit(proof, another *Proof, r policy.Requirement) (*Proof, error) {
	for _, p := range append([]*Proof{another}, another.others...) {
		if err := v.addReviews(p, r); err != nil {
			return nil, err
		}
		if len(proof.Edges) == 0 {
			proof = p // so far, nothing had asked for a review
		}
		if proof.parts == nil {
			proof.add(p)
		}
		for id, part := range proof.parts {
			if p.parts == nil {
				part.add(p)
			} else {
				part.add(p.parts[id])
			}
		}
	}
	return proof, nil
}

// add lists another proof's reviews, and those of its parts.
func (p *Proof) add(another *Proof) {
	if another == nil || p.State == Merged {
		return
	}
	all := slices.Clone(another.Reviews)
	for _, part := range another.parts {
		all = append(all, part.Reviews...)
	}
	slices.SortStableFunc(all, func(a, b Review) int { return a.Time.Compare(b.Time) })
	for _, r := range all {
		if !slices.Contains(p.Reviews, r) {
			p.Reviews = append(slices.Clip(p.Reviews), r)
		}
	}
}
