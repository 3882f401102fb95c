package clean

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	for range 25 {
		f.Sh(changes("a", "b", "a/a", "b/a", "node_modules/p/a", "node_modules/p/b") + "git add -A")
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
