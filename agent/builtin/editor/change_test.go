package editor

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// An edit does to the LF form what was asked, and leaves every other line's bytes alone.
func TestReplaceChangesOnlyWhatItNames(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "\r\n", "é\n", "\xff\r\n"}), 1, 8).Draw(t, "lines")
		for i := range lines {
			lines[i] = fmt.Sprintf("<%d>%s", i, lines[i])
		}
		first := rapid.IntRange(0, len(lines)-1).Draw(t, "first")
		end := rapid.IntRange(first+1, len(lines)).Draw(t, "end")
		text := strings.Join(lines, "") + rapid.SampledFrom([]string{"", "unended"}).Draw(t, "last")
		old, with := toLF(strings.Join(lines[first:end], "")), ""
		untouched := slices.Concat(lines[:first], lines[end:])
		for _, line := range lines[first:end] {
			with += rapid.SampledFrom([]string{"", "new\n", "\n\n"}).Draw(t, "added")
			if rapid.Bool().Draw(t, "kept") {
				with, untouched = with+toLF(line), append(untouched, line)
			}
		}
		got, _, err := replace(text, old, with)
		if old == with {
			return
		}
		if err != nil || toLF(got) != strings.Replace(toLF(text), old, with, 1) {
			t.Fatalf("got %q, %v", got, err)
		}
		for _, line := range untouched {
			if !strings.Contains(got, line) {
				t.Fatalf("%q lost %q", got, line)
			}
		}
	})
}

// A file with one kind of ending gets the same edit as its LF form.
func FuzzReplace(f *testing.F) {
	f.Add("a\nb\nc", "\nb", "x\ny\n")
	f.Add("a\nb", "b", "b\n")
	f.Fuzz(func(t *testing.T, text, old, with string) {
		if old == "" || !strings.Contains(text, "\n") || strings.Contains(text+old+with, "\r") || strings.HasPrefix(old, bom) {
			t.Skip()
		}
		got, _, err := replace(strings.ReplaceAll(text, "\n", "\r\n"), old, with)
		if want := strings.ReplaceAll(strings.Replace(text, old, with, 1), "\n", "\r\n"); err == nil && got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
