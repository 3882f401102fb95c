package review

import (
	"slices"
	"sync"

	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// A drafter fills in the records about one change.
type drafter struct {
	*Desk
	*verify.Verifier
	change Change
	span   verify.Span
	key    notes.Key
	// blank holds what every record about the change says of its branch.
	blank notes.Record
	// work is asked for at each commit, and takes git to find.
	work func() (*Work, error)
}

func (d *Desk) newDrafter(v *verify.Verifier, s verify.Span, c Change, key notes.Key) drafter {
	work := sync.OnceValues(func() (*Work, error) { return d.WorkOf(c) })
	return drafter{Desk: d, Verifier: v, change: c, span: s, key: key, work: work}
}

func (d *Desk) drafter(stage policy.Stage, c Change, key notes.Key) (drafter, error) {
	v, s, err := d.verifier(stage, c)
	if err != nil {
		return drafter{}, err
	}
	w := d.newDrafter(v, s, c, key)
	w.blank, err = w.branchFields()
	return w, err
}

// branchFields says which branch a review is for, and what its reviewer knew of it.
func (w drafter) branchFields() (notes.Record, error) {
	to, err := w.Destination(w.change)
	if err == nil && !to.IsNamed && w.change.Tip != "" {
		// A review of what has landed is for the branch that it landed on.
		var holder history.Destination
		if holder, err = w.history.Holder(w.change.Tip); holder.Name != "" {
			to = holder
		}
	}
	r := notes.Record{Branch: to.Name, Tip: to.Tip}
	if r.Branch == "" {
		r.Branch = "main" // the policy protects no branch by name
	}
	if err := history.UnlessBroken(err); err != nil || to.Tip == "" || w.change.Tip == "" {
		return r, err
	}
	held, err := w.history.Holds(to.Tip, w.change.Tip)
	switch onto := w.Whole().Onto; {
	case err != nil:
	case w.history.IsShared(to.Branch) && held:
		r.Late = true
	case w.history.IsShared(to.Branch):
		r.Late, err = w.hasTaken(to.Tip)
	case held && len(onto) > 0:
		// The commits are on a branch that nobody else has, and land with its first push.
		r.Tip = onto[0]
	case held:
		r.Tip = ""
	}
	return r, err
}

// hasTaken reports whether the change starts on the branch, which has all of it
// already, rebased or squashed.
func (w drafter) hasTaken(tip ID) (bool, error) {
	onto := w.Whole().Onto
	if len(onto) != 1 || onto[0] == tip || w.span.From == w.span.To {
		return false, nil
	}
	if starts, err := w.history.Holds(tip, onto[0]); err != nil || !starts {
		return false, err
	}
	_, tree, err := w.history.Start(tip)
	if err != nil {
		return false, err
	}
	merged, err := w.history.Merge(git.ThreeWay{Base: w.span.From, Ours: tree, Theirs: w.span.To})
	return merged.Clean && merged.Tree == tree, err
}

// Approval drafts the records with which the holder of key approves the change.
// The first is the change itself. The caller fills in who and why, and signs.
func (d *Desk) Approval(c Change, key notes.Key) ([]notes.Record, error) {
	w, err := d.drafter(policy.AtMerge, c, key)
	if err != nil {
		return nil, err
	}
	w.blank.StartedFrom, err = w.startedFrom()
	if err != nil {
		return nil, err
	}
	records, err := w.approvals()
	if err != nil {
		return nil, err
	}
	below, err := d.below(c, key)
	if err != nil || below == nil {
		return records, err
	}
	if err := below.markRemoved(&records[0]); err != nil {
		return nil, err
	}
	bridge, err := below.bridge()
	return append(records, bridge...), err
}

func (w drafter) approvals() ([]notes.Record, error) {
	spans, err := w.spansToApprove()
	if err != nil {
		return nil, err
	}
	records := make([]notes.Record, len(spans))
	for i, s := range spans {
		if records[i], err = w.draft(notes.Approve, s); err != nil {
			return nil, err
		}
		records[i].Supersedes, err = w.lifted(s, records[i])
		if err != nil {
			return nil, err
		}
	}
	return records, nil
}

// spansToApprove is the change and, where the policy asks for that, each of its commits.
func (w drafter) spansToApprove() ([]verify.Span, error) {
	spans := []verify.Span{w.span}
	if commits := w.span.Commits(); w.Rules.Needs(policy.AtMerge) == policy.EachCommit && len(commits) > 1 {
		for _, c := range commits {
			own, err := w.Own(c)
			if err != nil {
				return nil, err
			}
			if !own.IsEmpty() {
				spans = append(spans, own)
			}
		}
	}
	return spans, nil
}

// lifted returns the IDs of the objections that an approval of the span overrules.
func (w drafter) lifted(s verify.Span, approval notes.Record) ([]string, error) {
	objections, err := w.objectionsTo(s, approval)
	var ids []string
	for _, e := range objections {
		if w.MayLift(w.key, e) {
			ids = append(ids, e.ID())
		}
	}
	return ids, err
}

// objectionsTo returns what stands against a span, or against an approval of it.
func (w drafter) objectionsTo(s verify.Span, approval notes.Record) ([]*notes.Entry, error) {
	objections, err := w.Objections(s)
	if err != nil {
		return nil, err
	}
	more, err := w.Against(&notes.Entry{Record: approval})
	for _, e := range more {
		if !slices.Contains(objections, e) {
			objections = append(objections, e)
		}
	}
	return objections, err
}

// Rejection drafts the record that rejects the change.
func (d *Desk) Rejection(c Change) (notes.Record, error) {
	w, err := d.drafter(policy.AtMerge, c, "")
	if err != nil {
		return notes.Record{}, err
	}
	work, err := w.work()
	if err != nil {
		return notes.Record{}, err
	}
	r, err := w.draft(notes.Reject, w.span)
	r.Work = work.Origin()
	return r, err
}

// CommitRecord drafts the record with which the holder of key says that they committed
// the pending change. It returns none unless a merge will ask for that signature: where
// the change is sensitive, they are an owner whom it cannot do without, or they are a bot.
func (d *Desk) CommitRecord(c Change, key func() notes.Key) ([]notes.Record, error) {
	w, err := d.drafter(policy.AtCommit, c, "")
	if err != nil || !w.Rules.TakesCommitRecords() {
		return nil, err
	}
	s, err := w.Own(w.Whole().Last())
	if err != nil {
		return nil, err
	}
	files, err := d.history.Diff(s.From, s.To)
	needsTwo := w.Rules.NeedsTwo(policy.AtMerge) && slices.ContainsFunc(verify.Paths(files), w.Rules.IsSensitive)
	ownerships := w.Rules.OwnershipsOf(verify.Paths(files))
	if err != nil || (!needsTwo && len(ownerships) == 0 && len(w.Rules.Review.Bots) == 0) {
		return nil, err
	}
	me := w.Rules.Member(key(), notes.Auto)
	isOwner := slices.ContainsFunc(ownerships, func(o *policy.Ownership) bool { return o.Needs(me) })
	if !needsTwo && !isOwner && !w.Rules.IsBot(me) {
		return nil, nil
	}
	entries, err := d.history.Note(s.To)
	if err != nil || me == nil || slices.ContainsFunc(entries, func(e *notes.Entry) bool {
		return e.Kind == notes.Commit && e.Base == s.From && e.Tip == w.blank.Tip && w.Rules.Reviewer(e) == me && verify.IsGood(e)
	}) {
		return nil, err
	}
	r, err := w.draft(notes.Commit, s)
	return []notes.Record{r}, err
}

func (w drafter) draft(kind notes.Kind, s verify.Span) (r notes.Record, err error) {
	r = w.blank
	r.Kind, r.Base, r.Tree = kind, s.From, s.To
	if r.Files, err = w.history.Diff(s.From, s.To); err != nil {
		return r, err
	}
	if r.Growth, err = w.repo.Growth(r.Files); err != nil {
		return r, err
	}
	if r.Makers, err = w.makers(s); err != nil || kind == notes.Reject || len(s.Commits()) == 1 {
		return r, err
	}
	for _, c := range s.Commits() {
		if len(c.Parents) < 2 {
			r.Commits++
		}
	}
	transients, err := w.Transients(s)
	if err != nil {
		return r, err
	}
	r.Shown = verify.Marks(transients)
	r.Via, err = w.stops(s)
	return r, err
}

// stops returns the trees inside a range on which a stack could be split. A tree
// that the target has reached already is none: a commit planted to match it
// would let the range undo the target's work unseen.
func (w drafter) stops(s verify.Span) ([]ID, error) {
	if w.change.Tip == "" {
		return nil, nil
	}
	seen := map[ID]bool{s.From: true, s.To: true}
	targets := slices.DeleteFunc([]ID{w.change.target, w.blank.Tip}, func(id ID) bool { return id == "" || slices.Contains(s.Onto, id) })
	if len(targets) > 0 {
		landed, err := w.repo.Commits(targets, []ID{w.change.Tip})
		if err != nil {
			return nil, err
		}
		for _, c := range landed {
			seen[c.Tree] = true
		}
	}
	var trees []ID
	for _, c := range s.Commits() {
		if !seen[c.Tree] {
			seen[c.Tree] = true
			trees = append(trees, c.Tree)
		}
	}
	return trees, nil
}
