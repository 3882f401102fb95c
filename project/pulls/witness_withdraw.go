package pulls

import (
	"slices"
	"time"

	"rein/gate/forge/api"
	"rein/gate/verify"
	"rein/notes"
)

// clockSkew is how far a reviewer's clock may run ahead of the forge's.
const clockSkew = time.Minute

// withdrawAllBut takes back the records of each review that no longer stands: the witness's,
// and those that its reviewer signed with their own key before they posted it.
func (w *witnessing) withdrawAllBut(standing, all []api.Review) error {
	stands := func(click *notes.Click) bool {
		return slices.ContainsFunc(standing, func(r api.Review) bool { return w.clickOf(r).IsSame(click) })
	}
	var records []notes.Record
	for _, e := range w.signed {
		if e.Kind != notes.Withdraw && !stands(e.Click) && !w.isWithdrawn(e) && !w.stoodAtMerge(e, e.Click, standing) {
			records = append(records, w.withdrawal(e, e.Click))
		}
	}
	for _, review := range all {
		click := w.clickOf(review)
		if stands(click) {
			continue
		}
		own, err := w.signedByReviewer(review)
		if err != nil {
			return err
		}
		for _, e := range own {
			isRepeated := slices.ContainsFunc(standing, func(r api.Review) bool { return r.By.ID == review.By.ID && kindOf(r) == e.Kind })
			isDrafted := slices.ContainsFunc(records, func(r notes.Record) bool { return slices.Contains(r.Supersedes, e.ID()) })
			if !isRepeated && !isDrafted && !w.isWithdrawn(e) && !w.stoodAtMerge(e, click, standing) {
				records = append(records, w.withdrawal(e, click))
			}
		}
	}
	return w.store(records)
}

func kindOf(r api.Review) notes.Kind {
	if r.Verdict == api.ChangesRequested {
		return notes.Reject
	}
	return notes.Approve
}

// signedByReviewer returns the verdicts on a review's commit that its reviewer had signed by the time of the review.
func (w *witnessing) signedByReviewer(review api.Review) (own []*notes.Entry, err error) {
	reviewer := w.rules.WithAccount(w.clickOf(review).Account)
	if reviewer == nil || !reviewer.HasKey || review.Commit == "" {
		return nil, nil
	}
	tree, err := w.Project.Repo.Resolve(string(review.Commit) + "^{tree}")
	if err != nil || tree == "" {
		return nil, err
	}
	entries, err := w.gate.Reviews().Read(tree)
	for _, e := range entries {
		isTheirs := e.IsOwnVerdict() && e.Branch == w.pull.Target && w.rules.Reviewer(e) == reviewer
		if isTheirs && e.Time.Before(review.Time.Add(clockSkew)) && verify.IsGood(e) {
			own = append(own, e)
		}
	}
	return own, err
}

func (w *witnessing) isWithdrawn(e *notes.Entry) bool {
	return slices.ContainsFunc(w.signed, func(other *notes.Entry) bool { return other.Tree == e.Tree && other.Withdraws(e) })
}

// stoodAtMerge reports whether a record's reviewer changed their verdict only after the merge.
func (w *witnessing) stoodAtMerge(e *notes.Entry, click *notes.Click, standing []api.Review) bool {
	return !e.Late && slices.ContainsFunc(standing, func(r api.Review) bool { return w.clickOf(r).Account == click.Account && w.isLate(r) })
}

// withdrawal drafts the record that takes e back, and notes the event.
func (w *witnessing) withdrawal(e *notes.Entry, click *notes.Click) notes.Record {
	r := notes.Record{Kind: notes.Withdraw, Tree: e.Tree, By: e.By, Branch: e.Branch, Tip: e.Tip, Click: click}
	if !e.IsWitnessed() {
		r.Supersedes = []string{e.ID()}
	}
	if w.pull.State != api.Merged && e.Branch == w.pull.Target && w.tip != "" {
		r.Tip = w.tip // what has landed by now did so before the dismissal
	}
	event := Event{Pull: w.pull.Number, Login: click.Login, Act: Withdrawal, Commit: click.Commit}
	if !slices.Contains(w.events, event) {
		w.events = append(w.events, event)
	}
	return r
}
