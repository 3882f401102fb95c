package trail

import (
	"slices"
	"time"

	"rein/internal/text"
	"rein/notes"
)

// A HandOff is the text of the latest work entry on a branch: what one session has left for the next.
type HandOff struct {
	Time   time.Time `json:"time"`
	Branch string    `json:"branch"`
	Title  string    `json:"title"`
	Body   string    `json:"body"`
}

const (
	keptHandOffs = 10 // branches
	handOffSize  = 2400
)

func (s *summary) takeHandOff(e *notes.Entry) {
	entry := e.Text
	i := slices.IndexFunc(s.HandOffs, func(old HandOff) bool { return old.Branch == entry.Branch })
	if entry.Topic != notes.Work || entry.Body == "" || (i >= 0 && s.HandOffs[i].Time.After(e.Time)) {
		return
	}
	if i >= 0 {
		s.HandOffs = slices.Delete(s.HandOffs, i, i+1)
	}
	h := HandOff{e.Time, entry.Branch, text.Cut(entry.Title, 120), text.CutMiddle(entry.Body, handOffSize)}
	s.HandOffs = append(s.HandOffs, h)
	slices.SortStableFunc(s.HandOffs, func(a, b HandOff) int { return b.Time.Compare(a.Time) })
	s.HandOffs = s.HandOffs[:min(len(s.HandOffs), keptHandOffs)]
}

// handOffFor returns the branch's own, or else the latest of any branch, or nil.
func (s *summary) handOffFor(branch string) *HandOff {
	if len(s.HandOffs) == 0 {
		return nil
	}
	return &s.HandOffs[max(0, slices.IndexFunc(s.HandOffs, func(h HandOff) bool { return h.Branch == branch }))]
}
