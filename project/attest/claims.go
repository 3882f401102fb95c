package attest

import (
	"slices"

	"rein/gate"
)

// A Claim is a SLSA level, or a property of rein's own.
type Claim string

// Level 2 and above rest on the server's access control and its log of ref changes, which no clone can see.
const (
	Level0 Claim = "SLSA_SOURCE_LEVEL_0"
	Level1 Claim = "SLSA_SOURCE_LEVEL_1"

	Reviewed              Claim = "ORG_SOURCE_REVIEWED"
	ReviewedByPerson      Claim = "ORG_SOURCE_REVIEWED_BY_PERSON"
	ReviewedIndependently Claim = "ORG_SOURCE_REVIEWED_INDEPENDENTLY"
	ChecksPassed          Claim = "ORG_SOURCE_CHECKS_PASSED"
)

// claimsOf returns what holds for all of a release that has verified. Nothing is claimed of no commits.
func claimsOf(commits []gate.Judged, landings []Landing, hasAddress bool) []Claim {
	if !every(commits, func(c gate.Judged) bool { return c.IsLanded }) {
		return []Claim{Level0}
	}
	claims := []Claim{Level0}
	if hasAddress {
		claims = []Claim{Level1}
	}
	if !every(commits, func(c gate.Judged) bool { return c.Rules != nil }) {
		return claims
	}
	changes := slices.DeleteFunc(slices.Clone(commits), addsNothing)
	reviewed := every(changes, isReviewedInFull)
	for _, row := range []struct {
		claim Claim
		holds bool
	}{
		{Reviewed, reviewed},
		{ReviewedByPerson, reviewed && every(changes, func(c gate.Judged) bool { return c.IsReadByPerson })},
		{ReviewedIndependently, reviewed && every(changes, func(c gate.Judged) bool { return c.IsIndependent })},
		{ChecksPassed, every(landings, func(l Landing) bool { return l.hasPassedRequired })},
	} {
		if row.holds {
			claims = append(claims, row.claim)
		}
	}
	return claims
}

// addsNothing reports whether a commit is a clean merge or is empty. Where every path
// needs a review, no other commit is exempt.
func addsNothing(c gate.Judged) bool {
	return needsFullReview(c) && (c.State == gate.Merged || c.State == gate.Exempt)
}

func needsFullReview(c gate.Judged) bool {
	scope := c.Rules.Needs(gate.AtMerge)
	return scope == gate.Everything || scope == gate.EachCommit
}

func isReviewedInFull(c gate.Judged) bool {
	return needsFullReview(c) && isApprovedInTime(c) && !isByBot(c) && !c.Unshown
}

// every reports whether there are any items, and all pass the test.
func every[T any](items []T, test func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}
