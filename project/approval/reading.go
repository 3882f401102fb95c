package approval

import (
	"rein/gate"
	"rein/notes"
	"rein/project"
)

// A Reading is what the user has to read of a change.
type Reading struct {
	Patches []gate.Patch
	// Where the content has had its review for another branch, there are no patches, and
	// these say who approved it and for which branch.
	ApprovedBy  []gate.Reviewer
	ApprovedFor string
}

// ToRead returns the change less what has been reviewed already or, with full, all of it.
// A change that landed and was undone is always read in full.
func ToRead(p *project.Project, c gate.Change, full bool, warn func(line string)) (Reading, error) {
	r := Reading{Patches: []gate.Patch{}}
	if c.Empty() {
		return r, nil
	}
	undone, err := p.Gate.WasUndone(c)
	if err != nil {
		return r, err
	}
	if undone {
		warn(undoneWarning)
		full = true
	}
	if !full {
		r.ApprovedBy, r.ApprovedFor, err = p.Gate.ReviewedElsewhere(c)
		if err != nil || len(r.ApprovedBy) > 0 {
			return r, err
		}
	}
	r.Patches, err = unseen(p, c, full, warn)
	return r, err
}

// ToConfirm returns what a user sees who is about to approve: what is new to them or, if nothing is, all of it.
func ToConfirm(p *project.Project, c gate.Change, warn func(line string)) ([]gate.Patch, error) {
	patches, err := unseen(p, c, false, warn)
	if err != nil || len(patches) > 0 {
		return patches, err
	}
	return unseen(p, c, true, warn)
}

func unseen(p *project.Project, c gate.Change, full bool, warn func(line string)) ([]gate.Patch, error) {
	rules, err := p.Gate.RulesFor(c)
	if err != nil {
		return nil, err
	}
	var key notes.Key
	if !full && p.User.HasKey() {
		signer, err := p.User.Hand(rules.Team)
		if err != nil {
			return nil, err
		}
		key = signer.Key()
		warnOfRejections(p.Gate, c, key, warn)
	}
	return p.Gate.Unseen(c, key)
}
