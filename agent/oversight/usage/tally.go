package usage

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"

	"rein/internal/tokens"
)

// A key stands for a response's id, whatever its length.
type key [16]byte

func keyOf(id string) key {
	sum := sha256.Sum256([]byte(id))
	return key(sum[:16])
}

// A tally keeps one record of each response, in whatever order files are read.
type tally struct {
	mu        sync.Mutex
	index     map[key]int
	responses []Response
	// retold holds the keys of responses that also have a record under another.
	retold  map[key]bool
	damaged []Damage
}

func newTally() *tally { return &tally{index: map[key]int{}, retold: map[key]bool{}} }

func total(u tokens.Usage) int64 { return u.Prompt() + u.Output }

// add keeps the largest record, as early ones hold part of the output, and the earliest time.
func (t *tally) add(id string, r Response) {
	if total(r.Usage) == 0 {
		return
	}
	k := keyOf(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	i, seen := t.index[k]
	if !seen {
		t.index[k], t.responses = len(t.responses), append(t.responses, r)
		return
	}
	kept := &t.responses[i]
	earliest := kept.Time
	if r.Time.Before(earliest) {
		earliest = r.Time
	}
	if cmp.Or(cmp.Compare(total(kept.Usage), total(r.Usage)), r.Time.Compare(kept.Time),
		cmp.Compare(r.Agent, kept.Agent), cmp.Compare(r.origin.session, kept.origin.session)) < 0 {
		*kept = r
	}
	kept.Time = earliest
}

func (t *tally) drop(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.retold[keyOf(id)] = true
}

func (t *tally) report(d Damage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if d.Lines > 0 {
		t.damaged = append(t.damaged, d)
	}
}

// reading ends the tally.
func (t *tally) reading() Reading {
	for k := range t.retold {
		if i, ok := t.index[k]; ok {
			t.responses[i].origin = nil
		}
	}
	all := slices.DeleteFunc(t.responses, func(r Response) bool { return r.origin == nil })
	slices.SortFunc(all, func(a, b Response) int { return a.Time.Compare(b.Time) })
	slices.SortFunc(t.damaged, func(a, b Damage) int { return cmp.Compare(a.File, b.File) })
	return Reading{all, t.damaged}
}
