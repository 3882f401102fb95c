package git_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func TestFileDiffsNameEveryKindOfChange(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		from := save(f, `seq 20 >moves; echo a >becomes-link; echo a >gone; echo a >mode; printf '\0\1' >image; echo a >hidden`)
		to := save(f, `mv moves 'new
name'; echo 21 | tee -a new* >/dev/null; rm gone becomes-link; ln -s mode becomes-link; chmod +x mode; printf '\0\2' >image
			echo 'hidden -diff' >.gitattributes; printf 'diff --git a/x b/x\n@@ -1 +1 @@' >hidden; touch empty`)
		var got []string
		for _, d := range must(f.Open().FileDiffs(from, to)) {
			added, removed := d.Counts()
			got = append(got, fmt.Sprintf("%q %q +%d -%d %t", d.From, d.Path, added, removed, d.Binary))
		}
		want := []string{
			`"" ".gitattributes" +1 -0 false`, `"" "becomes-link" +1 -1 false`, `"" "empty" +0 -0 false`, `"" "gone" +0 -1 false`,
			`"" "hidden" +2 -1 false`, `"" "image" +0 -0 true`, `"" "mode" +0 -0 false`, `"moves" "new\nname" +1 -0 false`,
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %s", strings.Join(got, "\n"))
		}
	})
}

func TestHunksLeadFromTheOldFileToTheNew(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		random := rand.New(rand.NewPCG(1, 2))
		words := []string{"a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", `\ No newline`, "Binary files differ"}
		var trees [2]git.ID
		var files [2][30][]string
		for side := range trees {
			script := ""
			for i := range files[side] {
				for range 1 + random.IntN(12) {
					files[side][i] = append(files[side][i], words[random.IntN(len(words))])
				}
				script += fmt.Sprintf("printf '%%s\\n' '%s' >%02d; ", strings.Join(files[side][i], "' '"), i)
			}
			trees[side] = save(f, script+"true")
		}
		for i, d := range must(f.Open().FileDiffs(trees[0], trees[1])) {
			lines := files[0][i]
			for _, h := range d.Edits {
				lines = slices.Replace(lines, h.NewLine-1, h.NewLine-1+len(h.Removed), h.Added...)
			}
			if !slices.Equal(lines, files[1][i]) {
				t.Errorf("%s: got %q, want %q", d.Path, lines, files[1][i])
			}
		}
	})
}

func FuzzParseFileDiffs(f *testing.F) {
	f.Add(":100644 100644 a b R90\x00x\x00y\x00\x00diff --git a/x b/y\n@@ -1,0 +2 @@\n+a\n")
	f.Fuzz(func(t *testing.T, out string) {
		files, _ := git.ParseFileDiffs(out)
		for _, file := range files {
			if added, removed := file.Counts(); added+removed > strings.Count(out, "\n") {
				t.Errorf("%s has more lines than the patch", file.Path)
			}
		}
	})
}
