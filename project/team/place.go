package team

import (
	"slices"

	"rein/notes"
)

// Two requests that add lines at one place conflict, and an approval does not carry through
// a conflict. So each request takes a place of its own: below a key that no other has chosen.

// placesTaken returns the keys below which other requests add theirs.
func (r *Remote) placesTaken(q *Request) (map[notes.Key]bool, error) {
	refs, err := r.p.Repo.Refs(r.tracking(requests))
	if err != nil {
		return nil, err
	}
	taken := map[notes.Key]bool{}
	for _, ref := range refs {
		list, err := listAt(r.p, ref.ID)
		if err != nil || ref.Name == r.tracking(q.Branch) {
			continue // a branch whose list cannot be read will never land
		}
		for i, s := range list.team.Signers[1:] {
			if r.home.Rules.Holder(s.Key) == nil {
				taken[list.team.Signers[i].Key] = true
			}
		}
	}
	return taken, nil
}

// freePlace returns the line of the last key that is not taken or, if all are, of the last key.
func (l *List) freePlace(taken map[notes.Key]bool) int {
	for _, s := range slices.Backward(l.team.Signers) {
		if !taken[s.Key] {
			return s.Line
		}
	}
	return l.team.Signers[len(l.team.Signers)-1].Line
}
