package trail

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"rein/notes"
	"rein/trail/files"
)

// A cursor is how far the records have been read.
type cursor struct {
	Notes notes.ID `json:"notes"`
	// Trusted holds every key met so far, and whether its entries were shown.
	Trusted map[notes.Key]bool `json:"trusted"`
}

// outdated reports whether a key has been listed or removed since its entries were read.
func (t *Trail) outdated(c cursor) bool {
	for key, was := range c.Trusted {
		if t.Trusts(key) != was {
			return true
		}
	}
	return false
}

// advance returns the entries to show that lie past the cursor, oldest first.
func (t *Trail) advance(c *cursor) ([]*notes.Entry, error) {
	entries, next, err := t.Store.Since(c.Notes)
	if err != nil {
		return nil, err
	}
	if c.Notes = next; c.Trusted == nil {
		c.Trusted = map[notes.Key]bool{}
	}
	entries = slices.DeleteFunc(entries, func(e *notes.Entry) bool {
		if e.State != notes.Valid || e.Kind != notes.Log {
			return true
		}
		if _, met := c.Trusted[e.Key]; !met {
			c.Trusted[e.Key] = t.Trusts(e.Key)
		}
		return !c.Trusted[e.Key]
	})
	slices.SortFunc(entries, func(a, b *notes.Entry) int { return cmp.Or(a.Time.Compare(b.Time), bytes.Compare(a.Line, b.Line)) })
	return entries, nil
}

// recall reads a cache, which is empty if it is missing or damaged. save writes
// the value back if it has changed.
func recall[T any](dir files.Dir, name string) (value *T, save func() error) {
	value = new(T)
	old, _ := dir.Read(name)
	if json.Unmarshal(old, value) != nil {
		value = new(T)
	}
	return value, func() error {
		data, err := json.Marshal(value)
		if err != nil || bytes.Equal(data, old) {
			return err
		}
		return dir.Cache(name, data)
	}
}
