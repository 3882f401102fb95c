package queue

import (
	"slices"

	"rein/gate"
	"rein/gate/verify"
	"rein/notes"
)

// opinions are what has been said of a branch.
type opinions struct {
	work    *gate.Work
	records []*notes.Entry // oldest first, their signatures unchecked until they matter
	replays []replay

	verdict *Response // the user's last approval or rejection
	looked  *Response // that, or a later comment
	answers []Response
}

// readResponses fills in the branches' opinions.
func (s *survey) readResponses(branches []*branch) error {
	if err := s.readRecords(branches); err != nil {
		return err
	}
	if err := s.findReplays(branches); err != nil {
		return err
	}
	for _, b := range branches {
		s.addVerdicts(b)
		s.addComments(b)
		slices.SortStableFunc(b.answers, func(x, y Response) int { return y.Time.Compare(x.Time) })
	}
	return nil
}

// isMine reports whether the user signed a record, on this machine or another.
func (s *survey) isMine(b *branch, key notes.Key) bool {
	holder := b.target.rules.Holder(key)
	return s.User.Owns(key) || (holder != nil && holder == s.User.Member(b.target.rules.Team))
}

// addVerdicts takes each person's last approval or rejection, and a model's if it is of the last commit.
func (s *survey) addVerdicts(b *branch) {
	type signer struct {
		name    string
		isModel bool
	}
	seen := map[signer]bool{}
	rules := b.target.rules
	for _, e := range slices.Backward(b.records) {
		reviewer, isMine := rules.Reviewer(e), s.isMine(b, e.Whose())
		isVerdict := (e.Kind == notes.Approve && !rules.IsBot(reviewer)) || e.Kind == notes.Reject
		if !isVerdict || (reviewer == nil && !isMine) {
			continue
		}
		r := Response{Verb: Approved, By: e.By, Model: !e.ByHand(), Time: e.Time, Changed: !b.isCurrent(e)}
		if e.Kind == notes.Reject {
			r.Verb = Rejected
		}
		if reviewer != nil {
			r.By = reviewer.Name()
		}
		// In a team, an author's approval of their own work is no answer to anybody.
		isAuthors := isHandApproval(e) && rules.People() > 1 && !isOfOthersWork(rules, e)
		if isAuthors || (r.Model && r.Changed) || seen[signer{r.By, r.Model}] || !verify.IsGood(e) {
			continue
		}
		seen[signer{r.By, r.Model}] = true
		if r.Changed && r.Verb == Approved {
			isTheirs := func(other *notes.Entry) bool { return isHandApproval(other) && rules.Reviewer(other) == reviewer }
			r.Changed = !b.covers(everyFile, isTheirs)
		}
		if isMine && !r.Model {
			b.verdict, b.looked = &r, &r
		} else {
			b.answers = append(b.answers, r)
		}
	}
}

func isHandApproval(e *notes.Entry) bool { return e.Kind == notes.Approve && e.ByHand() }

// addComments takes the user's last comment, and for each other person their last word in a thread that is still open.
func (s *survey) addComments(b *branch) {
	me := s.User.Member(b.target.rules.Team)
	for _, t := range s.comments.On(b.work) {
		for i, m := range t.Messages {
			// A reply does not say which version its writer had, so its time must.
			isOlder := i == 0 || m.Time.Unix() <= b.tip().Committed
			r := Response{Verb: Commented, By: m.By, Time: m.Time, Changed: isOlder && t.StartedOn() != b.tip().Tree}
			isMine := m.Own || (m.Listed && me != nil && m.By == me.Name())
			switch {
			case isMine && m.ByPerson && (b.looked == nil || m.Time.After(b.looked.Time)):
				b.looked = &r
			case !isMine && m.Listed && !t.Resolved && i == len(t.Messages)-1:
				b.addComment(r)
			}
		}
	}
}

func (b *branch) addComment(r Response) {
	i := slices.IndexFunc(b.answers, func(a Response) bool { return a.Verb == Commented && a.By == r.By })
	switch {
	case i < 0:
		b.answers = append(b.answers, r)
	case r.Time.After(b.answers[i].Time):
		b.answers[i] = r
	}
}
