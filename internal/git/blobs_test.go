package git_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

func readBlobs(r *git.Repo, ids []git.ID, limit int64) (got []string) {
	err := r.ReadBlobs(ids, limit, func(i int, data []byte, ok bool) error {
		got = append(got, fmt.Sprintf("%d %t %s", i, ok, data))
		return nil
	})
	return must(got, err)
}

func TestReadBlobsAnswersForEveryIDInOrder(t *testing.T) {
	inEachFormat(t, func(t *testing.T, f testenv.Folder) {
		tree := save(f, "printf 1234 >four; printf 12345 >five; : >empty")
		four, r := resolve(f, ":four"), f.Open()
		missing := git.ID(strings.Repeat("1", len(tree)))
		ids := []git.ID{missing, four, resolve(f, ":five"), resolve(f, ":empty"), r.EmptyTree, must(r.ScratchBlob([]byte("new"))), four, "", "a\nb"}
		want := []string{"0 false ", "1 true 1234", "2 false ", "3 true ", "4 false ", "5 true new", "6 true 1234", "7 false ", "8 false "}
		stop := errors.New("stop")
		if err := r.ReadBlobs(ids[1:], 4, func(int, []byte, bool) error { return stop }); !errors.Is(err, stop) {
			t.Errorf("got %v", err)
		}
		if got := readBlobs(r, ids, 4); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestReadBlobsFetchesForAPartialCloneOnce(t *testing.T) {
	f := testenv.NewRepo(t)
	save(f, "for n in 0 1 2 3 4 5; do printf $n >$n; done")
	f.Sh(`git config uploadpack.allowFilter true; git clone -q --bare --filter=blob:none "file://$PWD" ../partial`)
	blob := func(name string) git.ID { return resolve(f, ":"+name) }
	partial := f.In("../partial")
	r := partial.Open()
	got := readBlobs(r, []git.ID{blob("0"), blob("1"), blob("2")}, 9)
	packs := partial.Sh("ls objects/pack/*.pack | wc -l")
	if !slices.Equal(got, []string{"0 true 0", "1 true 1", "2 true 2"}) || strings.TrimSpace(packs) != "2" {
		t.Errorf("got %q, with %s packs", got, packs)
	}
	// An id that the server lacks must not hide those that it has.
	got = readBlobs(r, []git.ID{git.ID(strings.Repeat("1", 40)), blob("3"), blob("4")}, 9)
	if !slices.Equal(got, []string{"0 false ", "1 true 3", "2 true 4"}) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkReadBlobs(b *testing.B) {
	f := testenv.NewRepo(b)
	for i := range 1000 {
		f.Write(fmt.Sprint(i), strings.Repeat(fmt.Sprintf("line %9d\n", i), 2000))
	}
	tree, r := save(f, "git add -A; git repack -qad"), f.Open()
	var ids []git.ID
	for _, c := range must(r.Diff(r.EmptyTree, tree)) {
		ids = append(ids, c.New.ID())
	}
	for b.Loop() {
		if err := r.ReadBlobs(ids, 1<<20, func(int, []byte, bool) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
