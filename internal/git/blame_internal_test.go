package git

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	blamedID    = "4be1c07d4be1c07d4be1c07d4be1c07d4be1c07d"
	uncommitted = "0000000000000000000000000000000000000000"
)

// Whatever a line holds, it comes back as text, and is never taken for git's own words.
func FuzzBlameText(f *testing.F) {
	for _, seed := range []string{"", "\tindented\r", "filename other", blamedID + " 1 1 1", "\x00\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		content = strings.ReplaceAll(content, "\n", "")
		out := fmt.Sprintf("%[1]s 1 7 1\nsummary %[3]s\nboundary\nfilename \"caf\\303\\251\"\n\t%[3]s\n"+
			"%[2]s 8 8 1\nfilename new name\n\t%[3]s\n%[1]s 2 9 1\n\t%[3]s\n", blamedID, uncommitted, content)
		want := []BlamedLine{{7, blamedID, "café", content}, {8, "", "new name", content}, {9, blamedID, "café", content}}
		if got, err := parseBlame(out); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
	})
}

// Any output is either refused, or gives one numbered line for each text that it holds.
func FuzzBlamePorcelain(f *testing.F) {
	whole := blamedID + " 1 1 2\nauthor Ann\nfilename a\n\tone\n" + blamedID + " 2 2\n\ttwo\n"
	for _, seed := range []string{whole, whole[:60], "", "\tone\n", blamedID + " 1 0\n\tone\n", blamedID + " 1 1\nfilename \"a\n\tone"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		lines, err := parseBlame(out)
		if err != nil {
			return
		}
		if texts := strings.Count("\n"+out, "\n\t"); len(lines) != texts {
			t.Fatalf("%d lines from %d texts", len(lines), texts)
		}
		for _, line := range lines {
			if _, isID := ParseID(string(line.Commit)); line.Number < 1 || (line.Commit != "" && !isID) {
				t.Fatalf("malformed line %+v", line)
			}
		}
	})
}
