package queue

import (
	"slices"
	"strings"
	"time"

	"rein/gate"
	"rein/gate/policy"
	"rein/gate/review"
	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// kindOf says why a branch is in the queue, or returns "" if it needs nothing from the user.
func (s *survey) kindOf(b *branch) Kind {
	rules := b.target.rules
	me := s.User.Member(rules.Team)
	isOthers := func(c git.Commit) bool { return len(c.Parents) < 2 && !s.isUsers(rules, me, c.Author) }
	isOwn := !slices.ContainsFunc(b.commits, isOthers)
	switch {
	case b.isBots():
		return ""
	case me != nil && rules.People() == 1 && s.waitsAlone(b, isOwn):
		return Waiting
	case me != nil && rules.People() > 1 && !isOwn && waitsInTeam(b, me):
		return Waiting
	case s.isUsers(rules, me, b.tip().Author) || s.isUsers(rules, me, b.commits[0].Author):
		if slices.ContainsFunc(b.answers, isNews) {
			return Answered
		}
	}
	return ""
}

// IdleDays is how long a branch waits with no commit, verdict or comment, while its target moves on.
const IdleDays = 90

// isIdle goes by the target's clock, so a project that has stood still keeps its queue. An open pull request still asks for a review.
func (b *branch) isIdle() bool {
	since := time.Unix(min(b.target.committed, time.Now().Unix()), 0).AddDate(0, 0, -IdleDays)
	isRecent := func(r Response) bool { return r.Time.After(since) }
	hasResponse := slices.ContainsFunc(b.answers, isRecent) || (b.looked != nil && isRecent(*b.looked))
	return b.pull == nil && b.tip().Committed < since.Unix() && !hasResponse
}

func (s *survey) isUsers(rules *gate.Rules, me *gate.Member, author string) bool {
	return strings.EqualFold(author, s.email) || (me != nil && rules.Uses(me, "", author))
}

// isNews reports whether an author has yet to act on an answer. Changing the branch acts on a verdict, and replying on a comment.
func isNews(r Response) bool { return !r.Model && (r.Verb == Commented || !r.Changed) }

func isStandingRejection(r Response) bool { return r.Verb == Rejected && !r.Model && !r.Changed }

// waitsAlone is for someone who works alone. All that they have not read waits, whatever a model said, unless they
// wrote it themselves and the policy asks for no review of it.
func (s *survey) waitsAlone(b *branch, isOwn bool) bool {
	if b.verdict != nil && isStandingRejection(*b.verdict) {
		return false
	}
	if b.covers(everyFile, func(e *notes.Entry) bool { return isHandApproval(e) && s.isMine(b, e.Whose()) && b.isForTarget(e) }) {
		return false
	}
	if !isOwn || len(b.agents) > 0 {
		return true
	}
	return len(b.ownerships()) > 0 || slices.ContainsFunc(b.target.rules.Requirements(gate.AtMerge), b.isWatchedBy)
}

// waitsInTeam reports whether the user's review is what a colleague's branch lacks.
func waitsInTeam(b *branch, me *gate.Member) bool {
	if b.verdict != nil && b.verdict.Verb == Rejected {
		return b.verdict.Changed // nobody else can lift their rejection
	}
	if slices.ContainsFunc(b.answers, isStandingRejection) {
		return false // it waits for its author
	}
	// An owner's approval serves as a colleague's too, so while it waits for one it needs nobody else.
	if isWanted, waits := b.waitsForOwners(me); waits {
		return isWanted
	}
	return slices.ContainsFunc(b.target.rules.Requirements(gate.AtMerge), func(r policy.Requirement) bool {
		return b.isWatchedBy(r) && r.Admits(me) && !b.isMetBy(r, me) && !b.meets(r)
	})
}

func (b *branch) ownerships() []*policy.Ownership {
	return b.target.rules.OwnershipsOf(verify.Paths(b.files))
}

// waitsForOwners reports whether an owner rule that can be met is not, and whether the member's approval would help.
func (b *branch) waitsForOwners(me *gate.Member) (isWanted, waits bool) {
	commits := make([]*git.Commit, len(b.commits))
	for i := range commits {
		commits[i] = &b.commits[i]
	}
	for _, o := range b.ownerships() {
		isUnmet := func(r policy.Requirement) bool { return !b.meets(r) }
		if o.IsUnmeetable() || !slices.ContainsFunc(o.Requirements(), isUnmet) {
			continue
		}
		approved := b.whoMeets(o.Approvals())
		t := o.Tally(approved, b.target.rules.OnlyAuthorOf(commits), func(m *gate.Member) bool { return b.meets(o.Consent(m)) })
		waits = true
		isWanted = isWanted || slices.Contains(t.Waiting, me) || (t.Colleagues > 0 && !slices.Contains(approved, me))
	}
	return isWanted, waits
}

// isBots reports whether a bot has signed all of the branch, which stays inside its paths and so needs nobody.
func (b *branch) isBots() bool {
	rules := b.target.rules
	return slices.ContainsFunc(rules.Bots(), func(bot *gate.Member) bool {
		isOutside := func(f git.Change) bool { return !rules.Grants(bot, f.Path) }
		signed := policy.Requirement{People: []*gate.Member{bot}, Count: 1, Grade: policy.BotSignature}
		return !slices.ContainsFunc(b.files, isOutside) && b.meets(signed) && !slices.ContainsFunc(b.records, isRejection)
	})
}

func isRejection(e *notes.Entry) bool { return e.Kind == notes.Reject }

func (b *branch) isWatchedBy(r policy.Requirement) bool {
	return slices.ContainsFunc(b.files, func(f git.Change) bool { return r.Watches(f.Path) })
}

// meets reports whether enough people have vouched for the branch. Where one will do, several may each have done a part.
func (b *branch) meets(r policy.Requirement) bool {
	if r.Count > 1 {
		return len(b.whoMeets(r)) >= r.Count
	}
	// Someone who wrote a part of what they approved needs another person beside them.
	isEnough := func(e *notes.Entry) bool {
		return b.counts(e, r) && (!r.Independent || !isPartlyOwn(b.target.rules, e))
	}
	return b.covers(r.Watches, isEnough) || (r.Independent && len(b.whoMeets(r)) > 1)
}

// isPartlyOwn reports whether a person's record is about some commit that they wrote.
func isPartlyOwn(rules *gate.Rules, e *notes.Entry) bool {
	m := rules.Reviewer(e)
	return e.ByHand() && slices.ContainsFunc(e.Makers, func(makers [2]string) bool { return rules.Uses(m, "", makers[0]) })
}

// whoMeets lists those who have done their part of a requirement.
func (b *branch) whoMeets(r policy.Requirement) (people []*gate.Member) {
	for _, e := range b.records {
		if m := b.target.rules.Reviewer(e); m != nil && !slices.Contains(people, m) && b.isMetBy(r, m) {
			people = append(people, m)
		}
	}
	return people
}

// isMetBy reports whether a member has done their part of a requirement.
func (b *branch) isMetBy(r policy.Requirement, m *gate.Member) bool {
	return b.covers(r.Watches, func(e *notes.Entry) bool { return b.target.rules.Reviewer(e) == m && b.counts(e, r) })
}

// counts reports whether a record is of the kind, and by someone, that a requirement takes.
func (b *branch) counts(e *notes.Entry, r policy.Requirement) bool {
	rules := b.target.rules
	m := rules.Reviewer(e)
	switch {
	case m == nil || !r.Grade.Takes(e.Kind) || !rules.Asks(r, m, e) || !b.isForTarget(e):
		return false
	case !e.ByHand():
		return !r.Grade.IsByHand()
	}
	return !r.Independent || isOfOthersWork(rules, e)
}

// isOfOthersWork reports whether a record is about some commit that its reviewer did not write.
func isOfOthersWork(rules *gate.Rules, e *notes.Entry) bool {
	m := rules.Reviewer(e)
	return m != nil && slices.ContainsFunc(e.Makers, func(makers [2]string) bool { return !rules.Uses(m, "", makers[0]) })
}

func (b *branch) isForTarget(e *notes.Entry) bool {
	return e.Branch == "" || e.Branch == review.BranchName(b.target.ref.Name) || !b.target.rules.Protects(e.Branch)
}
