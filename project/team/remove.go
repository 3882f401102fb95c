package team

import (
	"slices"

	"rein/gate"
)

// Remove takes all of a member's keys off the list, and returns the member's name.
// The last person stays, since nobody else could approve a change.
func (l *List) Remove(email string) (name string, err error) {
	member := l.team.Named(email)
	if member == nil {
		return "", gate.Usagef("%s is not listed; see: rein trust list", email)
	}
	if member.IsPerson && l.team.People() == 1 {
		return "", gate.Usagef("%s is the only person listed, and nobody could approve a change; add another first", member.Name())
	}
	for _, signer := range slices.Backward(l.team.Signers) {
		if l.team.Named(signer.Emails[0]) == member {
			l.lines = slices.Delete(l.lines, signer.Line-1, signer.Line)
		}
	}
	return member.Name(), l.reparse()
}
