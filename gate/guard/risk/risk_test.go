package risk

import (
	"os"
	"testing"
	"time"

	"rein/gate/guard"
)

func TestTighteningDecays(t *testing.T) {
	start := time.Now()
	past := []*Step{{Time: start, Denied: "a.b"}, {Time: start.Add(time.Minute), Denied: "a.b"}, {Time: start.Add(2 * time.Minute), Denied: "a.b"}}
	for after, want := range map[time.Duration]int{3 * time.Minute: 1, DenialSpan + time.Second: 0} {
		if got := Judge(past, Step{Time: start.Add(after), Facts: guard.Facts{Deletes: []string{"a"}}}); len(got) != want {
			t.Errorf("after %v: %v", after, got)
		}
	}
	if got := Judge(past, Step{Time: start.Add(3 * time.Minute), Facts: guard.Facts{Writes: []string{"a"}}}); len(got) > 0 {
		t.Errorf("an edit is stopped: %v", got)
	}
}

func TestASecretIsFollowedThroughTenThousandCalls(t *testing.T) {
	m := MemoryOf(t.TempDir(), "one")
	steps := []Step{{Facts: guard.Facts{Secrets: []string{".env"}, Writes: []string{"/tmp/a"}}}, {Facts: guard.Facts{Reads: []string{"/tmp/a"}, Writes: []string{"/tmp/b"}}}}
	for i := range 10_000 {
		steps = append(steps, []Step{{}, {Time: time.Now(), Facts: guard.Facts{Writes: []string{"src/app.js"}}}}[i%2])
	}
	for _, s := range steps {
		if err := m.Add(s); err != nil {
			t.Fatal(err)
		}
	}
	got := Judge(m.Steps(), Step{Facts: guard.Facts{Hosts: []string{"example.com"}, Sent: []string{"/tmp/b"}}})
	if len(got) != 1 || len(got[0].Steps) != 3 {
		t.Errorf("got %v", got)
	}
	if info, err := os.Stat(m.file); err != nil || info.Size() > maxSize+1024 {
		t.Errorf("the file has grown: %v, %v", info, err)
	}
}
