package marks

import (
	"encoding/json"
	"os"
	"testing"
)

// Marks that cannot be read stay as they are, and any others can be shown and added to.
func FuzzBook(f *testing.F) {
	d := newDesk(f)
	book := d.markAll("main..HEAD")
	sound, err := os.ReadFile(book.file)
	d.must(err)
	f.Add(sound)
	f.Add([]byte(`{"v":1,"files":{},"drafts":null}`))
	p, c, diffs := d.open("main..HEAD")
	f.Add([]byte(`{"v":1,"files":{"a":[{"old":"` + diffs[0].Old + `","new":"x"},{"old":"y","new":"` + diffs[0].New + `"}]}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(book.file, content, 0o600); err != nil {
			t.Fatal(err)
		}
		memory, err := Recall(p, c, func(string) {})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := memory.Progress(diffs); err != nil {
			t.Error(err)
		}
		draft := json.RawMessage(`"typed"`)
		refusal := book.SetDraft("key", &draft)
		if now, _ := os.ReadFile(book.file); refusal != nil && string(now) != string(content) {
			t.Errorf("they were overwritten, and yet: %v", refusal)
		}
		if s, _ := book.read(); refusal == nil && string(s.Drafts["key"]) != string(draft) {
			t.Errorf("the drafts are %s", s.Drafts)
		}
	})
}
