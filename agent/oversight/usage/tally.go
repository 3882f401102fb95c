package usage

import (
	"cmp"
	"crypto/sha256"
	"hash/maphash"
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
	seed      maphash.Seed
	mu        sync.Mutex
	index     map[instance]int
	responses []Response
	ids       []key // that of each response
	// retold holds the keys of responses that also have a record under another.
	retold  map[key]bool
	damaged []Damage
}

// An instance is one use of an id. An id with several is a relay's, or a fork has changed the time of its copy.
type instance struct {
	id  key
	use uint64
}

func newTally() *tally {
	return &tally{seed: maphash.MakeSeed(), index: map[instance]int{}, retold: map[key]bool{}}
}

func total(u tokens.Usage) int64 { return u.Prompt() + u.Output }

// add takes one record of a response. use is its client.Row.Instance.
func (t *tally) add(id, use string, r Response) {
	if total(r.Usage) == 0 {
		return
	}
	k := instance{keyOf(id), maphash.String(t.seed, use)}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i, seen := t.index[k]; seen {
		merge(&t.responses[i], r)
		return
	}
	t.index[k] = len(t.responses)
	t.responses, t.ids = append(t.responses, r), append(t.ids, k.id)
}

// merge keeps the largest record, as early ones hold part of the output, and the earliest time.
func merge(kept *Response, r Response) {
	earliest := kept.Time
	if r.Time.Before(earliest) {
		earliest = r.Time
	}
	if cmp.Or(cmp.Compare(total(kept.Usage), total(r.Usage)), r.Time.Compare(kept.Time), cmp.Compare(r.Context, kept.Context),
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

// reusedIDs returns the ids that stand for several responses: their instances have read
// different amounts, or one agent has two of them in one session.
func (t *tally) reusedIDs() map[key]bool {
	type place struct {
		id      key
		session string
		agent   Agent
	}
	reused, prompts, places := map[key]bool{}, make(map[key]int64, len(t.ids)), make(map[place]bool, len(t.ids))
	for i, r := range t.responses {
		id := t.ids[i]
		prompt, seen := prompts[id]
		here := place{id, r.origin.session, r.Agent}
		if (seen && prompt != r.Usage.Prompt()) || places[here] {
			reused[id] = true
		}
		prompts[id], places[here] = r.Usage.Prompt(), true
	}
	return reused
}

// reading ends the tally.
func (t *tally) reading() Reading {
	reused, first := t.reusedIDs(), make(map[key]int, len(t.ids))
	all := t.responses[:0]
	for i, r := range t.responses {
		id := t.ids[i]
		switch at, seen := first[id]; {
		case t.retold[id]:
		case seen && !reused[id]:
			merge(&all[at], r)
		default:
			first[id], all = len(all), append(all, r)
		}
	}
	slices.SortFunc(all, func(a, b Response) int { return a.Time.Compare(b.Time) })
	slices.SortFunc(t.damaged, func(a, b Damage) int { return cmp.Compare(a.File, b.File) })
	return Reading{all, t.damaged}
}
