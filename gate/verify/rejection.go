package verify

import (
	"maps"
	"slices"

	"rein/gate/policy"
	"rein/internal/git/object"
	"rein/notes"
)

// An objection is a rejection, or a damaged line that may have been one.

// Objections returns what stands against the span, however it is approved: a
// rejection of all of it or, at a merge, a person's rejection of a part that it lands intact.
func (v *Verifier) Objections(s Span) ([]*notes.Entry, error) {
	if s.IsEmpty() {
		return nil, nil
	}
	found, err := v.damagedLines(s)
	if err != nil {
		return nil, err
	}
	rejections, err := v.rejectionsNear(s)
	if err != nil {
		return nil, err
	}
	for _, e := range rejections {
		applies, err := v.applies(e, s)
		if err != nil {
			return nil, err
		}
		if applies {
			found = append(found, e)
		}
	}
	return found, nil
}

func (v *Verifier) rejectionsNear(s Span) ([]*notes.Entry, error) {
	here, err := v.history.Note(s.To)
	if err != nil {
		return nil, err
	}
	elsewhere, err := v.history.Rejections(func() ([]File, error) { return v.history.Diff(s.From, s.To) })
	return distinct(slices.Concat(here, elsewhere), func(e *notes.Entry) bool { return e.Kind == notes.Reject && v.HasSay(e) }), err
}

func (v *Verifier) applies(rejection *notes.Entry, s Span) (bool, error) {
	how, err := v.lands(rejection, s)
	if how == notAtAll || !IsGood(rejection) {
		return false, err
	}
	if how == asPart && (v.Stage != policy.AtMerge || !rejection.ByHand()) {
		return false, nil
	}
	if later, err := v.cameAfter(rejection, s.last()); later || err != nil {
		return false, err
	}
	lifted, err := v.isLifted(rejection, &s)
	return !lifted, err
}

// A presence is how much of a span a record's change is.
type presence int

const (
	notAtAll presence = iota
	asPart
	asWhole
)

// lands reports whether the span leaves every file of a record's change as that
// change does, or as its clean replay does.
func (v *Verifier) lands(e *notes.Entry, s Span) (presence, error) {
	if e.Base == s.From && e.Tree == s.To {
		return asWhole, nil
	}
	landed, err := v.history.Diff(s.From, s.To)
	if err != nil {
		return notAtAll, err
	}
	completed, err := v.completes(e, s, landed)
	switch {
	case err != nil:
		return notAtAll, err
	case completed && slices.Equal(Paths(landed), Paths(e.Files)):
		return asWhole, nil
	case completed:
		return asPart, nil
	}
	for o, err := range v.history.Originals(Search{Span: s, Files: landed, Attributes: v.Attributes, Record: e}) {
		if err != nil {
			return notAtAll, err
		}
		if how, err := v.landsReplayed(e, o, s, landed); how != notAtAll || err != nil {
			return how, err
		}
	}
	return notAtAll, nil
}

// completes reports whether the span makes some of a record's change, and ends with
// all of its files as the record does.
func (v *Verifier) completes(e *notes.Entry, s Span, landed []File) (bool, error) {
	part := onPaths(landed, e.Files)
	for i, f := range part {
		if recorded, _ := Find(e.Files, f.Path); isDeleted(f) {
			part[i].New = recorded.New // it may have moved
		}
	}
	if part = slices.DeleteFunc(part, func(f File) bool { return f.Old == f.New }); len(part) == 0 {
		return false, nil
	}
	for _, f := range e.Files {
		if version, err := v.history.Version(s.To, f.Path); err != nil || (version != f.New && !landsAs(f, landed)) {
			return false, err
		}
	}
	if slices.ContainsFunc(part, func(f File) bool { return slices.Contains(e.Files, f) }) {
		return true, nil
	}
	made, _, err := v.effectOf(part, s)
	if err != nil {
		return false, err
	}
	recorded, atHand, err := v.effectOf(e.Files, s)
	maps.DeleteFunc(made, func(i item, way direction) bool { return recorded[i] != way })
	return len(made) > 0 || !atHand, err
}

// landsReplayed tries the change on its own and, since it may build on earlier commits to
// the same files, with all that it held beyond the branch's tip.
func (v *Verifier) landsReplayed(e *notes.Entry, o Original, s Span, landed []File) (presence, error) {
	if written, err := v.history.Diff(o.Base, o.Tree); err != nil || !slices.Equal(written, e.Files) {
		return notAtAll, err
	}
	bases := []ID{o.Base}
	if tip, err := v.treeOf(e.Tip); err != nil {
		return notAtAll, err
	} else if e.Tip != "" && tip != "" && tip != o.Base {
		bases = append(bases, tip)
	}
	for _, base := range bases {
		written, err := v.history.Diff(base, o.Tree)
		if err != nil {
			return notAtAll, err
		}
		merged, err := v.history.Merge(object.ThreeWay{Base: base, Ours: s.From, Theirs: o.Tree, Attributes: v.Attributes})
		if err != nil {
			return notAtAll, err
		}
		replay, err := v.history.Diff(s.From, merged.Tree)
		if err != nil {
			return notAtAll, err
		}
		others := pathsNotIn(written, e.Files)
		replay = slices.DeleteFunc(slices.Clone(replay), func(f File) bool { return slices.Contains(others, f.Path) })
		differs := slices.ContainsFunc(replay, func(f File) bool { return !landsAs(f, landed) })
		conflicts := slices.ContainsFunc(merged.Conflicts, func(path string) bool { return !slices.Contains(others, path) })
		if len(replay) == 0 || differs || conflicts {
			continue
		}
		if base == o.Base && merged.Tree == s.To {
			return asWhole, nil
		}
		return asPart, nil
	}
	return notAtAll, nil
}

// Against returns what stands against the very change that an approval is of, on any
// base. Such an approval is no link in a chain, so that work which builds on a
// rejected change needs an approval as a whole.
func (v *Verifier) Against(approval *notes.Entry) ([]*notes.Entry, error) {
	here, err := v.history.Note(approval.Tree)
	if err != nil {
		return nil, err
	}
	elsewhere, err := v.history.Rejections(func() ([]File, error) { return approval.Files[:min(1, len(approval.Files))], nil })
	if err != nil {
		return nil, err
	}
	var found []*notes.Entry
	for _, e := range distinct(slices.Concat(here, elsewhere), v.mayHaveBeenRejection) {
		if e.Kind == notes.Reject && IsGood(e) && !isSameChange(e, approval) {
			continue
		}
		stands, err := v.Stands(e, approval.Tree)
		later := false
		if stands && err == nil && v.judged != nil {
			later, err = v.cameAfter(e, v.judged)
		}
		if err != nil {
			return nil, err
		}
		if stands && !later {
			found = append(found, e)
		}
	}
	return found, nil
}

// cameAfter reports whether a rejection came after a commit had landed, and so has no say
// in whether that was right. One of the landed commit itself still outweighs a late approval.
func (v *Verifier) cameAfter(rejection *notes.Entry, n *node) (bool, error) {
	if rejection.State != notes.Valid || (rejection.Late && (v.Kind != Past || v.lateCounts)) {
		return false, nil
	}
	late, err := v.isLate(rejection, n)
	v.met[TooLate] = v.met[TooLate] || (late && rejection.Late)
	return late, err
}

// Stands reports whether a line on a tree's note is an objection that is still in
// force for the change that it is about.
func (v *Verifier) Stands(e *notes.Entry, tree ID) (bool, error) {
	if v.isDamaged(e) {
		entries, err := v.history.Note(tree)
		return !slices.ContainsFunc(entries, func(approval *notes.Entry) bool { return v.lifts(approval, e) }), err
	}
	if e.Kind != notes.Reject || !v.HasSay(e) || !IsGood(e) {
		return false, nil
	}
	lifted, err := v.isLifted(e, nil)
	return !lifted, err
}

// isLifted reports whether an approval names the rejection, and is of the same change
// or of one that the span lands. The span may be nil. A dismissal on the forge lifts it too.
func (v *Verifier) isLifted(rejection *notes.Entry, s *Span) (bool, error) {
	if withdrawn, err := v.isWithdrawn(rejection); withdrawn || err != nil {
		return withdrawn, err
	}
	approvals, err := v.approvalsNear(rejection, s)
	if err != nil {
		return false, err
	}
	for _, e := range approvals {
		if !v.lifts(e, rejection) {
			continue
		}
		if withdrawn, err := v.isWithdrawn(e); err != nil {
			return false, err
		} else if withdrawn {
			continue
		}
		if s != nil && !v.lateCounts {
			if late, err := v.isLate(e, s.last()); err != nil {
				return false, err
			} else if late {
				v.met[TooLate] = true
				continue
			}
		}
		if isSameChange(e, rejection) {
			return true, nil
		}
		if s == nil {
			continue
		}
		if how, err := v.lands(e, *s); how != notAtAll || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}

func (v *Verifier) approvalsNear(rejection *notes.Entry, s *Span) ([]*notes.Entry, error) {
	approvals, err := v.history.Note(rejection.Tree)
	if err != nil || len(rejection.Files) == 0 {
		return approvals, err
	}
	paths := []string{rejection.Files[0].Path}
	if s != nil {
		// The file may land under another name.
		landed, err := v.history.Diff(s.From, s.To)
		if err != nil {
			return nil, err
		}
		paths = append(paths, Paths(landed[:min(1, len(landed))])...)
	}
	for _, path := range slices.Compact(paths) {
		more, err := v.history.Records(path)
		if err != nil {
			return nil, err
		}
		approvals = slices.Concat(approvals, more)
	}
	return approvals, nil
}

func (v *Verifier) lifts(e, objection *notes.Entry) bool {
	names := e.Kind == notes.Approve && e.ByHand() && len(e.Supersedes) > 0 && slices.Contains(e.Supersedes, objection.ID())
	return names && v.HasSay(e) && v.MayLift(e.Whose(), objection) && IsGood(e)
}

// MayLift reports whether the person with the key can overrule an objection. Anyone
// can overrule a model or a damaged line, and only its signer a person.
func (v *Verifier) MayLift(key notes.Key, objection *notes.Entry) bool {
	return objection.State == notes.Damaged || !objection.ByHand() || v.SamePerson(key, objection.Whose())
}

// damagedLines returns those on the span's trees that no approval there has overruled.
func (v *Verifier) damagedLines(s Span) ([]*notes.Entry, error) {
	var damaged, approvals []*notes.Entry
	for _, c := range s.Commits() {
		entries, err := v.history.Note(c.Tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if v.isDamaged(e) {
				damaged = append(damaged, e)
			} else if len(e.Supersedes) > 0 {
				approvals = append(approvals, e)
			}
		}
	}
	return distinct(damaged, func(line *notes.Entry) bool {
		return !slices.ContainsFunc(approvals, func(e *notes.Entry) bool { return v.lifts(e, line) })
	}), nil
}

func (v *Verifier) isDamaged(e *notes.Entry) bool {
	return v.mayHaveBeenRejection(e) && !IsGood(e) && e.State == notes.Damaged
}

// mayHaveBeenRejection is false for what a team's authors sign about their own
// work. That spares a merge half of its signature checks.
func (v *Verifier) mayHaveBeenRejection(e *notes.Entry) bool {
	isAuthors := e.Kind == notes.Commit || (e.Kind == notes.Approve && len(e.Makers) == 0)
	return !isAuthors || e.Key == "" || !v.Rules.NeedsTwo(v.Stage)
}

func isSameChange(a, b *notes.Entry) bool {
	return (a.Base == b.Base && a.Tree == b.Tree) || (len(a.Files) > 0 && slices.Equal(a.Files, b.Files))
}

// distinct returns each entry that passes the test, once.
func distinct(entries []*notes.Entry, keep func(*notes.Entry) bool) []*notes.Entry {
	var kept []*notes.Entry
	for _, e := range entries {
		if keep(e) && !slices.Contains(kept, e) {
			kept = append(kept, e)
		}
	}
	return kept
}
