package project

import (
	"slices"

	"rein/gate"
)

// WasGranted reports whether a person's request to join has landed on a target in any form, even if they have left since.
// A clone keeps the request's ref long after that, and so may a forge.
func (p *Project) WasGranted(email string, request, target gate.ID) (bool, error) {
	if isHeld, err := p.Repo.IsAncestor(request, target); isHeld || err != nil {
		return isHeld, err
	}
	asked, _ := p.Gate.RulesAt(request) // a list that cannot be read grants nothing
	if asked == nil || asked.Named(email) == nil {
		return false, nil
	}
	since, err := p.Repo.Touching(target, request, gate.SignersFile)
	for _, c := range since {
		rules, _ := p.Gate.RulesAt(c.ID)
		if rules == nil || rules.Named(email) == nil {
			continue
		}
		isMissing := func(line gate.Signer) bool {
			return asked.Holder(line.Key) == asked.Named(email) && rules.Holder(line.Key) != rules.Named(email)
		}
		if !slices.ContainsFunc(asked.Signers, isMissing) {
			return true, nil
		}
	}
	return false, err
}
