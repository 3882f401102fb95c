package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"rein/gate"
	"rein/notes"
	"rein/project/approval"
	"rein/project/comments"
)

// A Verdict is how a review ended.
type Verdict string

// The verdicts.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes-requested"
	NoVerdict        Verdict = "none"
)

// An Outcome is what the person made of the change.
type Outcome struct {
	// OK is set if they approved the change as it is now.
	OK      bool    `json:"ok"`
	Verdict Verdict `json:"verdict"`
	// Signed is false where the verdict is only the page's word. An approval is always signed.
	Signed bool   `json:"signed"`
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Tree is the version that they judged, and MovedOn is set if the change is another by now.
	Tree    gate.ID `json:"tree,omitempty"`
	MovedOn bool    `json:"moved_on"`
	// Comments are the open ones.
	Comments []comments.Thread `json:"comments"`
}

// complete compares a verdict with the change as it is now.
func (s *Server) complete(o Outcome) (Outcome, error) {
	c, err := s.latest("", func(string) {}) // the command gave any warning as it started
	if err != nil {
		return o, err
	}
	// An approved change is empty once it has landed.
	o.MovedOn = o.Tree != "" && o.Tree != c.Tree && !c.Empty()
	o.OK = o.Verdict == Approved && !o.MovedOn
	threads, err := comments.On(s.project(), c)
	o.Comments = append([]comments.Thread{}, comments.Open(threads)...)
	return o, err
}

func signedOutcome(r notes.Record) Outcome {
	o := Outcome{Verdict: ChangesRequested, Signed: true, By: r.By, Reason: r.Reason}
	if r.Kind == notes.Approve {
		o.Verdict = Approved
	}
	return o
}

// end stops a server that waits for this change. A verdict on another, from the queue, is not the one that was asked for.
func (s *Server) end(v version, o Outcome) {
	if !s.options.Wait || v.name != "" {
		return
	}
	o.Tree = v.change.Tree
	select {
	case s.finished <- o:
	default: // an earlier one stands
	}
}

type finishRequest struct {
	place
	RequestsChanges bool   `json:"requests_changes"`
	Reason          string `json:"reason"`
}

// finish ends the wait with nothing signed.
func (s *Server) finish(r finishRequest) (nothing, error) {
	v, err := s.recall(r.Version)
	if err != nil {
		return nothing{}, err
	}
	if !s.options.Wait || v.name != "" {
		return nothing{}, errors.New("no command waits for this review")
	}
	o := Outcome{Verdict: NoVerdict, Reason: r.Reason}
	if r.RequestsChanges {
		o.Verdict = ChangesRequested
	}
	s.dropReason(v)
	s.end(v, o)
	return nothing{}, nil
}

// watchTerminal ends the wait when the person signs elsewhere. What cannot be read now is read at the next tick.
func (s *Server) watchTerminal(ctx context.Context) {
	ticks := time.NewTicker(300 * time.Millisecond)
	defer ticks.Stop()
	for last := s.began.records; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
		if records, err := s.records(); err == nil && records != last && s.endIfSigned() == nil {
			last = records
		}
	}
}

// A beginning is what was signed already when the server started.
type beginning struct {
	time     time.Time
	records  string
	verdicts []*notes.Entry
}

func (s *Server) begin(c gate.Change) (b beginning, err error) {
	b.time = time.Now().Truncate(time.Second)
	b.records, err = s.records()
	if err == nil {
		b.verdicts, err = approval.OwnVerdicts(s.project(), c)
	}
	return b, err
}

// endIfSigned looks at the change as it is now, and then as the page has shown it.
func (s *Server) endIfSigned() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	p := s.project()
	var versions []version
	if c, err := s.current(p, ""); err == nil && !c.Empty() {
		versions = append(versions, version{"", c})
	}
	s.mu.Lock()
	for _, v := range s.versions {
		if v.name == "" && !v.change.Empty() {
			versions = append(versions, v)
		}
	}
	s.mu.Unlock()
	for _, v := range versions {
		verdicts, err := approval.OwnVerdicts(p, v.change)
		if err != nil {
			return err
		}
		for _, e := range slices.Backward(verdicts) {
			isOld := slices.ContainsFunc(s.began.verdicts, func(old *notes.Entry) bool { return old.ID() == e.ID() })
			if !isOld && !e.Time.Before(s.began.time) {
				s.end(v, signedOutcome(e.Record))
				return nil
			}
		}
	}
	return nil
}
