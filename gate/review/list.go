package review

import (
	"slices"

	"rein/gate/explain"
	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/notes"
)

// A Listing is one stored line, and who signed it as far as the rules know.
type Listing struct {
	*notes.Entry
	On         ID // the tree whose note holds it
	Listed     bool
	Signer     string
	Superseded bool
	// ListedSince is set where the rules of the change lack the key, and the default branch lists it now.
	ListedSince bool
}

// Records lists what is stored about a change: on its trees, and on the trees of
// the approvals and rejections that carry over to it.
func (d *Desk) Records(c Change) ([]Listing, error) {
	if len(c.commits) == 0 {
		return nil, nil
	}
	v, _, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	var trees []ID
	for _, commit := range c.commits {
		trees = append(trees, commit.Tree)
	}
	covered, err := v.Cover(v.Whole(), verify.Question{Considers: func(e *notes.Entry) bool { return e.Kind == notes.Approve }})
	if err != nil {
		return nil, err
	}
	for _, proof := range covered.Proofs {
		for _, edge := range proof.Edges {
			trees = append(trees, edge.Tree)
		}
	}
	objections, err := v.Objections(v.Whole())
	if err != nil {
		return nil, err
	}
	for _, e := range objections {
		if e.State == notes.Valid {
			trees = append(trees, e.Tree)
		}
	}
	return d.list(v, trees)
}

// AllRecords lists every review record in the repository.
func (d *Desk) AllRecords() ([]Listing, error) {
	head, err := d.repo.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	_, tree, err := d.history.Start(head)
	if err != nil {
		return nil, err
	}
	c, err := d.Pending(tree)
	if err != nil {
		return nil, err
	}
	v, _, err := d.verifier(policy.AtCommit, c)
	if err != nil {
		return nil, err
	}
	trees, err := d.history.Reviews().Trees()
	if err != nil {
		return nil, err
	}
	return d.list(v, trees)
}

func (d *Desk) list(v *verify.Verifier, trees []ID) ([]Listing, error) {
	slices.Sort(trees)
	trees = slices.Compact(trees)
	if err := d.history.Reviews().Load(trees...); err != nil {
		return nil, err
	}
	home, err := d.history.LocalHome()
	if err = history.UnlessBroken(err); err != nil {
		return nil, err
	}
	var all []Listing
	for _, tree := range trees {
		entries, err := d.history.Reviews().Read(tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if e.State == notes.Valid && !e.Kind.IsEdge() {
				continue
			}
			stands, err := v.Stands(e, tree)
			if err != nil {
				return nil, err
			}
			review := verify.Review{Entry: e}
			if e.State == notes.Valid {
				review.Reviewer = v.Rules.Reviewer(e)
			}
			objected := e.State == notes.Damaged || (e.State == notes.Valid && e.Kind == notes.Reject && v.HasSay(e))
			l := Listing{Entry: e, On: tree, Listed: review.Reviewer != nil, Signer: explain.ReviewerOf(review).Email}
			l.Superseded = objected && !stands
			l.ListedSince = e.State == notes.Valid && !l.Listed && home.Rules != nil && home.Rules.Reviewer(e) != nil
			all = append(all, l)
		}
	}
	slices.SortStableFunc(all, func(a, b Listing) int { return a.Time.Compare(b.Time) })
	return all, nil
}
