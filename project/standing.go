package project

import (
	"errors"
	"slices"

	"rein/gate"
	"rein/internal/git"
)

// A Judged is a change and the verdict on it.
type Judged struct {
	OK bool `json:"ok"`
	gate.Verdict
	Change gate.Change `json:"change"`
}

// A Standing is how the work stands with the gate. What there is none of is nil.
type Standing struct {
	Untracked   []string  `json:"untracked,omitempty"`
	Unmerged    []string  `json:"unmerged,omitempty"`
	Uncommitted *Judged   `json:"uncommitted,omitempty"` // for a commit
	Branch      *Judged   `json:"branch,omitempty"`      // for a merge
	Underway    *Underway `json:"underway,omitempty"`
}

// Standing judges the branch while git is still finding the uncommitted work.
// With all, that includes untracked files.
func (p *Project) Standing(asked func() (git.Status, error), all bool) (s Standing, err error) {
	op := p.Operation()
	if op.Command != "rebase" { // half a branch is nothing to merge
		c, err := p.Gate.Branch()
		s.Branch, err = p.Judge(gate.AtMerge, c, err)
		if err != nil {
			return s, err
		}
	}
	status, err := asked()
	if err != nil {
		return s, err
	}
	s.Untracked, s.Unmerged = status.Untracked, status.Unmerged
	if op.Command != "" {
		s.Underway = new(wayOn(op, status))
	}
	if len(s.Unmerged) > 0 || op.SkipsHooks() || (op.NeedsChange() && len(status.Staged) == 0) {
		return s, nil
	}
	if op.Pending {
		status.Unstaged = nil // continuing commits the index, even where a merge's resolution leaves that as HEAD has it
	}
	c, err := p.Gate.Uncommitted(status, (all || p.Private) && !op.Pending)
	s.Uncommitted, err = p.Judge(gate.AtCommit, c, err)
	if op.Pending && s.Uncommitted != nil {
		s.Underway.reviewFirst(s.Uncommitted)
	}
	return s, err
}

// LacksOnlyReview reports whether a model's review would let the change pass.
func (j *Judged) LacksOnlyReview() bool {
	return !j.OK && !slices.ContainsFunc(j.Problems, func(p gate.Problem) bool { return !p.ModelWillDo() })
}

// Judge turns "cannot tell" into a problem, as it is one more thing in the way.
func (p *Project) Judge(stage gate.Stage, c gate.Change, err error) (*Judged, error) {
	var v gate.Verdict
	if err == nil && !c.Empty() {
		v, err = p.Check(stage, c)
	}
	if problem, ok := errors.AsType[*gate.Problem](err); ok {
		v, err = gate.Verdict{Stage: stage, Enforced: true, Problems: []gate.Problem{*problem}}, nil
	}
	if errors.Is(err, gate.ErrNoPolicy) {
		err = nil
	}
	if v.Stage == "" || err != nil {
		return nil, err
	}
	// A commit does not ask about the tests, but their author wants to know.
	if rules, _ := p.Gate.Current(); rules != nil && stage == gate.AtCommit {
		v.Tests, _, err = p.Gate.ComparisonsOf(c, *rules)
	}
	return &Judged{v.OK(), v, c}, err
}
