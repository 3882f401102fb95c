package gate

import (
	"slices"
	"sync"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
)

// A humanReview says whether a person has approved a landing, and how one would.
type humanReview struct {
	isGiven func() (bool, error)
	change  func() string // the argument of rein review approve
	// isGivenInPart is set for what has landed, which may be many landings, and older than comparisons are.
	isGivenInPart func() (bool, error)
}

func (h humanReview) isPast() bool { return h.isGivenInPart != nil }

func byOnePerson() policy.Requirement {
	return policy.Requirement{Count: 1, Grade: policy.PersonsWord}
}

// proposedReview asks for a person's approval of all that would land.
func (g *Gate) proposedReview(l history.Landing, verifier *verify.Verifier) humanReview {
	whole := verifier.Whole()
	return humanReview{
		isGiven: sync.OnceValues(func() (bool, error) { return verifier.ForAnyBranch().Meets(whole, byOnePerson()) }),
		change: func() string {
			onto, _ := g.nameFor(l) // without a name, the command is for the default branch
			return explain.Refusal{Verifier: verifier, History: g.history, Span: whole, Onto: onto}.Name()
		},
	}
}

// pastReview asks for a person's approval of the commits that may have weakened tests.
func (g *Gate) pastReview(p past, findings []verify.Finding) humanReview {
	approved := sync.OnceValues(func() (approved []bool, err error) {
		suspects, err := g.mayHaveWeakened(findings)
		if err != nil {
			return nil, err
		}
		proofs, err := p.verifier.Meeting(byOnePerson())
		for _, id := range suspects {
			approved = append(approved, proofs[id] != nil)
		}
		return approved, err
	})
	return humanReview{
		change: func() string { return rangeOf(findings) },
		isGiven: func() (bool, error) {
			each, err := approved()
			return !slices.Contains(each, false), err
		},
		isGivenInPart: func() (bool, error) {
			each, err := approved()
			return slices.Contains(each, true), err
		},
	}
}

// mayHaveWeakened returns the commits that touch tests. If none does, the code has silenced a test, and it returns the last.
func (g *Gate) mayHaveWeakened(findings []verify.Finding) (suspects []ID, err error) {
	for _, f := range findings {
		if len(f.Parents) != 1 {
			continue
		}
		_, before, err := g.history.Start(f.Parents...)
		if err != nil {
			return nil, err
		}
		if touches, err := g.mayTouchTests(before, f.Tree); err != nil {
			return nil, err
		} else if touches {
			suspects = append(suspects, f.ID)
		}
	}
	if len(suspects) == 0 {
		suspects = []ID{findings[len(findings)-1].ID}
	}
	return suspects, nil
}
