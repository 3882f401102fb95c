package git_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func TestDiffsAnswersForEachPair(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		one, two := save(f, "echo 1 >a"), save(f, "mkdir d; echo 2 >d/b")
		b := git.Version("100644 " + resolve(f, ":d/b"))
		r := f.Open()
		var pairs [][2]git.ID
		var want [][]git.Change
		for range 1000 { // more than a pipe holds
			pairs = append(pairs, [2]git.ID{one, two}, [2]git.ID{two, two}, [2]git.ID{two, one})
			want = append(want, []git.Change{{Path: "d/b", New: b}}, nil, []git.Change{{Path: "d/b", Old: b}})
		}
		for _, bad := range []git.ID{git.ID(strings.Repeat("1", len(one))), b.ID(), "", "end\n"} {
			if _, err := r.Diffs(append([][2]git.ID{{one, bad}}, pairs...)); err == nil {
				t.Errorf("%q passed for a tree", bad)
			}
		}
		if got := must(r.Diffs(pairs)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v", got[:3])
		}
	})
}

func BenchmarkDiffs(b *testing.B) {
	f := testenv.NewRepo(b)
	var script strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter a <a> 1 +0000\ndata 0\nM 100644 inline %d/%d\ndata 0\n", i%40, i)
	}
	must(git.NewCommand(f.Dir, f.Env, "fast-import", "--quiet").Input([]byte(script.String())).Output())
	commits := must(f.Open().Commits([]git.ID{resolve(f, "main")}, nil))
	var pairs [][2]git.ID
	for i, c := range commits[1:] {
		pairs = append(pairs, [2]git.ID{commits[i].Tree, c.Tree})
	}
	for b.Loop() {
		must(f.Open().Diffs(pairs))
	}
}
