package git_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func TestEditedMakesTheTreeThatGitWould(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		paths := []string{"a", "a/b", "a/b/c", "a/d", "a.b", "a0", "a-", "é \"\n/x", "-"}
		modes := []string{"100644", "100755", "120000", "160000", "0", "0"}
		random, r := rand.New(rand.NewPCG(1, 2)), f.Open()
		trees := []git.ID{r.EmptyTree}
		for step := range 40 {
			path, mode := paths[random.IntN(len(paths))], modes[random.IntN(len(modes))]
			missing := fmt.Sprintf("%0*x", len(r.EmptyTree), step+1)
			version := git.Version(mode + " " + missing)
			if mode == "0" {
				version = ""
			}
			must(r.Command("update-index", "-z", "--index-info").Input([]byte(mode + " " + missing + "\t" + path + "\x00")).Output())
			got := must(r.Edited(trees[step], map[string]git.Version{path: version}))
			if v := must(r.VersionAt(got, path)); v != version {
				t.Fatalf("%q is %q, want %q", path, v, version)
			}
			if want := git.ID(f.Git("write-tree", "--missing-ok")); got != want {
				t.Fatalf("%s %q: differs in %v", mode, path, must(r.Diff(want, got)))
			}
			trees = append(trees, got)

			// Many changes at once lead from any earlier tree to this one.
			earlier, files := trees[random.IntN(len(trees))], map[string]git.Version{}
			for _, c := range must(r.Diff(earlier, got)) {
				files[c.Path] = c.New
			}
			if again := must(r.Edited(earlier, files)); again != got {
				t.Fatalf("%v: differs in %v", files, must(r.Diff(got, again)))
			}
		}
	})
}

func TestEditedRefusesOddInput(t *testing.T) {
	r := testenv.NewRepo(t).Open()
	blob := git.Version(must(r.ScratchBlob([]byte("text"))))
	file := "100644 " + blob
	odd := []map[string]git.Version{{"a": file, "a/b": file}}
	for _, path := range []string{"", "/a", "a/", "a//b", ".", "a/./b", "../a", "a\x00b", strings.Repeat("a/", 3000) + "a"} {
		odd = append(odd, map[string]git.Version{path: file}, map[string]git.Version{path: ""})
	}
	for _, v := range []git.Version{blob, "40000 " + blob, file + "00", "100644 HEAD", git.Version("100644 " + strings.Repeat("0", 40))} {
		odd = append(odd, map[string]git.Version{"a": v})
	}
	for _, files := range odd {
		if tree, err := r.Edited(r.EmptyTree, files); err == nil {
			t.Errorf("%.80q gave %s", files, tree)
		}
	}
}
