package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"rein/gate"
	"rein/gate/explain"
	"rein/notes"
	"rein/project/approval"
	"rein/project/pulls"
)

// work is an approval.Work in words.
type work struct {
	Weakened []weakened `json:"weakened,omitempty"`
	// More counts the weakened tests that the records do not name.
	More     int      `json:"more,omitempty"`
	Unproven []string `json:"unproven,omitempty"`
	// Compare is the command that compares the change's tests with its base's, if nothing has yet.
	Compare string `json:"compare,omitempty"`
	// LeftToCI stands in for Compare where the change may be a fork's.
	LeftToCI bool `json:"left_to_ci,omitempty"`
	// Failing are the commands of the criteria that an approval passes over.
	Failing []string `json:"failing,omitempty"`
}

type weakened struct {
	Text    string `json:"text"`
	Failure string `json:"failure,omitempty"`
	Reason  string `json:"reason,omitempty"`
}

func workOf(w approval.Work) work {
	out := work{LeftToCI: w.IsUncompared && w.IsFromFork}
	if w.IsUncompared && !w.IsFromFork {
		out.Compare = w.CompareCommand()
	}
	for _, tests := range w.Tests {
		for _, test := range tests.Weakened {
			words := explain.Weakening(tests.Comparison, test)
			out.Weakened = append(out.Weakened, weakened{words, tests.OldFailures[test.Test], test.Reason})
		}
		out.More += tests.MoreWeakened
		if line := explain.Unproven(tests.Comparison); line != "" {
			out.Unproven = append(out.Unproven, line)
		}
	}
	for _, criterion := range w.Failing {
		out.Failing = append(out.Failing, criterion.Failure.Command)
	}
	return out
}

type signRequest struct {
	place
	Kind   notes.Kind `json:"kind"`
	Reason string     `json:"reason"`
	// AllRead is set where every file is marked.
	AllRead bool `json:"all_read"`
	// Told is the digest of what the person was shown before they confirmed an approval.
	Told string `json:"told"`
}

// A signing is the approval.Person behind the page, and the answer that they get.
//
// An approval takes two requests. The first only gathers what they must be told. The second signs
// if that is still all there is to tell, and is otherwise a first request again.
type signing struct {
	Warnings []string `json:"warnings,omitempty"`
	Work     work     `json:"work"`
	Key      string   `json:"key,omitempty"`
	Told     string   `json:"told,omitempty"`

	Signed bool          `json:"signed"`
	Listed bool          `json:"listed"`
	Sent   bool          `json:"sent"`
	Unsent *gate.Problem `json:"unsent,omitempty"`
	// Posted is set once a pull request's forge has the review.
	Posted   bool          `json:"posted,omitempty"`
	Unposted *gate.Problem `json:"unposted,omitempty"`

	confirmed string
}

var errNotConfirmed = errors.New("the person has not confirmed this")

func (p *signing) Warn(line string) { p.Warnings = append(p.Warnings, line) }

func (p *signing) Tell(w approval.Work) { p.Work = workOf(w) }

func (p *signing) Confirm(c gate.Change, key notes.Key) error {
	p.Key = key.Fingerprint()
	p.Told = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %s %s %s %q %#v", c.Base, c.Tree, c.Tip, p.Key, p.Warnings, p.Work)))
	if p.Told != p.confirmed {
		return errNotConfirmed
	}
	return nil
}

func (s *Server) sign(r signRequest) (*signing, error) {
	v, err := s.recall(r.Version)
	if err != nil {
		return nil, err
	}
	if r.Kind != notes.Approve && r.Kind != notes.Reject {
		return nil, errors.New("a verdict approves or rejects")
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	person := &signing{confirmed: r.Told}
	request := approval.Request{Kind: r.Kind, Change: v.change, Reason: r.Reason, PartlyRead: !r.AllRead}
	result, err := pulls.Sign(context.Background(), s.project(), request, person)
	if errors.Is(err, errNotConfirmed) {
		return person, nil
	}
	if err != nil {
		return nil, err
	}
	person.Signed, person.Listed, person.Sent, person.Unsent = true, result.Listed, result.Sent, problemOf(result.Unsent)
	person.Posted, person.Unposted = result.Posted, problemOf(result.Unposted)
	s.dropReason(v)
	s.end(v, signedOutcome(result.Record))
	return person, nil
}
