package review

import (
	"rein/gate/policy"
	"rein/notes"
)

// Witnessed drafts the records of a verdict that was given on a forge. The blank holds its kind,
// its click, and the branch as its reviewer saw it.
func (d *Desk) Witnessed(c Change, blank notes.Record) ([]notes.Record, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	w := d.newDrafter(v, s, c, blank.Click.Account.Key())
	w.blank = blank
	if blank.Kind == notes.Approve {
		return w.approvals()
	}
	r, err := w.draft(notes.Reject, s)
	return []notes.Record{r}, err
}
