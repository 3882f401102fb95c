package review

import (
	"errors"
	"slices"

	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/problem"
	"rein/gate/verify"
	"rein/notes"
)

// A pending change may become an amend, or be squashed with the branch under it. What
// is here keeps that branch provable afterwards.

// below returns a drafter for the branch under a pending change, or nil if there is none.
func (d *Desk) below(c Change, key notes.Key) (*drafter, error) {
	const maxCommits = 100
	if c.Tip != "" || c.target == "" || len(c.commits) > 1 {
		return nil, nil
	}
	branch, err := d.Branch()
	if _, cannotTell := errors.AsType[*problem.Problem](err); cannotTell || errors.Is(err, history.ErrNoPolicy) {
		return nil, nil
	}
	if err != nil || branch.Empty() || branch.Base == branch.Tree || len(branch.commits) > maxCommits {
		return nil, err
	}
	w, err := d.drafter(policy.AtMerge, branch, key)
	if err != nil {
		return nil, history.UnlessBroken(err)
	}
	return &w, nil
}

// markRemoved says in an approval that its diff showed the lines which it removes, where the
// branch was approved as a whole. After an amend, they exist only inside that range.
func (w drafter) markRemoved(r *notes.Record) error {
	inRange := false
	for _, c := range w.span.Commits()[:len(w.span.Commits())-1] {
		own, err := w.Own(c)
		if err != nil {
			return err
		}
		own.Effort = verify.NoSearch
		proof, err := w.Prove(own, verify.Question{Considers: func(e *notes.Entry) bool { return e.Kind == notes.Approve }})
		if err != nil {
			return err
		}
		inRange = inRange || proof == nil
	}
	if !inRange {
		return nil
	}
	branch, err := w.history.Diff(w.span.From, w.span.To)
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(slices.Clone(r.Files), func(f notes.File) bool { _, ok := verify.Find(branch, f.Path); return !ok })
	var removed []verify.Transient
	err = w.history.Texts(files, func(i int, before, after []byte, isText bool) {
		version := notes.File{Path: files[i].Path, New: files[i].Old}
		removed = append(removed, verify.Transient{File: version, Lines: verify.AddedLines(after, before), Opaque: !isText})
	})
	r.Shown = verify.Marks(removed)
	return err
}

// bridge restates the user's approvals of the branch as one edge, if they reach its
// tip only through a replay or a resolved merge. Those proofs need file contents that
// a later amend or squash never sends.
func (w drafter) bridge() ([]notes.Record, error) {
	if needed, err := w.needsBridge(); err != nil || !needed {
		return nil, err
	}
	r, err := w.draft(notes.Approve, w.span)
	return []notes.Record{r}, err
}

func (w drafter) needsBridge() (bool, error) {
	// The new record must not count where those that it restates do not.
	q := w.approvedByUser()
	q.EachCommit = false
	q.Accepts = func(edge verify.Edge) (bool, error) {
		flaw, err := w.WeighUse(edge)
		return flaw == verify.NoFlaw, err
	}
	squashed := w.span.Squashed()
	squashed.Effort = verify.NoSearch
	if plain, err := w.Prove(squashed, q); plain != nil || err != nil {
		return false, err
	}
	c, err := w.Cover(w.span, q)
	if err != nil || len(c.Gaps) > 0 {
		return false, err
	}
	if w.Rules.People() > 1 && slices.ContainsFunc(c.Edges, func(e verify.Edge) bool { return len(e.Makers) == 0 }) {
		if independent, err := w.isOutsider(w.span); independent || err != nil {
			return false, err
		}
	}
	objections, err := w.Objections(w.span)
	return len(objections) == 0, err
}
