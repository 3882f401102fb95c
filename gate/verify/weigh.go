package verify

import (
	"slices"
	"strings"

	"rein/gate/policy"
	"rein/notes"
)

// A Flaw is why a record does not count towards a requirement.
type Flaw int

// The flaws, in the order in which they are looked for.
const (
	NoFlaw         Flaw = iota
	NotApproval         // it is another kind of record
	Unlisted            // its key is not listed
	NotAsked            // its reviewer is not one of the requirement's people
	NotByHand           // it is a model's
	NotIndependent      // its reviewer made the change
	Withdrawn           // it was dismissed on the forge
	OtherBranch         // it is for another branch
	UsedUp              // the branch has taken the change before
	TooLate             // it came after the landing
	Overruled           // a rejection of the same change stands
)

// A weighing tests records against one requirement.
type weighing struct {
	*Verifier
	requirement policy.Requirement
	leftOut     []*policy.Member
}

// Weigh returns why a record with a good signature does not count towards the requirement.
func (v *Verifier) Weigh(edge Edge, r policy.Requirement) (Flaw, error) {
	return weighing{v, r, nil}.flaw(edge)
}

// WeighUse is Weigh, whoever signed the record.
func (v *Verifier) WeighUse(edge Edge) (Flaw, error) { return weighing{Verifier: v}.flawOfUse(edge) }

func (w weighing) counts(edge Edge) (bool, error) {
	if !w.mayCount(edge.Entry) || !IsGood(edge.Entry) {
		return false, nil
	}
	flaw, err := w.flaw(edge)
	w.met[flaw] = true
	return flaw == NoFlaw && err == nil, err
}

// mayCount spares the work on a record that plainly does not.
func (w weighing) mayCount(e *notes.Entry) bool {
	isAuthors := w.needsOutsider(e) && isOwnWork(e)
	return !isAuthors && w.flawOfSigner(e) == NoFlaw
}

func (w weighing) flaw(edge Edge) (Flaw, error) {
	if flaw := w.flawOfSigner(edge.Entry); flaw != NoFlaw {
		return flaw, nil
	}
	if w.needsOutsider(edge.Entry) {
		if independent, err := w.isIndependent(edge); err != nil || !independent {
			return NotIndependent, err
		}
	}
	return w.flawOfUse(edge)
}

func (w weighing) flawOfSigner(e *notes.Entry) Flaw {
	r, m := w.requirement, w.Rules.Reviewer(e)
	switch {
	case !r.Grade.Takes(e.Kind), e.Kind == notes.Override && e.Reason == "":
		return NotApproval
	case !w.HasSay(e):
		return Unlisted
	case r.People == nil && m == nil:
		return NoFlaw // the user's own key, at a commit
	case r.People == nil && w.Stage == policy.AtCommit && w.Rules.IsBot(m):
		return NoFlaw // a bot may propose any change, for people to review
	case m == nil, !w.Rules.Asks(r, m, e), slices.Contains(w.leftOut, m):
		return NotAsked
	case r.Grade.IsByHand() && !e.ByHand():
		return NotByHand
	default:
		return NoFlaw
	}
}

// HasSay reports whether a record's signer is listed, or is the user where that counts.
func (v *Verifier) HasSay(e *notes.Entry) bool {
	if v.Kind == Shared && e.Kind == notes.Reject && e.ByHand() {
		return !e.IsWitnessed() && v.isOwn(e.Key) // a colleague must be able to fetch what they are asked to reconsider
	}
	if v.Rules.Reviewer(e) == nil {
		return !e.IsWitnessed() && v.isOwn(e.Key)
	}
	// Someone may approve the very change that takes them off the list.
	_, changesList := Find(e.Files, policy.SignersFile)
	return v.stillListed == nil || v.stillListed.Reviewer(e) != nil || changesList
}

func (v *Verifier) isOwn(key notes.Key) bool {
	return v.IsOwn != nil && v.IsOwn(key)
}

// SamePerson reports whether two keys are one person's.
func (v *Verifier) SamePerson(a, b notes.Key) bool {
	if a == b || (v.isOwn(a) && v.isOwn(b)) {
		return true
	}
	return v.Rules.Holder(a) != nil && v.Rules.Holder(a) == v.Rules.Holder(b)
}

// flawOfUse tests that the record is for this one landing on this branch.
func (w weighing) flawOfUse(edge Edge) (Flaw, error) {
	if withdrawn, err := w.isWithdrawn(edge.Entry); withdrawn || err != nil {
		return Withdrawn, err
	}
	isElsewhere := edge.Branch != w.Branch && w.Rules.Protects(edge.Branch) && edge.Time.UnixMicro() < w.elsewhereUntil
	if w.Stage == policy.AtMerge && !isElsewhere {
		if isFor, err := w.isForBranch(edge); err != nil || !isFor {
			return OtherBranch, err
		}
	}
	if usedUp, err := w.isUsedUp(edge); err != nil || usedUp {
		return UsedUp, err
	}
	if isElsewhere && w.Kind == Proposed {
		if reverted, err := w.isRevertedThere(edge); err != nil || reverted {
			return UsedUp, err
		}
	}
	if late, err := w.isTooLate(edge); err != nil || (late && !isElsewhere) {
		return TooLate, err
	}
	if objections, err := w.Against(edge.Entry); err != nil || len(objections) > 0 {
		return Overruled, err
	}
	return NoFlaw, nil
}

func (w weighing) needsOutsider(e *notes.Entry) bool { return w.requirement.Independent && e.ByHand() }

// isOwnWork reports whether the record approves uncommitted work, which is always
// its signer's own. In format 1 it was not: see isIndependentInFormat1.
func isOwnWork(e *notes.Entry) bool { return len(e.Makers) == 0 && e.Branch != "" }

// isIndependent reports whether each reviewed commit has an approval by someone who
// had no hand in it. Two people who approve a branch that both worked on each vouch
// for the other's part. Only the names that the reviewer signed for matter: a
// rebase or a squash changes those in the commits.
func (w weighing) isIndependent(edge Edge) (bool, error) {
	if len(edge.Makers) == 0 {
		if isOwnWork(edge.Entry) {
			return false, nil
		}
		return w.isIndependentInFormat1(edge)
	}
	// An author's record adds nothing to a colleague's, and must not stand in for it.
	if !slices.ContainsFunc(edge.Makers, func(makers [2]string) bool { return w.mayVouch(edge.Entry, makers) }) {
		return false, nil
	}
	for _, makers := range edge.Makers {
		if !w.isNamed(edge.Entry, makers[:]...) {
			continue
		}
		if vouched, err := w.anotherVouches(edge, makers); err != nil || !vouched {
			return false, err
		}
	}
	return true, nil
}

// mayVouch reports whether a record's reviewer had no hand in a commit, or shared it with
// another listed person, whose part they can vouch for.
func (w weighing) mayVouch(e *notes.Entry, makers [2]string) bool {
	isColleague := func(email string) bool {
		m := w.Rules.Place("", email)
		return m != nil && m.IsPerson && !w.isNamed(e, email)
	}
	return !w.isNamed(e, makers[:]...) || slices.ContainsFunc(makers[:], isColleague)
}

func (w weighing) anotherVouches(edge Edge, makers [2]string) (bool, error) {
	entries, err := w.onEdge(edge.Entry)
	if err != nil {
		return false, err
	}
	for _, e := range entries {
		isAnother := e.ByHand() && w.mayCount(e) && w.Rules.Reviewer(e) != w.Rules.Reviewer(edge.Entry)
		sawTheSame := slices.Equal(e.Makers, edge.Makers) && slices.Equal(e.Via, edge.Via) && slices.Equal(e.Shown, edge.Shown)
		if !isAnother || !sawTheSame || !w.mayVouch(e, makers) || !IsGood(e) {
			continue
		}
		if flaw, err := w.flawOfUse(Edge{e, edge.Span, edge.Applied}); err != nil || flaw == NoFlaw {
			return err == nil, err
		}
	}
	return false, nil
}

// isIndependentInFormat1 weighs a format 1 approval of uncommitted work, which counted
// where someone else then committed it. That stands for what has landed. What has
// not must show that other person's signature, as names alone let an author's
// approval pass once a colleague had squashed the work.
func (w weighing) isIndependentInFormat1(edge Edge) (bool, error) {
	if slices.ContainsFunc(edge.Span.Commits(), func(c *Commit) bool {
		return len(c.Parents) < 2 && w.isNamed(edge.Entry, c.Author, c.Committer)
	}) {
		return false, nil
	}
	entries, err := w.onEdge(edge.Entry)
	independent := w.Kind == Past
	for _, e := range entries {
		committer := w.Rules.Reviewer(e)
		if e.Kind != notes.Commit || committer == nil || !IsGood(e) {
			continue
		}
		if committer == w.Rules.Reviewer(edge.Entry) {
			return false, err
		}
		independent = true
	}
	return independent, err
}

// isNamed reports whether any of the addresses is that of a record's reviewer.
func (v *Verifier) isNamed(e *notes.Entry, emails ...string) bool {
	m := v.Rules.Reviewer(e)
	return slices.ContainsFunc(emails, func(email string) bool {
		return strings.EqualFold(email, e.By) || (m != nil && v.Rules.Uses(m, "", email))
	})
}

// isForBranch reports whether the record is for the branch, under any of its names.
func (v *Verifier) isForBranch(edge Edge) (bool, error) {
	if edge.Branch == "" || edge.Branch == v.Branch {
		return true, nil
	}
	name, tip, err := v.history.Branch(edge.Branch)
	switch {
	case err != nil || name == v.Branch:
		return err == nil, err
	case v.Kind == Past && tip == "":
		return true, nil // that branch has since been renamed, or retired
	case v.Kind == Past:
		return v.holdsCommit(tip, edge.Span.Last().ID) // this one was cut from it
	case tip != "" || edge.Tip == "":
		return false, nil
	}
	// A branch that is not here was renamed to this one if the policy no longer
	// protects it, and this one has the tip that the reviewer knew. The default
	// policy protects both of git's usual names.
	isUsual := func(name string) bool { return name == "main" || name == "master" }
	bothUsual := isUsual(edge.Branch) && isUsual(v.Branch)
	if v.Rules.Protects(edge.Branch) && !bothUsual {
		return false, nil
	}
	return v.holdsCommit(v.Target, edge.Tip)
}

// holdsCommit reports whether a commit is tip, or one of its ancestors.
func (v *Verifier) holdsCommit(tip, commit ID) (bool, error) {
	if v.byID[tip] != nil && v.byID[commit] != nil {
		return v.holds(tip, v.byID[commit]), nil
	}
	if tree, err := v.treeOf(commit); err != nil || tree == "" || tip == "" {
		return false, err
	}
	if v.byID[commit] != nil {
		// One listing then answers for every commit under judgement.
		lacking, err := v.history.Commits(v.tip().ID, tip, 0)
		return err == nil && !slices.ContainsFunc(lacking, func(c Commit) bool { return c.ID == commit }), err
	}
	lacking, err := v.history.Commits(commit, tip, 0)
	return err == nil && len(lacking) == 0, err
}
