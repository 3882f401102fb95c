package notes_test

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"rein/internal/git"
	"rein/internal/testenv"
	"rein/notes"
)

// Worktrees whose policies differ move the trail back and forth, while others write to it.
func TestMovingTheTrailLosesNoEntry(t *testing.T) {
	const writers, each = 2, 10
	folder := testenv.NewRepo(t)
	var all sync.WaitGroup
	for _, move := range []func(*git.Repo) error{notes.ShareTrail, notes.HideTrail} {
		repo := folder.Open()
		all.Go(func() {
			for range each {
				_ = move(repo) // one that a writer gets in the way of is made up for below
			}
		})
	}
	for w := range writers {
		store := notes.New(folder.Open(), notes.Trail)
		var entries []notes.Signed
		for i := range each {
			entries = append(entries, statement(t, notes.Approve, treeID(1), fmt.Sprint(w, "-", i)))
		}
		all.Go(func() {
			for _, entry := range entries {
				if err := store.Append(entry); err != nil {
					t.Error(err)
				}
			}
		})
	}
	all.Wait()
	repo := folder.Open()
	must(t, notes.HideTrail(repo))
	entries, err := notes.New(repo, notes.Trail).Read(treeID(1))
	if err != nil || len(entries) != writers*each {
		t.Errorf("%d entries are left: %v", len(entries), err)
	}
	if state, err := notes.Survey(repo); err != nil || state != (notes.RefState{PrivateTrail: true}) {
		t.Errorf("the refs stand as %+v: %v", state, err)
	}
}

func TestThePrivateTrailIsPacked(t *testing.T) {
	repo := testenv.NewRepo(t).Open()
	store := notes.New(repo, notes.Trail)
	must(t, store.Append(statement(t, notes.Approve, treeID(1), "first")))
	// Fill the one folder from which the number of loose objects is estimated.
	for i, stored := 0, 0; stored < 8; i++ {
		if data := fmt.Append(nil, i); repo.BlobID(data)[:2] == "17" {
			must(t, repo.Private().Command("hash-object", "-w", "--stdin").Input(data).Run())
			stored++
		}
	}
	must(t, store.Append(statement(t, notes.Approve, treeID(1), "second")))
	if packs, _ := filepath.Glob(filepath.Join(repo.Private().GitDir, "objects/pack/*.pack")); len(packs) == 0 {
		t.Error("nothing was packed")
	}
	wantStates(t, store, treeID(1), notes.Valid, notes.Valid)
}
