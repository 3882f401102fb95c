package notes_test

import (
	"bytes"
	"slices"
	"testing"

	"rein/internal/testenv"
	"rein/notes"
)

func statesOf(entries []*notes.Entry) []notes.State {
	var states []notes.State
	for _, e := range entries {
		states = append(states, e.State)
	}
	return states
}

func TestPeekLeavesSignaturesForLater(t *testing.T) {
	good := statement(t, notes.Reject, treeID(1), "a")
	edited := func(old, replacement string) notes.Signed {
		return notes.Signed{Tree: good.Tree, Line: bytes.Replace(good.Line, []byte(old), []byte(replacement), 1)}
	}
	elsewhere := notes.Signed{Tree: good.Tree, Line: statement(t, notes.Reject, treeID(2), "a").Line}
	lines := []struct {
		notes.Signed
		peeked, checked notes.State
	}{
		{good, notes.Unchecked, notes.Valid},
		{edited(`"by":""`, `"by":"x"`), notes.Unchecked, notes.Damaged},
		{edited(`"sig":"U1NI`, `"sig":"`), notes.Damaged, notes.Damaged},
		{edited(`"by":""`, `"by":"","tip":"main"`), notes.Damaged, notes.Damaged},
		{edited(string(treeID(1)), string(treeID(2))), notes.Damaged, notes.Damaged},
		{elsewhere, notes.Misplaced, notes.Misplaced},
		{edited(`"v":1`, `"v":2`), notes.Unknown, notes.Unknown},
	}
	s := storeIn(testenv.NewRepo(t))
	var wantPeeked, wantChecked []notes.State
	for _, line := range lines {
		must(t, s.Append(line.Signed))
		wantPeeked, wantChecked = append(wantPeeked, line.peeked), append(wantChecked, line.checked)
	}
	key := notes.Parse(good.Tree, good.Line)[0].Key

	for name, settle := range map[string]func([]*notes.Entry){
		"CheckSignatures": func(entries []*notes.Entry) { notes.CheckSignatures(slices.Repeat(entries, 50)...) },
		"Load":            func([]*notes.Entry) { must(t, s.Load(good.Tree)) },
	} {
		s.Reload()
		peeked, err := s.Peek(treeID(3), good.Tree, good.Tree)
		must(t, err)
		entries := peeked[1]
		if len(peeked[0]) > 0 || !slices.Equal(entries, peeked[2]) || !slices.Equal(statesOf(entries), wantPeeked) {
			t.Fatalf("peeked %v, want %v", statesOf(entries), wantPeeked)
		}
		if forged := entries[1]; forged.Key != key || !forged.ByHand() {
			t.Errorf("the claimed signer is %q in %q", forged.Key, forged.Namespace)
		}
		settle(entries)
		if !slices.Equal(statesOf(entries), wantChecked) {
			t.Errorf("after %s: %v, want %v", name, statesOf(entries), wantChecked)
		}
		if forged := entries[1]; forged.Key != key || forged.By != "x" {
			t.Errorf("the damaged entry lost its fields: %+v", forged)
		}
		if read, err := s.Read(good.Tree); err != nil || !slices.Equal(read, entries) {
			t.Errorf("Read returns other entries than Peek: %v", err)
		}
	}
}
