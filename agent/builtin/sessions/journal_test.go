package sessions

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"rein/agent/builtin/llm"
	"rein/internal/tokens"
)

func conversation() []Event {
	calls := []llm.Call{{ID: "a", Name: "bash", Arguments: "{}"}, {ID: "b", Name: "bash", Arguments: "{"}}
	return []Event{
		{Kind: Opened, Header: &Header{Version: Version, ID: "one", Title: "é", Dir: "/p"}, Model: "m"},
		{Kind: Prompted, Message: &llm.Message{Role: llm.User, Text: strings.Repeat("z", 300_000)}},
		{Kind: Replied, Message: &llm.Message{Role: llm.Assistant, Calls: calls, Reasoning: []llm.Reasoning{{Field: "reasoning_content"}}}, Usage: tokens.Usage{Input: 9, Output: 1}},
		{Kind: Started, Call: "a"},
		{Kind: Returned, Message: &llm.Message{Role: llm.Result, CallID: "a", Text: "sk-secret-key"}, Dir: "/p/sub"},
		{Kind: "of a later release"},
	}
}

func write(t testing.TB, events []Event) (f Folder, data []byte, ends []int) {
	f = Folder{t.TempDir(), ".rein/sessions"}
	w, err := f.Create("one")
	if err != nil {
		t.Fatal(err)
	}
	w.Secrets = func() []string { return []string{"sk-secret-key"} }
	for _, e := range events {
		err, ends = errors.Join(err, w.Append(e)), append(ends, 0)
		ends[len(ends)-1] = int(w.size)
	}
	data, readErr := os.ReadFile(f.Path("one"))
	if err := errors.Join(err, readErr, w.Close()); err != nil {
		t.Fatal(err)
	}
	return f, data, ends
}

func TestACutAtAnyByteKeepsEveryWholeEvent(t *testing.T) {
	events := conversation()
	events[1].Message.Text = "hello"
	f, data, ends := write(t, events)
	events[4].Message.Text = "[redacted]"
	for cut := ends[0]; cut <= len(data); cut++ {
		var want State
		for i, e := range events {
			if ends[i] <= cut {
				want.Apply(e)
			}
		}
		for _, tail := range [][]byte{nil, make([]byte, 600)} {
			if err := os.WriteFile(f.Path("one"), append(data[:cut:cut], tail...), 0o600); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				w, got, err := f.Resume("one")
				if err != nil || !reflect.DeepEqual(got.History, want.History) && (tail == nil || data[min(cut, len(data)-1)] != 0) {
					t.Fatalf("cut at %d: %v\n%+v\nwant %+v", cut, err, got, want)
				}
				if err := errors.Join(w.Append(Event{Kind: Spent}), w.Close()); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
}

func TestDamageInTheMiddleIsRefusedAndNothingIsLost(t *testing.T) {
	f, data, ends := write(t, conversation())
	for at := ends[1]; at < ends[2]; at++ {
		damaged := bytes.Clone(data)
		damaged[at] ^= 0x40
		if err := os.WriteFile(f.Path("one"), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		w, state, err := f.Resume("one")
		if err == nil {
			_ = w.Close()
		}
		if after, _ := os.ReadFile(f.Path("one")); err == nil && len(state.History) != 3 || !bytes.Equal(after, damaged) {
			t.Fatalf("damage at %d: %v, %d messages, %d of %d bytes left", at, err, len(state.History), len(after), len(data))
		}
	}
}

func TestEveryCallGetsAResultThatSaysWhetherItStarted(t *testing.T) {
	var s State
	for _, e := range conversation()[:4] {
		s.Apply(e)
	}
	got := s.Unanswered()
	if len(got) != 2 || !strings.Contains(got[0].Text, "unknown") || got[1].CallID != "b" || !strings.Contains(got[1].Text, "never started") {
		t.Errorf("got %+v", got)
	}
}

func TestZstdReadsASession(t *testing.T) {
	if _, err := exec.LookPath("zstd"); err != nil {
		t.Skip(err)
	}
	f, _, _ := write(t, conversation())
	out, err := exec.Command("zstd", "-dc", f.Path("one")).Output()
	if err != nil || bytes.Count(out, []byte("}\n")) != len(conversation()) || bytes.Contains(out, []byte("sk-secret")) {
		t.Errorf("%v: %.500s", err, out)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	f, _, _ := write(t, []Event{{Kind: Opened, Header: &Header{Version: Version + 1, ID: "one"}}})
	if _, _, err := f.Resume("one"); err == nil || !strings.Contains(err.Error(), "newer rein") {
		t.Errorf("got %v", err)
	}
}

func FuzzScan(f *testing.F) {
	_, data, _ := write(f, conversation())
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		var s State
		if whole, _ := Scan(data, func(e Event) bool { s.Apply(e); return true }); whole > len(data) {
			t.Errorf("read %d of %d bytes", whole, len(data))
		}
		s.Unanswered()
	})
}
