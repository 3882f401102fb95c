package queue

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"rein/gate"
	"rein/gate/guard"
	"rein/gate/guard/ledger"
)

// A lossCounter accepts everything, and keeps the counts of lost entries.
type lossCounter []int

func (c *lossCounter) Send(items []Item) error {
	for _, it := range items {
		if it.Entry == nil {
			*c = append(*c, it.Dropped)
		}
	}
	return nil
}

func TestAFullQueueAndATornLineAreCounted(t *testing.T) {
	q := Queue{t.TempDir(), 3000}
	add := func(command string) {
		record := ledger.Record{Call: guard.Call{Command: command}, Verdict: guard.Verdict{Action: gate.Ask}}
		entry := ledger.Entry{Time: time.Now(), Event: ledger.Asked, Record: record}
		if _, err := q.Add(entry); err != nil {
			t.Fatal(err)
		}
	}
	add("torn")
	if err := os.Truncate(q.on(waiting, openBatch), 30); err != nil {
		t.Fatal(err)
	}
	for range 5 {
		add(strings.Repeat("x", 1000))
	}
	var heard lossCounter
	sent, err := q.Flush(&heard)
	if status, _ := q.Status(); err != nil || sent != 2 || status.Dropped != 4 || !slices.Equal(heard, []int{1, 3}) {
		t.Errorf("sent %d with %v, and left %+v; the collector heard of %v", sent, err, status, heard)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\n" + `{"id":"a","entry":{"event":"asked"}}` + "\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, it := range decode(data) {
			if it.ID == "" || (it.Entry == nil && it.Dropped < 1) {
				t.Errorf("%+v is neither an entry nor a loss", it)
			}
		}
	})
}
