package clean

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rein/internal/disk"
	"rein/internal/git"
	"rein/internal/testenv"
)

// Whatever a run does to the checkout, the next one finds the same files as in a new checkout.
func TestAReusedCheckoutIsLikeANewOne(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Sh("echo node_modules >.gitignore; mkdir -p node_modules/p; echo 1 >node_modules/p/a; ln -s p node_modules/q")
	repo, random := f.Open(), rand.New(rand.NewPCG(1, 2))
	changes := func(names ...string) (script string) {
		steps := []string{
			"rm -rf N; echo $$ >N", "rm -rf N; echo $$ >N", "echo 2 >N", "rm -rf N", "rm -rf N; mkdir -p N; echo 3 >N/a", "mkdir -p N",
			"rm -rf N; ln -s nowhere N", "test -f N && chmod +x N",
		}
		for range 5 {
			step := strings.ReplaceAll(steps[random.IntN(len(steps))], "N", names[random.IntN(len(names))])
			script += "(" + step + ") 2>/dev/null || true; "
		}
		return script
	}
	for round := range 36 {
		// Every third round checks the same tree out again.
		if round%3 < 2 {
			f.Sh(changes("a", "b", "a/a", "b/a", "node_modules/p/a", "node_modules/p/b") + "git add -A")
		}
		tree := git.ID(f.Git("write-tree"))
		reused, fresh := checkOut(t, repo, tree), checkOut(t, repo, tree)
		if got, want := filesIn(t, reused.Files()), filesIn(t, fresh.Files()); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		damage := changes("a", "b", "c", "a/a", "b/a", "a/.git", "node_modules", "node_modules/p", "node_modules/p/a")
		f.Sh("cd '" + reused.Files() + "' || exit; " + damage)
		if err := fresh.empty(); err != nil {
			t.Fatal(err)
		}
		reused.Release()
		fresh.Release()
	}
}

// Two installs can give a file the same size and time, so a spare must bring no copy of one.
func TestASpareBringsOnlyTheTreesFiles(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Sh(`echo one >a; git add a; git commit -qm a
		for n in 1 2; do
			git worktree add -q --detach ../$n/shop; mkdir ../$n/shop/node_modules
			echo $n >../$n/shop/node_modules/p; touch -t 200001010000 ../$n/shop/node_modules/p
		done; sleep 0.05`)
	tree := git.ID(f.Git("write-tree"))
	worktree := func(n string) *git.Repo {
		repo, err := git.OpenEnv(filepath.Join(f.Open().WorkTree, "..", n, "shop"), f.Env)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(repo.Close)
		return repo
	}
	first := checkOut(t, worktree("1"), tree)
	f.Sh("cd '" + first.Files() + "'; mkdir .mypy_cache; touch .mypy_cache/old")
	written, err := os.Open(filepath.Join(first.Files(), "a")) // while it is open, no new file gets its number
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = written.Close() }()
	PassOn(worktree("1"))
	if !disk.Exists(first.Files()) {
		t.Fatal("a checkout was passed on while it was in use")
	}
	first.Release()
	PassOn(worktree("1"))

	second, fresh := checkOut(t, worktree("2"), tree), checkOut(t, worktree("2"), tree)
	defer second.Release()
	defer fresh.Release()
	if got, want := filesIn(t, second.Files()), filesIn(t, fresh.Files()); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	then, _ := written.Stat()
	if now, _ := os.Stat(filepath.Join(second.Files(), "a")); !os.SameFile(then, now) {
		t.Error("the tree's file was written again")
	}
}

func checkOut(t *testing.T, repo *git.Repo, tree git.ID) *Slot {
	contents, err := repo.Contents(tree)
	if err != nil {
		t.Fatal(err)
	}
	slot, err := Checkout(repo, contents, "", Survey(repo.WorkTree, contents, nil))
	if err != nil {
		t.Fatal(err)
	}
	return slot
}

func filesIn(t *testing.T, top string) map[string]string {
	files := map[string]string{}
	err := filepath.WalkDir(top, func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == top+"/.git" {
			return fs.SkipDir
		}
		info, err := d.Info()
		content, _ := os.ReadFile(name)
		target, _ := os.Readlink(name)
		files[name[len(top):]] = (info.Mode() &^ 0o077).String() + string(content) + target
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAPackageMapStillReachesYarnsCache(t *testing.T) {
	m := mirror{moves: []move{{"/home/ann/shop", "/cache/1/files/shop"}}}
	for from, want := range map[string]string{
		"./packages/own/": "./packages/own/",
		"./.yarn/__virtual__/own-1f/1/packages/own/": "./.yarn/__virtual__/own-1f/1/packages/own/",
		"../.yarn/a.zip/":                         "../../../../home/ann/.yarn/a.zip/",
		"./.yarn/__virtual__/a-1f/2/.yarn/a.zip/": "./.yarn/__virtual__/a-1f/5/home/ann/.yarn/a.zip/",
	} {
		const key = `"packageLocation": "`
		if got := m.movePackageMap(key+from+`",`, "/home/ann/shop", "/cache/1/files/shop"); got != key+want+`",` {
			t.Errorf("%s: got %s, want %s", from, got, want)
		}
	}
}

func TestTheFileThatAFailureMentionsIsTheFirstSuspect(t *testing.T) {
	f := testenv.NewRepo(t)
	f.Sh("mkdir src; touch src/index.js; git add -A; mkdir -p build dist gen/api lib; " +
		"touch .env build/out.o dist/index.js gen/api/a.go lib/tax.py src/limits.ts src/old.pyc src/données.csv")
	contents, err := f.Open().Contents(git.ID(f.Git("write-tree")))
	if err != nil {
		t.Fatal(err)
	}
	extras := Survey(f.Open().WorkTree, contents, nil)
	for output, want := range map[string]string{
		"import lib.tax\nNo module named 'lib'":               "lib/tax.py",
		"No module named 'old'":                               "src/old.pyc",
		"Cannot find module './limits' from 'src/index.js'":   "src/limits.ts",
		"Cannot find module '/cache/shop/dist/index.js'":      "dist/index.js",
		"no required module provides package a.com/b/gen/api": "gen/api",
		"cat: données.csv: No such file\r\n":                  "src/données.csv",
		"the build failed at index.js:3":                      ".env",
	} {
		if got := extras.Suspects(output)[0]; got.Path != want || got.Mentioned != (want != ".env") {
			t.Errorf("%q: got %v, want %s", output, got, want)
		}
	}
}
