// Package rebuild recovers the approved text of a file from the text that landed.
//
// It only guesses, and the caller's hash says which guess is right. A text that
// it finds still has to be proved to merge into what landed.
package rebuild

import (
	"bytes"
	"slices"
)

// The limits of one search. They are counts, so it ends the same way on every machine.
const (
	maxTries    = 4096
	maxBytes    = 64 << 20 // in all the texts that are tried
	maxFileSize = 16 << 20
	maxLines    = 500_000
)

// File finds the text that an approved change made of base. Meanwhile the target
// branch turned base into from, and a clean merge of the two gave to. The text
// that matches is given is valid only during the call.
//
// File gives up after 4,096 texts or 64 MiB of them, and at once on a file of
// more than 16 MiB or 500,000 lines.
func File(base, from, to []byte, matches func([]byte) bool) ([]byte, bool) {
	for _, text := range [][]byte{base, from, to} {
		if len(text) > maxFileSize || bytes.Count(text, []byte("\n")) > maxLines {
			return nil, false
		}
	}
	s := search{matches: matches, lines: lineTable{ids: map[string]line{}}}
	whole := region{s.lines.split(base), s.lines.split(from), s.lines.split(to)}
	var drafts []draft
	for _, regions := range whole.splits(len(s.lines.texts)) {
		if d := s.newDraft(regions); !slices.ContainsFunc(drafts, d.equal) {
			drafts = append(drafts, d)
		}
	}
	for departures := 0; len(drafts) > 0; departures++ {
		for _, d := range drafts {
			if s.try(d, nil, departures) {
				return s.result()
			}
		}
		// The change may have landed already, with every one of its hunks.
		if departures == 0 && s.test(to) {
			return to, true
		}
		drafts = slices.DeleteFunc(drafts, func(d draft) bool { return len(d.choices) == departures })
	}
	return nil, false
}

// A line stands for one line of text, with its ending.
type line int32

type lineTable struct {
	ids   map[string]line
	texts [][]byte
}

func (t *lineTable) split(text []byte) []line {
	var lines []line
	for l := range bytes.Lines(text) {
		id, known := t.ids[string(l)]
		if !known {
			id = line(len(t.texts))
			t.ids[string(l)], t.texts = id, append(t.texts, l)
		}
		lines = append(lines, id)
	}
	return lines
}

func (t *lineTable) write(text []byte, g guess) []byte {
	for _, piece := range g {
		for _, l := range piece {
			text = append(text, t.texts[l]...)
		}
	}
	return text
}

// A draft is the likeliest text, and the places where it may be wrong.
type draft struct {
	text    []byte
	choices []choice
}

// A choice is a stretch of a draft's bytes, with the other guesses for it.
type choice struct {
	span
	others []guess
}

func (d draft) equal(other draft) bool {
	return bytes.Equal(d.text, other.text) && slices.EqualFunc(d.choices, other.choices, func(a, b choice) bool {
		return a.span == b.span && slices.EqualFunc(a.others, b.others, guess.equal)
	})
}

type search struct {
	matches      func([]byte) bool
	lines        lineTable
	tries, bytes int
	text         []byte // the latest try
	found        bool
}

func (s *search) newDraft(regions []region) (d draft) {
	for _, r := range regions {
		var guesses []guess
		for _, g := range r.guesses() {
			if !slices.ContainsFunc(guesses, g.equal) {
				guesses = append(guesses, g)
			}
		}
		start := len(d.text)
		d.text = s.lines.write(d.text, guesses[0])
		if len(guesses) > 1 {
			d.choices = append(d.choices, choice{span{start, len(d.text)}, guesses[1:]})
		}
	}
	return d
}

// A departure from a draft takes another guess at one of its choices.
type departure struct {
	choice int
	guess  guess
}

// try tests each text that departs from the draft as taken says, and at that
// many more of the later choices. It reports whether the search is over.
func (s *search) try(d draft, taken []departure, more int) bool {
	if more == 0 {
		s.compose(d, taken)
		s.found = s.test(s.text)
		return s.found || s.spent()
	}
	first := 0
	if len(taken) > 0 {
		first = taken[len(taken)-1].choice + 1
	}
	for i := first; i+more <= len(d.choices); i++ {
		for _, g := range d.choices[i].others {
			if s.try(d, append(taken, departure{i, g}), more-1) {
				return true
			}
		}
	}
	return false
}

func (s *search) compose(d draft, taken []departure) {
	s.text = s.text[:0]
	done := 0
	for _, t := range taken {
		c := d.choices[t.choice]
		s.text = s.lines.write(append(s.text, d.text[done:c.start]...), t.guess)
		done = c.end
	}
	s.text = append(s.text, d.text[done:]...)
}

func (s *search) test(text []byte) bool {
	s.tries, s.bytes = s.tries+1, s.bytes+len(text)
	return s.tries <= maxTries && s.bytes <= maxBytes && s.matches(text)
}

func (s *search) spent() bool { return s.tries >= maxTries || s.bytes >= maxBytes }

func (s *search) result() ([]byte, bool) {
	if !s.found {
		return nil, false
	}
	return s.text, true
}
