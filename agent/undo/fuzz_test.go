package undo

import (
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"rein/internal/disk"
	"rein/internal/testenv"
)

// Whichever of a store's files is damaged, the store can be read, and shows no content that was never kept.
// Nothing here applies a plan or takes a snapshot, since a made-up path could lie anywhere.
func FuzzDamagedStore(f *testing.F) {
	repo := testenv.NewRepo(f)
	top := disk.Resolve(repo.Dir)
	tree := Tree{Top: top, store: storeOf(f.TempDir(), top), env: repo.Env, limits: limits{age: time.Hour, total: 1 << 30}}
	session, call := Session{Agent: "test", ID: "one", Here: tree}, Call{Command: "tidy", Opaque: true}
	repo.Write("mine", "my work\n")
	session.Before(call, false)
	repo.Sh("rm mine")
	session.After(call)
	names := []string{activityFile, snapshotFile, stepFile(1)}
	sound := make([][]byte, len(names))
	for i, name := range names {
		var err error
		if sound[i], err = os.ReadFile(tree.store.path(name)); err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), sound[i])
		f.Add(uint8(i), sound[i][:len(sound[i])/2])
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		contents := slices.Clone(sound)
		contents[int(which)%len(names)] = content
		for i, name := range names {
			if err := os.WriteFile(tree.store.path(name), contents[i], 0o600); err != nil {
				t.Fatal(err)
			}
		}
		tree.Standing()
		for _, r := range []Request{{}, {To: 1}, {Lost: 1}, {Paths: []Path{"mine"}}} {
			_, _ = tree.Select(r)
		}
		from := tree.sources(nil)
		defer from.close()
		for _, c := range tree.NewestStep().Changes {
			if !c.Before.isStored() {
				continue
			}
			if kept, err := from.open(c.Before); err == nil {
				data, _ := io.ReadAll(kept)
				if _ = kept.Close(); string(data) != "my work\n" {
					t.Errorf("%+v holds %q", c.Before, data)
				}
			}
		}
	})
}
