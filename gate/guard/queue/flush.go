package queue

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"rein/internal/state"
)

// patience is how long a background flusher tries a collector that fails.
const patience = 15 * time.Minute

// A Status says how the export stands.
type Status struct {
	Sent    int `json:"sent"` // by this flush
	Waiting int `json:"waiting"`
	Refused int `json:"refused"`
	History
}

// History is what one flush leaves for the next.
type History struct {
	Dropped       int       `json:"dropped"` // ever
	LastError     string    `json:"last_error,omitempty"`
	LastErrorTime time.Time `json:"last_error_time,omitzero"`
	// NotBefore is the end of a pause that the collector asked for.
	NotBefore time.Time `json:"not_before,omitzero"`
}

// history is empty where the file is missing or damaged, since no entry depends on it.
func (q Queue) history() (h History) {
	data, _ := os.ReadFile(q.path("history.json"))
	_ = json.Unmarshal(data, &h)
	return h
}

// Status counts what the queue holds.
func (q Queue) Status() (Status, error) {
	s := Status{History: q.history()}
	count := func(file string, entries *int) error {
		items, err := read(file)
		for _, it := range items {
			if s.Dropped += it.Dropped; it.Entry != nil {
				*entries++
			}
		}
		return err
	}
	err := q.holding("queue.lock", time.Minute, func() error {
		failed := count(q.path(losses), &s.Waiting)
		for on, entries := range map[shelf]*int{waiting: &s.Waiting, refused: &s.Refused} {
			names, _, err := q.batches(on)
			for _, name := range names {
				err = errors.Join(err, count(q.on(on, name), entries))
			}
			failed = errors.Join(failed, err)
		}
		return failed
	})
	return s, err
}

// A flush is one pass over the queue.
type flush struct {
	Queue
	History
	to   Sender
	sent int
}

// Flush sends what waits, after any other flusher has finished, and counts the entries
// that were accepted. With an error, the rest still wait.
func (q Queue) Flush(to Sender) (sent int, err error) {
	f := flush{Queue: q, to: to}
	err = q.holding("send.lock", 2*time.Minute, func() error {
		f.History = q.history()
		if pause := time.Until(f.NotBefore); pause > 0 && pause <= MaxPause {
			return fmt.Errorf("the collector asked for a pause until %s", f.NotBefore.Local().Format(time.DateTime))
		}
		f.NotBefore = time.Time{}
		err := f.all()
		if err != nil {
			f.note(err)
		}
		return errors.Join(err, state.WriteJSON(q.path("history.json"), f.History, 0o600))
	})
	return f.sent, err
}

func (f *flush) note(err error) {
	f.LastError, f.LastErrorTime = err.Error(), time.Now().UTC()
	if b, ok := errors.AsType[Busy](err); ok {
		f.NotBefore = b.Until
	}
}

func (f *flush) all() error {
	for {
		file, err := f.next()
		if file == "" || err != nil {
			return err
		}
		items, err := read(file)
		if err != nil {
			return err
		}
		done, err := f.deliver(items)
		if done > 0 || err == nil {
			err = errors.Join(err, rewrite(file, items[done:]))
		}
		if err != nil {
			return err
		}
	}
}

// deliver returns how many of the first items are now accepted or set aside. It halves
// a batch that is refused, so that one bad entry holds no other back.
func (f *flush) deliver(items []Item) (done int, err error) {
	if len(items) == 0 {
		return 0, nil
	}
	err = f.to.Send(items)
	r, isRefusal := errors.AsType[Refusal](err)
	switch {
	case err == nil:
		for _, it := range items {
			if f.Dropped += it.Dropped; it.Entry != nil {
				f.sent++
			}
		}
	case !isRefusal:
		return 0, err
	case len(items) > 1 && !r.Partial:
		if done, err = f.deliver(items[:len(items)/2]); err != nil {
			return done, err
		}
		more, err := f.deliver(items[done:])
		return done + more, err
	default:
		f.note(r)
		if err := f.holding("queue.lock", time.Minute, func() error { return f.put(refused, items...) }); err != nil {
			return 0, err
		}
	}
	return len(items), nil
}

func (q Queue) isEmpty() bool {
	names, _, _ := q.batches(waiting)
	_, err := os.Stat(q.path(losses))
	return len(names) == 0 && err != nil
}

// Drain is the background flusher. It first waits out the time in which Add starts no
// other, so the end of a burst is its own to send. It asks for the collector before
// each try, so that it follows a change of settings.
func (q Queue) Drain(collector func() (Sender, error)) error {
	time.Sleep(pace)
	// Whoever holds the lock looks again after giving it up, so the others can leave.
	for !q.isEmpty() {
		unlock, err := state.TryLock(q.path("drain.lock"), 0o600)
		if errors.Is(err, state.ErrLocked) {
			return nil
		} else if err != nil {
			return err
		}
		err = q.persist(collector)
		unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

func (q Queue) persist(collector func() (Sender, error)) error {
	deadline := time.Now().Add(patience)
	for pause := time.Second; !q.isEmpty(); pause = min(2*pause, 30*time.Second) {
		to, err := collector()
		if err != nil {
			return err
		}
		if _, err := q.Flush(to); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
	return nil
}
