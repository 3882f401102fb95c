// Package queue holds the entries of the guard's log until a collector has them.
//
// A hook only adds to a Queue on disk, and another process flushes it. Each entry
// is delivered at least once, and always under the same id.
package queue

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"rein/gate/guard/ledger"
	"rein/internal/state"
)

const (
	// maxBytes bounds the entries that wait and, apart from them, those that were refused.
	maxBytes = 32 << 20
	// batchBytes is the size at which a batch is closed.
	batchBytes = 256 << 10
	// pace is the least time between the starts of two background flushers.
	pace = 2 * time.Second
	// lockWait is short, as a client lets a call through when its hook takes too long.
	lockWait = 3 * time.Second
)

// A Queue is the folder in which entries wait. Any number of processes may share it.
type Queue struct {
	dir   string
	limit int64
}

// Of returns the queue beside a ledger's log.
func Of(l ledger.Ledger) Queue { return Queue{filepath.Join(l.Dir, "audit"), maxBytes} }

// An Item is a line of the queue: an entry, or a count of entries that were lost.
type Item struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Entry   *ledger.Entry `json:"entry,omitempty"`
	Dropped int           `json:"dropped,omitempty"`
}

// A shelf is a folder of batches. Its open batch is still being added to; the
// others belong to the flusher.
type shelf string

const (
	waiting shelf = "waiting"
	refused shelf = "refused"

	openBatch = "open.jsonl"
	// losses holds the one item that counts what found no room since the last flush.
	losses = "losses.jsonl"
)

func (q Queue) path(name string) string { return filepath.Join(q.dir, name) }

func (q Queue) on(s shelf, name string) string { return filepath.Join(q.dir, string(s), name) }

// Exists reports whether anything has ever been queued.
func (q Queue) Exists() bool {
	_, err := os.Stat(q.dir)
	return err == nil
}

// Add queues an entry or, where there is no room, counts it as dropped. If due is
// set, the caller must start a process that calls Drain.
func (q Queue) Add(e ledger.Entry) (due bool, err error) {
	err = q.holding("queue.lock", lockWait, func() error {
		err := q.put(waiting, Item{ID: rand.Text(), Time: e.Time, Entry: &e})
		if last, statErr := os.Stat(q.path("started")); statErr != nil || time.Since(last.ModTime()).Abs() >= pace {
			due, err = true, errors.Join(err, os.WriteFile(q.path("started"), []byte("\n"), 0o600))
		}
		return err
	})
	return due, err
}

func (q Queue) holding(name string, wait time.Duration, f func() error) error {
	if err := errors.Join(os.MkdirAll(q.on(waiting, ""), 0o700), os.MkdirAll(q.on(refused, ""), 0o700)); err != nil {
		return err
	}
	unlock, err := state.LockWithin(q.path(name), 0o600, wait)
	if err != nil {
		return err
	}
	defer unlock()
	return f()
}

// batches lists a shelf, oldest first, with the open batch last.
func (q Queue) batches(s shelf) (names []string, size int64, err error) {
	files, err := os.ReadDir(q.on(s, ""))
	for _, f := range files {
		if info, err := f.Info(); err == nil && strings.HasSuffix(f.Name(), ".jsonl") {
			names, size = append(names, f.Name()), size+info.Size()
		}
	}
	return names, size, unlessMissing(err)
}

// put needs the queue's lock.
func (q Queue) put(s shelf, items ...Item) error {
	data, err := encode(items)
	if err != nil {
		return err
	}
	_, size, err := q.batches(s)
	if err != nil {
		return err
	}
	if size+int64(len(data)) > q.limit {
		return q.drop(items)
	}
	if info, err := os.Stat(q.on(s, openBatch)); err == nil && info.Size()+int64(len(data)) > batchBytes {
		if err := q.seal(q.on(s, openBatch), s); err != nil {
			return err
		}
	}
	return state.Append(q.on(s, openBatch), data, 0o600)
}

func (q Queue) drop(items []Item) error {
	earlier, err := read(q.path(losses))
	if err != nil {
		return err
	}
	loss := Item{ID: rand.Text(), Time: time.Now().UTC()}
	for _, it := range append(earlier, items...) {
		loss.Dropped += max(1, it.Dropped)
	}
	return rewrite(q.path(losses), []Item{loss})
}

// seal makes a file, if there is one, a closed batch. It needs the queue's lock.
func (q Queue) seal(file string, s shelf) error {
	return unlessMissing(os.Rename(file, q.on(s, fmt.Sprintf("%020d-%.8s.jsonl", time.Now().UnixNano(), rand.Text()))))
}

// next returns the oldest batch, closed, or "" if nothing waits.
func (q Queue) next() (file string, err error) {
	err = q.holding("queue.lock", time.Minute, func() error {
		names, _, err := q.batches(waiting)
		if err == nil && (len(names) == 0 || names[0] == openBatch) {
			if err := errors.Join(q.seal(q.on(waiting, openBatch), waiting), q.seal(q.path(losses), waiting)); err != nil {
				return err
			}
			names, _, err = q.batches(waiting)
		}
		if len(names) > 0 {
			file = q.on(waiting, names[0])
		}
		return err
	})
	return file, err
}

// Requeue has the entries that the collector refused wait again.
func (q Queue) Requeue() error {
	return q.holding("queue.lock", time.Minute, func() error {
		names, _, err := q.batches(refused)
		for _, name := range names {
			err = errors.Join(err, q.seal(q.on(refused, name), waiting))
		}
		return err
	})
}

// encode puts the newline before each item, so that a write that was cut short
// does not spoil the next.
func encode(items []Item) (data []byte, err error) {
	for _, it := range items {
		line, err := json.Marshal(it)
		if err != nil {
			return nil, err
		}
		data = append(append(data, '\n'), line...)
	}
	return data, nil
}

// decode takes a damaged line for one lost entry.
func decode(data []byte) (items []Item) {
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if len(line) == 0 {
			continue
		}
		var it Item
		if json.Unmarshal(line, &it) != nil || it.ID == "" || it.Entry == nil && it.Dropped < 1 {
			it = Item{ID: fmt.Sprintf("%.16X", sha256.Sum256(line)), Time: time.Now().UTC(), Dropped: 1}
		}
		items = append(items, it)
	}
	return items
}

func read(file string) ([]Item, error) {
	data, err := os.ReadFile(file)
	return decode(data), unlessMissing(err)
}

func rewrite(file string, items []Item) error {
	if len(items) == 0 {
		return os.Remove(file)
	}
	data, err := encode(items)
	if err != nil {
		return err
	}
	return state.Write(file, data, 0o600)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
