package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

// Each index is tried with its tree noted, and after each way of making that note stale.
func TestTheStagedTreeIsGits(t *testing.T) {
	const files = `mkdir a b; for f in a/1 a/12 a/123 a/1234 a/12345 a/123456 a/1234567 a/12345678 b/c "b/$(printf %0200d 0)" c; do echo $f >$f; done
		git add -A; git commit -qm start; `
	for _, form := range []struct {
		options []string
		script  string
		noted   bool // it must be read without git
	}{
		{nil, "", true},
		{[]string{"--object-format=sha256"}, "", true},
		{nil, "git update-index --skip-worktree a/12", true},
		{nil, "git update-index --index-version 4 --skip-worktree a/12", true},
		{nil, "git config index.threads 2", true},
		{nil, "git sparse-checkout set --sparse-index b", false},
		{nil, "git update-index --split-index", false},
	} {
		f := testenv.NewRepo(t, form.options...)
		f.Sh(files + form.script)
		repo := f.Open()
		for _, change := range []string{"echo new >b/c; git add b/c", "git rm -q c", "git update-index --chmod=+x b/c", "touch b/d; git add -N b/d"} {
			intent := strings.Contains(change, "-N")
			if intent && strings.Contains(form.script, "sparse") {
				continue // git 2.39 crashes on this
			}
			f.Sh("git write-tree; " + change)
			got, err := repo.StagedTree()
			want := git.ID(strings.TrimSpace(f.Git("write-tree")))
			if again, _ := repo.StagedTree(); err != nil || got != want || again != want {
				t.Fatalf("%s; %s: got %s, then %s, want %s: %v", form.script, change, got, again, want, err)
			}
			index, _ := os.ReadFile(filepath.Join(repo.GitDir, "index"))
			if noted := git.NotedTree(index, len(want)/2); noted != want && (noted != "" || form.noted && !intent) {
				t.Errorf("%s; %s: the noted tree is %q", form.script, change, noted)
			}
		}
	}
}

func FuzzNotedTree(f *testing.F) {
	id := strings.Repeat("i", 20)
	for _, version := range []string{"\x02", "\x04"} {
		f.Add([]byte("DIRC\x00\x00\x00" + version + "\x00\x00\x00\x01" + strings.Repeat("\x00", 64) + "TREE\x00\x00\x00\x19\x001 0\n" + id + id))
	}
	f.Fuzz(func(t *testing.T, index []byte) {
		tree := git.NotedTree(index, len(id))
		if _, ok := git.ParseID(string(tree)); tree != "" && !ok {
			t.Errorf("got %q", tree)
		}
	})
}
