package notes_test

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

var indexedPaths = []string{"a", "src/a", "src/b", "lib/c", "caf\xe9\n.txt"}

func indexFolder(repo testenv.Folder) string {
	return filepath.Join(repo.Dir, ".git/rein/index-3-reviews")
}

// randomRecord draws from few values, so that records share trees, times and rows.
func randomRecord(random *rand.Rand) notes.Signed {
	r := notes.Record{
		Kind: []notes.Kind{notes.Approve, notes.Commit, notes.Reject}[random.IntN(3)],
		Tree: treeID(1 + random.IntN(4)), Base: treeID(10 + random.IntN(3)),
		Time: time.Unix(int64(1000+random.IntN(3)), 0).UTC(),
	}
	for _, file := range slices.Sorted(slices.Values(indexedPaths)) {
		if random.IntN(3) == 0 {
			r.Files = append(r.Files, notes.File{Path: file, New: git.Version("100644 " + treeID(random.IntN(2)+1))})
		}
	}
	key := sure(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	return sure(notes.Sign(r, notes.NewSigner(key), notes.Hand))
}

// leadsFromNotes works out an answer without the index. It expects records that
// have no old versions and no growth, and that differ in time by whole seconds.
func leadsFromNotes(s *notes.Store, matches func(notes.Kind, string) bool) []notes.Lead {
	var leads []notes.Lead
	for _, e := range slices.Concat(sure(s.Peek(sure(s.Trees())...))...) {
		for _, f := range e.Files {
			if matches(e.Kind, f.Path) {
				leads = append(leads, notes.Lead{Tree: e.Tree, Old: notes.DigestOf(f.Old), New: notes.DigestOf(f.New), Time: uint32(e.Time.Unix())})
			}
		}
	}
	slices.SortFunc(leads, func(a, b notes.Lead) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.New, a.New), cmp.Compare(b.Tree, a.Tree))
	})
	return slices.Compact(leads)
}

func wantAnswersFromNotes(t *testing.T, s *notes.Store, files ...string) {
	t.Helper()
	for _, file := range files {
		want := leadsFromNotes(s, func(kind notes.Kind, p string) bool { return kind != notes.Reject && p == file })
		if got, err := s.Leads(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("leads of %q: %v, %v; want %v", file, got, err, want)
		}
		want = leadsFromNotes(s, func(kind notes.Kind, p string) bool { return kind == notes.Reject && path.Base(p) == path.Base(file) })
		if got, err := s.Objections(file); err != nil || !slices.Equal(got, want) {
			t.Errorf("objections to %q: %v, %v; want %v", file, got, err, want)
		}
	}
	want := len(leadsFromNotes(s, func(kind notes.Kind, _ string) bool { return kind == notes.Reject })) > 0
	if got, err := s.HasObjections(); err != nil || got != want {
		t.Errorf("has objections: %t, %v; want %t", got, err, want)
	}
}

// A vandal damages the index, and remembers every version of its files.
type vandal struct {
	random   *rand.Rand
	versions map[string][][]byte
}

func (v vandal) damage(folder string) string {
	files := sure(filepath.Glob(filepath.Join(folder, "*")))
	for _, file := range files {
		data, _ := os.ReadFile(file)
		v.versions[file] = append(v.versions[file], data)
	}
	if len(files) == 0 {
		return "nothing"
	}
	pick := func() string { return files[v.random.IntN(len(files))] }
	file := pick()
	data, _ := os.ReadFile(file)
	put := func(data []byte) { _ = os.RemoveAll(file); _ = os.WriteFile(file, data, 0o666) }
	ways := map[string]func(){
		"remove":   func() { _ = os.RemoveAll(file) },
		"empty":    func() { put(nil) },
		"zero":     func() { put(make([]byte, len(data))) },
		"truncate": func() { put(data[:v.random.IntN(len(data)+1)]) },
		"lengthen": func() { put(slices.Concat(data, data[:v.random.IntN(len(data)+1)])) },
		"garble": func() {
			if len(data) > 0 {
				data[v.random.IntN(len(data))] ^= 1 << v.random.IntN(8)
				put(data)
			}
		},
		"swap": func() {
			other := pick()
			swapped, _ := os.ReadFile(other)
			put(swapped)
			_ = os.WriteFile(other, data, 0o666)
		},
		"restore":          func() { put(v.versions[file][v.random.IntN(len(v.versions[file]))]) },
		"make unreadable":  func() { _ = os.Chmod(file, 0) },
		"make a folder of": func() { _ = os.RemoveAll(file); _ = os.MkdirAll(filepath.Join(file, "inside"), 0o777) },
		"make a file of the folder around": func() {
			_ = os.RemoveAll(folder)
			_ = os.WriteFile(folder, data, 0o666)
		},
	}
	way := slices.Sorted(maps.Keys(ways))[v.random.IntN(len(ways))]
	ways[way]()
	return way + " " + filepath.Base(file)
}

func TestPropertyIndexDependsOnlyOnTheNotes(t *testing.T) {
	for seed := range uint64(testenv.Size(1, 4)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			repo := testenv.NewRepo(t)
			opened := repo.Open()
			v := vandal{random, map[string][][]byte{}}
			var tips []string
			for step := 0; step < 150 && !t.Failed(); step++ {
				s := notes.New(opened, notes.Reviews)
				switch n := random.IntN(10); {
				case n < 3 || len(tips) == 0:
					must(t, s.Append(randomRecord(random), randomRecord(random)))
					tips = append(tips, string(sure(opened.Resolve(string(notes.Reviews)))))
				case n == 3:
					repo.Git("update-ref", string(notes.Reviews), tips[random.IntN(len(tips))])
				case n == 4:
					must(t, s.ReadAt(notes.ID(tips[random.IntN(len(tips))])))
				case n < 8:
					t.Log(step, v.damage(indexFolder(repo)))
				}
				// Few questions leave some damage unnoticed while the index moves on,
				// and some damage comes between two questions.
				for range random.IntN(3) {
					wantAnswersFromNotes(t, s, indexedPaths[random.IntN(len(indexedPaths))])
					if random.IntN(8) == 0 {
						t.Log(step, v.damage(indexFolder(repo)))
					}
				}
			}
			wantAnswersFromNotes(t, storeIn(repo), indexedPaths...)
		})
	}
}

func TestIndexServesConcurrentWriters(t *testing.T) {
	repo := testenv.NewRepo(t)
	var writers sync.WaitGroup
	for seed := range uint64(4) {
		s, random := storeIn(repo), rand.New(rand.NewPCG(seed, 0))
		writers.Go(func() {
			for range 10 {
				if err := s.Append(randomRecord(random)); err != nil {
					t.Error(err)
				}
				if seed == 0 {
					_ = os.RemoveAll(indexFolder(repo))
				}
				wantAnswersFromNotes(t, s, indexedPaths...)
			}
		})
	}
	writers.Wait()
	wantAnswersFromNotes(t, storeIn(repo), indexedPaths...)
}

func TestIndexWorksInAReadOnlyRepository(t *testing.T) {
	for _, damage := range []string{"true", "rm -r .git/rein", "for log in .git/rein/index-*/??; do : >$log; done"} {
		repo, random := testenv.NewRepo(t), rand.New(rand.NewPCG(1, 0))
		for range 3 {
			s := storeIn(repo)
			sure(s.HasObjections())
			must(t, s.Append(randomRecord(random), randomRecord(random), randomRecord(random)))
		}
		repo.Sh(damage + "; chmod -R a-w .git")
		wantAnswersFromNotes(t, storeIn(repo), indexedPaths...)
		repo.Sh("chmod -R u+w .git")
	}
}

func TestIndexOutlivesPrunedNotes(t *testing.T) {
	repo := testenv.NewRepo(t)
	s := storeIn(repo)
	must(t, s.Append(statement(t, notes.Reject, treeID(1), "a")))
	sure(s.HasObjections())
	repo.Sh("git update-ref -d refs/notes/rein/reviews; git reflog expire --expire=now --all; git gc -q --prune=now")
	s = storeIn(repo)
	must(t, s.Append(statement(t, notes.Approve, treeID(2), "a")))
	wantAnswersFromNotes(t, s, "a")
}

func TestIndexIsRebuiltOnlyAfterDamage(t *testing.T) {
	repo := testenv.NewRepo(t)
	var batch []notes.Signed
	for n := 1; n <= 300; n++ {
		batch = append(batch, statement(t, notes.Reject, treeID(n), "a"))
	}
	must(t, storeIn(repo).Append(batch...))
	wantRebuild := func(after string, want bool) {
		t.Helper()
		s, rebuilt := storeIn(repo), false
		s.Progress = func(int, int) { rebuilt = true }
		if leads := sure(s.Objections("moved/a")); rebuilt != want || len(leads) < len(batch) {
			t.Errorf("after %s: %d leads, rebuilt: %t", after, len(leads), rebuilt)
		}
	}
	grow := func() { must(t, storeIn(repo).Append(statement(t, notes.Reject, treeID(1), "b"))) }
	wantRebuild("no index", true)
	wantRebuild("no change", false)
	grow()
	wantRebuild("a new record", false)
	repo.Git("update-ref", string(notes.Reviews), string(notes.Reviews)+"^")
	wantRebuild("a rewind", false)
	for _, file := range sure(filepath.Glob(filepath.Join(indexFolder(repo), "*"))) {
		must(t, os.Remove(file))
		must(t, os.Mkdir(file, 0o777))
		grow()
		wantRebuild("damage to "+strings.TrimPrefix(file, repo.Dir), true)
		wantRebuild("the repair", false)
	}
}

func BenchmarkIndex(b *testing.B) {
	repo := testenv.NewRepo(b)
	var batch []notes.Signed
	for n := 1; n <= 20_000; n++ {
		batch = append(batch, statement(b, notes.Approve, treeID(n), fmt.Sprint(n%1000)))
	}
	s := storeIn(repo)
	must(b, s.Append(batch...))
	tip := notes.ID(repo.Git("rev-parse", string(notes.Reviews)))
	ask := func() {
		must(b, s.ReadAt(tip))
		sure(s.HasObjections())
		sure(s.Leads("7"))
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			must(b, os.RemoveAll(filepath.Join(repo.Dir, ".git/rein")))
			ask()
		}
	})
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			ask()
		}
	})
}
