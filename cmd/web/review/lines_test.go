package review

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"rein/internal/git"
)

// marked brackets the changed words of the new side.
func marked(before, after string) string {
	old, now := strings.Split(before, "\n"), strings.Split(after, "\n")
	_, spans := changedWords(old, now, []hunk{{1, len(old), 1, len(now)}})
	for _, s := range slices.Backward(spans) {
		units := utf16.Encode([]rune(now[s[0]-1]))
		now[s[0]-1] = string(utf16.Decode(slices.Concat(units[:s[1]], []uint16{'['}, units[s[1]:s[2]], []uint16{']'}, units[s[2]:])))
	}
	return strings.Join(now, "\n")
}

func TestChangedWords(t *testing.T) {
	for _, c := range [][2]string{
		{"total += price * count", "total += price * [quantity]"},
		{"say('😀 café', old)", "say('😀 café', [new])"},
		{"return a", "return a[ ]"},
		{"call(first, second)", "call(first,\n[\t]second)"},
		{"nothing alike", "x := 1"},
		{"if ready { run(now) }", "// Say why.\nif ready { run([later]) }"},
	} {
		if got := marked(c[0], strings.NewReplacer("[", "", "]", "").Replace(c[1])); got != c[1] {
			t.Errorf("from %q: got %q, want %q", c[0], got, c[1])
		}
	}
}

// Any bytes reach the page and come back, and any hunk is safe to ask about.
func FuzzText(f *testing.F) {
	f.Add("caf\xe9\r\n", "caf\xe8 \U0010FF41\n", 1, 1)
	f.Add("\xff\xfea\x00\n\x00", "a", 0, -1)
	f.Fuzz(func(t *testing.T, before, after string, first, count int) {
		var back raw
		data, _ := json.Marshal(raw(after))
		if err := json.Unmarshal(data, &back); err != nil || string(back) != after {
			t.Fatalf("%q came back as %q: %v", after, back, err)
		}
		old, _ := textOf([]byte(before))
		now, _ := textOf([]byte(after))
		if strings.Count(now, "\n") != strings.Count(after, "\n") {
			t.Fatalf("%q does not have the lines of %q", now, after)
		}
		lines := strings.Split(now, "\n")
		_, spans := changedWords(strings.Split(old, "\n"), lines, []hunk{{first, count, first, count}})
		for _, s := range spans {
			if s[1] >= s[2] || s[2] > len(utf16.Encode([]rune(lines[s[0]-1]))) {
				t.Fatalf("%v is outside its line", s)
			}
		}
	})
}

func TestMoves(t *testing.T) {
	block := []string{"func total(lines []Line) int {", "\treturn sum(lines, priceWithTax)", "} // the end"}
	indented := []string{"\t" + block[0], block[1], block[2]}
	braces := []string{"}", "}", "}"}
	for want, edits := range map[string][]git.Hunk{
		"[[{true 5 3 a 40 false} {false 40 3 a 5 false}]]": {{OldLine: 5, Removed: block}, {NewLine: 40, Added: block}},
		"[[{true 5 3 a 40 true} {false 40 3 a 5 true}]]":   {{OldLine: 5, Removed: block}, {NewLine: 40, Added: indented}},
		// A copy is new code.
		"[[{true 5 3 a 41 false} {false 41 3 a 5 false}]]": {
			{OldLine: 5, Removed: block}, {NewLine: 41, Added: slices.Concat(block, block)},
		},
		"[[]]": {{OldLine: 5, Removed: block, NewLine: 5, Added: indented}, {OldLine: 20, Removed: braces}, {NewLine: 40, Added: braces}},
	} {
		moves := findMoves([]git.FileDiff{{Change: git.Change{Path: "a"}, Edits: edits}})
		slices.SortFunc(moves[0], func(a, b move) int { return a.Line - b.Line })
		if got := fmt.Sprint(moves); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
