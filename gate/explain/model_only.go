package explain

import (
	"slices"

	"rein/gate/verify"
)

// IsModelOnly reports whether a commit passes on a model's approval, and no person has read it.
func (f Finding) IsModelOnly() bool {
	passes := f.State == verify.Approved || f.State == verify.Carried || f.State == verify.InRange
	return passes && len(f.Reviewers) > 0 && !slices.ContainsFunc(f.Reviewers, func(r Reviewer) bool { return r.ByHand || r.Bot })
}
