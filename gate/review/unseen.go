package review

import (
	"slices"

	"rein/gate/history"
	"rein/gate/policy"
	"rein/gate/verify"
	"rein/notes"
)

// A Patch is a difference for a person to read.
type Patch struct {
	Commit  ID       `json:"commit,omitempty"` // set where a range is shown commit by commit
	Subject string   `json:"subject,omitempty"`
	From    ID       `json:"from"`
	To      ID       `json:"to"`
	Paths   []string `json:"paths,omitempty"` // none means all
	// Narrowed is set where the patch leaves out what the person has reviewed.
	Narrowed bool `json:"narrowed"`
	// OnlyInHistory is what the commits hold and the difference does not show.
	OnlyInHistory []Transient `json:"only_in_history,omitempty"`
}

// approvedByUser asks for one person's hand approvals alone, wherever they were for.
func (w drafter) approvedByUser() verify.Question {
	return verify.Question{
		EachCommit: w.Rules.Needs(policy.AtMerge) == policy.EachCommit,
		Considers:  func(e *notes.Entry) bool { return e.Kind == notes.Approve && w.isUsers(e) },
	}
}

// readByUser asks for their rejections too, unless one says that they had not read it all.
func (w drafter) readByUser() verify.Question {
	q := w.approvedByUser()
	q.Considers = func(e *notes.Entry) bool {
		return (e.Kind == notes.Approve || e.Kind == notes.Reject) && !e.PartlyRead && w.isUsers(e)
	}
	return q
}

func (w drafter) isUsers(e *notes.Entry) bool {
	return w.key != "" && e.ByHand() && w.HasSay(e) && w.SamePerson(e.Whose(), w.key)
}

// Unseen returns the part of a change that the holder of key has not reviewed
// by hand, which may be none. With no key it returns all of it. Other people's
// approvals never hide anything.
func (d *Desk) Unseen(c Change, key notes.Key) ([]Patch, error) {
	v, s, err := d.verifier(policy.AtMerge, c)
	if err != nil {
		return nil, err
	}
	w := d.newDrafter(v, s, c, key)
	q := w.readByUser()
	if c.Resolution {
		if seen, err := v.Prove(s, q); seen != nil || err != nil {
			return nil, err
		}
		p, err := w.patch(s, q)
		return []Patch{p}, err
	}
	covered, err := v.Cover(s, q)
	if err != nil || len(covered.Gaps) == 0 {
		return nil, err
	}
	rest := s.After(covered.Gaps[0])
	partly := slices.ContainsFunc(rest.Commits(), func(c *verify.Commit) bool {
		return covered.Proofs[c.ID] != nil && len(covered.Proofs[c.ID].Edges) > 0
	})
	if partly || s.From == s.To || (q.EachCommit && len(s.Commits()) > 1) {
		return w.commitByCommit(rest, covered, q)
	}
	if len(covered.Edges) == 0 {
		rest = s
	}
	p, err := w.patch(rest, q)
	if err != nil {
		return nil, err
	}
	p.Narrowed = p.Narrowed || len(covered.Edges) > 0
	p.OnlyInHistory, err = w.unseenTransients(s, covered, q)
	return []Patch{p}, err
}

func (w drafter) commitByCommit(s verify.Span, covered verify.Coverage, q verify.Question) ([]Patch, error) {
	narrowed := false
	for _, proof := range covered.Proofs {
		narrowed = narrowed || len(proof.Edges) > 0
	}
	var patches []Patch
	for _, c := range s.Commits() {
		if covered.Proofs[c.ID] != nil {
			continue
		}
		own, err := w.Own(c)
		if err != nil {
			return nil, err
		}
		p, err := w.patch(own, q)
		if err != nil {
			return nil, err
		}
		p.Commit, p.Subject, p.Narrowed = c.ID, c.Subject, p.Narrowed || narrowed
		patches = append(patches, p)
	}
	return patches, nil
}

// patch returns the span's difference, less an earlier version that the question considers.
func (w drafter) patch(s verify.Span, q verify.Question) (Patch, error) {
	p := Patch{From: s.From, To: s.To}
	if s.From == s.To && s.Conflicts != nil {
		return w.passedOver(s)
	}
	old, err := w.earlierVersion(s, q)
	if err != nil || old == nil {
		return p, err
	}
	if old.Replay != "" {
		p.From, p.Narrowed = old.Replay, true
		return p, nil
	}
	files, err := w.history.Diff(s.From, s.To)
	// A file that was approved and then left out shows in no diff from here.
	leftOut := slices.ContainsFunc(old.Differs, func(path string) bool { _, ok := verify.Find(files, path); return !ok })
	if !leftOut && len(old.Differs) < len(files) {
		p.Paths, p.Narrowed = old.Differs, true
	}
	return p, err
}

// earlierVersion leaves out the verdicts on other work, which may well touch the same files.
func (w drafter) earlierVersion(s verify.Span, q verify.Question) (*history.NearMatch, error) {
	work, err := w.work()
	if err != nil {
		return nil, err
	}
	return w.history.Nearest(s, func(e *notes.Entry) bool { return q.Considers(e) && (e.Work == nil || work.Continues(e)) })
}

// passedOver shows the other side of each conflict, for a merge that kept one side.
func (w drafter) passedOver(s verify.Span) (Patch, error) {
	p := Patch{To: s.To, Paths: s.Conflicts}
	for _, parent := range slices.Backward(s.Onto) {
		var err error
		if _, p.From, err = w.history.Start(parent); err != nil {
			return p, err
		}
		files, err := w.history.Diff(p.From, p.To)
		if err != nil || slices.ContainsFunc(p.Paths, func(path string) bool { _, ok := verify.Find(files, path); return ok }) {
			return p, err
		}
	}
	return p, nil
}
