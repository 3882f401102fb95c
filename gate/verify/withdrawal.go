package verify

import "rein/notes"

// isWithdrawn reports whether a review was dismissed on its forge. In history, a
// dismissal that came after the landing changes nothing.
func (v *Verifier) isWithdrawn(review *notes.Entry) (bool, error) {
	if !review.IsWitnessed() && !review.IsOwnVerdict() {
		return false, nil
	}
	entries, err := v.history.Note(review.Tree)
	if err != nil {
		return false, err
	}
	for _, e := range entries {
		if !e.Withdraws(review) {
			continue
		}
		if who := v.Rules.Reviewer(e); who == nil || who != v.Rules.Reviewer(review) || !IsGood(e) {
			continue
		}
		if v.judged == nil {
			return true, nil
		}
		// A review that is late itself had no say in the landing, and so can still be taken back.
		if late, err := v.isLate(e, v.judged); err != nil || !late || review.Late {
			return err == nil, err
		}
	}
	return false, nil
}
