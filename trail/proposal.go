package trail

import (
	"fmt"
	"slices"
	"time"

	"rein/notes"
	"rein/trail/dod"
)

// A Status is how a proposal stands.
type Status string

// The statuses.
const (
	Proposed Status = "proposed"
	Accepted Status = "accepted"
	Declined Status = "declined"
)

// A Proposal is a rule or a specialist agent that might end a repeated setback.
type Proposal struct {
	ID     string    `json:"id"`
	Status Status    `json:"status"`
	Time   time.Time `json:"time"`  // of the status
	Title  string    `json:"title"` // what keeps happening
	Text   string    `json:"text"`  // the rule, or the specialist's job
	File   string    `json:"file"`  // where accepting puts it
}

func isProposal(entry *notes.Text) bool { return entry.Topic == notes.Incident && entry.Name != "" }

func remedyNamed(id string) (remedy, bool) {
	for _, r := range remedies() {
		if r.id() == id {
			return r, true
		}
	}
	return remedy{}, false
}

func (s *summary) proposal(id string) *Proposal {
	if i := slices.IndexFunc(s.Proposals, func(p Proposal) bool { return p.ID == id }); i >= 0 {
		return &s.Proposals[i]
	}
	return nil
}

// takeProposal lets the latest answer stand. Proposing again reopens nothing.
func (s *summary) takeProposal(e *notes.Entry) {
	r, known := remedyNamed(e.Text.Name)
	if !known {
		return
	}
	p := Proposal{r.id(), Status(e.Text.Status), e.Time, e.Text.Title, r.text, r.file()}
	switch old := s.proposal(p.ID); {
	case old == nil:
		s.Proposals = append(s.Proposals, p)
	case p.Status != Proposed && (old.Status == Proposed || !p.Time.Before(old.Time)):
		*old = p
	}
}

// propose records the proposals that new setbacks call for, and reports whether
// there were any. After a failure, the next setback brings another try.
func (t *Trail) propose(s *summary, now time.Time) (added bool) {
	stamp := setbackStamp(t.Repo.StateDir())
	if stamp == s.Setbacks || !t.Repo.IsWritable() {
		return false
	}
	s.Setbacks = stamp
	counts := countSetbacks(t.Repo.StateDir())
	for _, r := range remedies() {
		if rule := s.proposal(r.ruleID()); counts[r.cause] < r.after || s.proposal(r.id()) != nil || rule != nil && rule.Status == Declined {
			continue
		}
		entry := notes.Text{Topic: notes.Incident, Name: r.id(), Status: string(Proposed), Title: r.title(counts[r.cause]), Body: r.text}
		added = t.Add(entry, now) == nil || added
	}
	return added
}

// Answer accepts or declines a proposal. The caller makes sure that a person asks.
func (t *Trail) Answer(id string, status Status, now time.Time) (answered Proposal, err error) {
	err = t.update(now, false, func(u update) error {
		p := u.proposal(id)
		if p == nil {
			return dod.Error(fmt.Sprintf("there is no proposal %q; see: rein trail incidents", id))
		}
		if p.Status == Accepted && status == Declined {
			return dod.Error(fmt.Sprintf("%s was accepted; to undo that, edit %s", id, p.File))
		}
		if answered = *p; p.Status == status {
			return nil
		}
		r, _ := remedyNamed(id)
		if status == Accepted {
			if err := r.apply(t.Files.Top); err != nil {
				return err
			}
		}
		answered.Status, answered.Time = status, now
		return t.Add(notes.Text{Topic: notes.Incident, Name: id, Status: string(status), Title: p.Title, Body: r.text}, now)
	})
	return answered, err
}
