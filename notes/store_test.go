package notes_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"golang.org/x/crypto/ssh"

	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

func treeID(n int) notes.ID { return notes.ID(fmt.Sprintf("%02x%038x", n%256, n)) }

func statement(t testing.TB, kind notes.Kind, tree notes.ID, path string) notes.Signed {
	t.Helper()
	key, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	files := []notes.File{{Path: path, New: git.Version("100644 " + treeID(7))}}
	signed, err := notes.Sign(notes.Record{Kind: kind, Tree: tree, Base: treeID(999), Files: files}, notes.NewSigner(key), notes.Hand)
	must(t, err)
	return signed
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func storeIn(f testenv.Folder) *notes.Store { return notes.New(f.Open(), notes.Reviews) }

func wantStates(t *testing.T, s *notes.Store, tree notes.ID, want ...notes.State) {
	t.Helper()
	entries, err := s.Read(tree)
	var got []notes.State
	for _, e := range entries {
		got = append(got, e.State)
	}
	if slices.Sort(got); err != nil || !slices.Equal(got, want) {
		t.Fatalf("the note on %s holds %v, %v; want %v", tree.Short(), got, err, want)
	}
}

func TestGoGitReadsTheNotes(t *testing.T) {
	repo := testenv.NewRepo(t)
	want := map[string]string{}
	// A large batch is stored in a pack, and a small one loose.
	for _, size := range []int{300, 3} {
		var batch []notes.Signed
		for i := 1; i <= size; i++ {
			r := statement(t, notes.Approve, treeID(i), fmt.Sprint(size))
			batch = append(batch, r)
			want[string(r.Tree)] += string(r.Line) + "\n"
		}
		must(t, storeIn(repo).Append(batch...))
	}
	storage := filesystem.NewStorage(osfs.New(filepath.Join(repo.Dir, ".git")), cache.NewObjectLRUDefault())
	ref, err := storage.Reference(plumbing.ReferenceName(notes.Reviews))
	must(t, err)
	commit, err := object.GetCommit(storage, ref.Hash())
	must(t, err)
	files, err := commit.Files()
	must(t, err)
	must(t, files.ForEach(func(f *object.File) error {
		tree := strings.ReplaceAll(f.Name, "/", "")
		text, err := f.Contents()
		if text != want[tree] {
			t.Errorf("%s holds %q", f.Name, text)
		}
		delete(want, tree)
		return err
	}))
	if len(want) > 0 {
		t.Errorf("%d notes are missing", len(want))
	}
}

func TestAnyFanOutIsRead(t *testing.T) {
	repo, id := testenv.NewRepo(t), string(treeID(1))
	var edits []git.Edit
	for _, path := range []string{id, id[:2] + "/" + id[2:], id[:2] + "/" + id[2:4] + "/" + id[4:], "README"} {
		edits = append(edits, git.Edit{Path: path, Data: statement(t, notes.Approve, treeID(1), path).Line})
	}
	must(t, repo.Open().CommitEdits(string(notes.Reviews), nil, "Mixed", edits))
	s := storeIn(repo)
	wantStates(t, s, treeID(1), notes.Valid, notes.Valid, notes.Valid)

	repo.Git("notes", "--ref=rein/reviews", "append", "-m", string(statement(t, notes.Approve, treeID(1), "by git").Line), id)
	must(t, s.Append(statement(t, notes.Approve, treeID(1), "by rein")))
	wantStates(t, s, treeID(1), slices.Repeat([]notes.State{notes.Valid}, 5)...)
	if shown := repo.Git("notes", "--ref=rein/reviews", "show", id); strings.Count(shown, `"sig"`) != 5 {
		t.Errorf("git shows %s", shown)
	}
}

func TestUnknownLinesSurviveAppendAndSync(t *testing.T) {
	ann, bob, server := testenv.NewRepo(t), testenv.NewRepo(t), testenv.NewRepo(t, "--bare")
	foreign := []string{`{"v":2,"kind":"approve","files":{}}`, `{"v":1,"kind":"later"}`, "a remark"}
	ann.Git("notes", "--ref=rein/reviews", "add", "-m", strings.Join(foreign, "\n"), string(treeID(1)))
	for _, clone := range []testenv.Folder{bob, ann} {
		clone.Git("remote", "add", "origin", server.Dir)
		s := storeIn(clone)
		must(t, s.Append(statement(t, notes.Approve, treeID(1), clone.Dir)))
		must(t, notes.With("origin", s).Sync())
	}
	wantStates(t, storeIn(server), treeID(1), notes.Unknown, notes.Unknown, notes.Unknown, notes.Valid, notes.Valid)
	stored := strings.Split(server.Git("notes", "--ref=rein/reviews", "show", string(treeID(1))), "\n")
	for _, line := range foreign {
		if !slices.Contains(stored, line) {
			t.Errorf("%s is not in %q", line, stored)
		}
	}
}

func TestFailingWriteIsNotRetriedForLong(t *testing.T) {
	repo := testenv.NewRepo(t)
	repo.Write(".git/refs/notes", "a file where a folder belongs")
	trace := filepath.Join(repo.Dir, "trace")
	repo.Env = append(repo.Env, "GIT_TRACE="+trace)
	if err := storeIn(repo).Append(statement(t, notes.Approve, treeID(1), "a")); err == nil {
		t.Fatal("the write was acknowledged")
	}
	log, err := os.ReadFile(trace)
	if n := bytes.Count(log, []byte("built-in: git fast-import")); err != nil || n != 3 {
		t.Errorf("%d attempts, %v", n, err)
	}
}

func TestDamagedRejectionIsIndexedAfterARead(t *testing.T) {
	s := storeIn(testenv.NewRepo(t))
	r := statement(t, notes.Reject, treeID(1), "a")
	r.Line = bytes.Replace(r.Line, []byte(`"by":""`), []byte(`"by":"x"`), 1)
	must(t, s.Append(r))
	wantStates(t, s, treeID(1), notes.Damaged)
	if leads, err := s.Objections("a"); err != nil || len(leads) != 1 {
		t.Errorf("got %v, %v", leads, err)
	}
}

// FuzzParse holds that nothing is valid except what was signed.
func FuzzParse(f *testing.F) {
	signed := statement(f, notes.Approve, treeID(1), "\"\xff")
	original := notes.Parse(signed.Tree, signed.Line)[0]
	if original.State != notes.Valid || original.Files[0].Path != "\"\xff" {
		f.Fatalf("read back as %+v", original)
	}
	for _, seed := range []string{string(signed.Line) + "\r\n\n", "{", "null", `{"v":2}`, `,"sig":"`, `{"v":1,"kind":"reject","files":[{"path":"\""}]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, note []byte) {
		before := bytes.Clone(note)
		for _, e := range notes.Parse(signed.Tree, note) {
			if e.State == notes.Valid && (e.Key != original.Key || e.Kind != original.Kind || e.Base != original.Base || !slices.Equal(e.Files, original.Files)) {
				t.Fatalf("valid: %s", e.Line)
			}
		}
		if !bytes.Equal(note, before) {
			t.Fatal("the note was changed")
		}
	})
}
