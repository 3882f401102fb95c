package approval

import (
	"slices"

	"rein/gate"
	"rein/notes"
	"rein/project"
)

// OwnVerdicts returns what the user has signed by hand on a change's tree, oldest first.
// An approval is left out while some of the change is unread, as when it was of the last commit alone.
func OwnVerdicts(p *project.Project, c gate.Change) ([]*notes.Entry, error) {
	entries, err := p.Gate.Reviews().Read(c.Tree)
	if err != nil {
		return nil, err
	}
	var own []*notes.Entry
	for _, e := range entries {
		isVerdict := e.State == notes.Valid && (e.Kind == notes.Approve || e.Kind == notes.Reject)
		if !isVerdict || !e.ByHand() || !p.User.Owns(e.Key) {
			continue
		}
		var unread []gate.Patch
		if e.Kind == notes.Approve {
			if unread, err = p.Gate.Unseen(c, e.Key); err != nil {
				return nil, err
			}
		}
		if len(unread) == 0 {
			own = append(own, e)
		}
	}
	slices.SortStableFunc(own, func(a, b *notes.Entry) int { return a.Time.Compare(b.Time) })
	return own, nil
}
