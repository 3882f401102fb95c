package trail

import (
	"slices"
	"time"

	"rein/internal/text"
	"rein/notes"
	"rein/trail/files"
)

const summaryFile = files.State + "/summary.json"

// A summary is what the index needs from all the records before its cursor.
type summary struct {
	cursor
	Latest    map[notes.Topic][]Headline `json:"latest"`    // newest first
	HandOffs  []HandOff                  `json:"hand_offs"` // newest first
	Proposals []Proposal                 `json:"proposals"`
	Setbacks  string                     `json:"setbacks"` // the log's stamp when it was last counted
}

// A Headline is an entry in one line.
type Headline struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"`
	Title string    `json:"title"`
}

const keptHeadlines = 10

func (s *summary) take(e *notes.Entry) {
	if isProposal(e.Text) {
		s.takeProposal(e)
		return
	}
	s.takeHandOff(e)
	h, latest := Headline{markerOf(e)[len("entry "):], e.Time, text.Cut(e.Text.Title, 120)}, s.Latest[e.Text.Topic]
	if e.Text.Topic == notes.Definition || slices.ContainsFunc(latest, func(old Headline) bool { return old.ID == h.ID }) {
		return
	}
	i, _ := slices.BinarySearchFunc(latest, h, func(a, b Headline) int { return b.Time.Compare(a.Time) })
	if latest = slices.Insert(latest, i, h); s.Latest == nil {
		s.Latest = map[notes.Topic][]Headline{}
	}
	s.Latest[e.Text.Topic] = latest[:min(len(latest), keptHeadlines)]
}

// An update is the views, just brought up to date and still locked.
type update struct {
	*summary
	moves    []Move
	readOnly bool // nothing was written, and nothing can be
}

// update rolls old views over and adds the new entries, or afresh all that are
// missing. It calls then before another process can do the same.
func (t *Trail) update(now time.Time, afresh bool, then func(update) error) error {
	unlock, err := t.Files.Lock()
	defer unlock()
	u := update{readOnly: isReadOnly(err)}
	if err == nil {
		_ = t.Flush() // what cannot be recorded now goes on waiting
		u.moves, err = rotate(t.Files, now)
	}
	if err != nil && !u.readOnly {
		return err
	}
	s, save := recall[summary](t.Files, summaryFile)
	if u.summary = s; afresh || t.outdated(s.cursor) {
		*s = summary{}
	}
	var entries []*notes.Entry
	for more := true; more; more = t.propose(s, now) {
		added, err := t.advance(&s.cursor)
		if err != nil {
			return err
		}
		for _, e := range added {
			s.take(e)
		}
		entries = append(entries, added...)
	}
	if !u.readOnly {
		if err := show(t.Files, entries, now); err != nil {
			return err
		}
		if err := save(); err != nil {
			return err
		}
	}
	return then(u)
}

// Rotate brings the views up to date, and returns the files that rolled over.
func (t *Trail) Rotate(now time.Time) (moves []Move, err error) {
	err = t.update(now, false, func(u update) error { moves = u.moves; return nil })
	return moves, err
}

// Incidents returns every proposal, and the latest of the other incidents.
func (t *Trail) Incidents(now time.Time) (proposals []Proposal, others []Headline, err error) {
	err = t.update(now, false, func(u update) error {
		proposals, others = u.Proposals, u.Latest[notes.Incident]
		return nil
	})
	return proposals, others, err
}
