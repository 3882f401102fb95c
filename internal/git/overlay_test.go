package git_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
)

// The trees that rein builds from a status must be the ones that git would
// commit, or an approval would be stale on arrival.
func TestTreesMatchGit(t *testing.T) {
	names := []string{"a", "a/b", "a/b/c", "a.b", "d/e f", "d/é,1", "crlf.txt", "-x"}
	edits := []string{
		`clear; echo $N >"$P"`, `clear; printf "$N\r\n" >"$P"`, `clear; ln -s $N "$P"`, `rm -rf "$P"`, `chmod +x "$P"`,
		`git add -A -- "$P"`, `git add -N -- "$P"`, `git rm -q --cached -rf -- "$P"`, `git add -A; git commit -qm x`,
		`echo "* text=auto" >.gitattributes`, `git config core.fileMode false`,
		`clear; git init -q "$P"; git -C "$P" commit -q --allow-empty -m $N`,
	}
	const functions = `clear() { rm -rf "$P"; d=$(dirname "$P"); [ -d "$d" ] && [ ! -L a ] && [ ! -L "$d" ] || { rm -rf a; mkdir -p "$d"; }; }`
	for seed := range uint64(testenv.Size(1, 3)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, f := rand.New(rand.NewPCG(seed, 1)), testenv.NewRepo(t)
			for step := range 30 {
				edit := fmt.Sprintf("P='./%s' N=%d; %s", names[random.IntN(len(names))], step, edits[random.IntN(len(edits))])
				t.Log(edit)
				f.Sh(functions + "; (" + edit + ") 2>/dev/null || true")
				compareTrees(t, f)
			}
		})
	}
}

func TestAFolderInPlaceOfAFile(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Sh("echo 1 >a; echo 1 >b; git add a b; git commit -qm x; rm a b; mkdir a b; echo 2 >a/c")
	compareTrees(t, f)
}

func compareTrees(t *testing.T, f testenv.Folder) {
	repo, err := git.OpenEnv(f.Dir, f.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	status, err := repo.StartStatus()()
	if err != nil {
		t.Fatal(err)
	}
	var untracked []string
	if len(status.Untracked) > 0 {
		if untracked, err = repo.Untracked(nil, status.Untracked...); err != nil {
			t.Fatal(err)
		}
	}
	for add, build := range map[string]func() (git.ID, error){
		"true":       func() (git.ID, error) { return repo.StagedTreeOf(status) },
		"git add -u": func() (git.ID, error) { return repo.WorkTreeOf(status, nil) },
		"git add -A": func() (git.ID, error) { return repo.WorkTreeOf(status, untracked) },
	} {
		want := f.Sh(`export GIT_INDEX_FILE=$PWD/.git/copy; rm -f .git/copy; cp -p .git/index .git/copy 2>/dev/null || true; ` + add + ` 2>/dev/null; git write-tree`)
		if got, err := build(); err != nil || string(got) != want {
			t.Fatalf("after %s: got %s, %v; want %s\n%s", add, got, err, want, f.Git("status", "--porcelain=v2"))
		}
	}
}
