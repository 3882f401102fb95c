package queue

import (
	"slices"

	"rein/gate"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// covers reports whether the records that count lead from each watched file as the branch found it to that file
// as the branch leaves it. That holds through a squash, and through a rebase that left those files alone.
func (b *branch) covers(watches func(string) bool, counts func(*notes.Entry) bool) bool {
	var records []*notes.Entry
	for _, e := range b.records {
		if counts(e) && verify.IsGood(e) {
			records = append(records, e)
		}
	}
	for _, r := range b.replays {
		if !slices.ContainsFunc(r, func(e *notes.Entry) bool { return !slices.Contains(records, e) }) {
			return true
		}
	}
	return !slices.ContainsFunc(b.files, func(f git.Change) bool { return watches(f.Path) && !leadsTo(records, f) })
}

func everyFile(string) bool { return true }

// leadsTo takes the records in the order in which they were made, and again for as long as that gets further.
func leadsTo(records []*notes.Entry, f git.Change) bool {
	reached := []git.Version{f.Old}
	for known := 0; known < len(reached) && !slices.Contains(reached, f.New); {
		known = len(reached)
		for _, e := range records {
			if step, ok := verify.Find(e.Files, f.Path); ok && slices.Contains(reached, step.Old) && !slices.Contains(reached, step.New) {
				reached = append(reached, step.New)
			}
		}
	}
	return slices.Contains(reached, f.New)
}

// A replay is some records of one signer, each starting where the last ends, that are about an earlier
// version of a branch on another base.
type replay []*notes.Entry

// findReplays has git rebase each reviewed earlier version, all at once, and keeps those that give the branch as it is.
func (s *survey) findReplays(branches []*branch) error {
	var owners []*branch
	var replays []replay
	var merges []git.ThreeWay
	for _, b := range branches {
		for _, r := range b.possibleReplays() {
			from, to := r[0].Base, r[len(r)-1].Tree
			if ids, err := s.Repo.ResolveAll(from, to); err != nil {
				return err
			} else if !slices.Contains(ids, gate.ID("")) {
				owners, replays = append(owners, b), append(replays, r)
				merges = append(merges, git.ThreeWay{Base: from, Ours: b.base.Tree, Theirs: to, Attributes: b.target.ref.ID})
			}
		}
	}
	merged, _ := s.Repo.MergeTrees(merges...) // git may have collected a part of an earlier version, which then proves nothing
	for i, m := range merged {
		if b := owners[i]; m.Clean && m.Tree == b.tip().Tree {
			b.replays = append(b.replays, replays[i])
		}
	}
	return nil
}

// possibleReplays returns the longest chains of people's records that start on another base, and that the files alone cannot place.
func (b *branch) possibleReplays() (all []replay) {
	for _, last := range b.records {
		if !last.ByHand() {
			continue
		}
		r := replay{last}
		for _, e := range slices.Backward(b.records) {
			if e.Tree == r[0].Base && e.Whose() == last.Whose() && e.ByHand() && e.Kind == notes.Approve && !slices.Contains(r, e) {
				r = slices.Insert(r, 0, e)
			}
		}
		continues := func(e *notes.Entry) bool { return e.Base == last.Tree && e.Whose() == last.Whose() && e.ByHand() }
		isCovered := func() bool { return !slices.ContainsFunc(b.files, func(f git.Change) bool { return !leadsTo(r, f) }) }
		if r[0].Base != b.base.Tree && !slices.ContainsFunc(b.records, continues) && !isCovered() {
			all = append(all, r)
		}
	}
	return all
}

// isCurrent reports whether a record is about the branch as it is now, or as it was before a clean rebase.
func (b *branch) isCurrent(e *notes.Entry) bool {
	if e.Tree == b.tip().Tree || slices.ContainsFunc(b.replays, func(r replay) bool { return r[len(r)-1] == e }) {
		return true
	}
	return slices.Equal(e.Files, b.files)
}
