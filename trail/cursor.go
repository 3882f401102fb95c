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
	Keys  []metKey `json:"keys"`
}

// A metKey has signed some entry before the cursor.
type metKey struct {
	Key   []byte `json:"key"` // as a JSON string, its bytes would not survive
	Shown bool   `json:"shown"`
}

// outdated reports whether a key has been listed or removed since its entries were read.
func (t *Trail) outdated(c cursor) bool {
	return slices.ContainsFunc(c.Keys, func(k metKey) bool { return t.Trusts(notes.Key(k.Key)) != k.Shown })
}

// advance returns the entries to show that lie past the cursor, oldest first.
func (t *Trail) advance(c *cursor) ([]*notes.Entry, error) {
	t.place() // so that what a fetch has brought is read too
	entries, next, err := t.Store.Since(c.Notes)
	if err != nil {
		return nil, err
	}
	c.Notes = next
	shown := map[notes.Key]bool{}
	for _, k := range c.Keys {
		shown[notes.Key(k.Key)] = k.Shown
	}
	entries = slices.DeleteFunc(entries, func(e *notes.Entry) bool {
		if e.State != notes.Valid || e.Kind != notes.Log {
			return true
		}
		if _, met := shown[e.Key]; !met {
			shown[e.Key] = t.Trusts(e.Key)
			c.Keys = append(c.Keys, metKey{[]byte(e.Key), shown[e.Key]})
		}
		return !shown[e.Key]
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
