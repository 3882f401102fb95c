package queue

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rein/gate/review"
	"rein/internal/git"
	"rein/notes"
)

// TestMain seeds the property tests. The command line can still choose another seed.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

func TestRecordsLeadToAFileOnlyWithNoStepMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := func(from, to int) git.Change {
			return git.Change{Path: "a", Old: git.Version(fmt.Sprint(from)), New: git.Version(fmt.Sprint(to))}
		}
		n := rapid.IntRange(1, 12).Draw(t, "steps")
		var records []*notes.Entry
		for i := range n {
			records = append(records, &notes.Entry{Record: notes.Record{Files: []git.Change{step(i, i+1)}}})
		}
		records = rapid.Permutation(records).Draw(t, "order")
		if !leadsTo(records, step(0, n)) {
			t.Fatal("every step is approved, and the whole is not")
		}
		if leadsTo(records[1:], step(0, n)) || leadsTo(records, step(n, 0)) {
			t.Fatal("a step that nobody approved is covered")
		}
	})
}

func TestTheNewerTwinStandsForBoth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The commits make one line, and their dates may be anything.
		g := &graph{index: map[git.ID]int{}}
		for i, when := range rapid.SliceOfN(rapid.Int64Range(0, 3), 1, 6).Draw(t, "dates") {
			id, parent := git.ID(fmt.Sprint(i)), git.ID(fmt.Sprint(i-1))
			g.commits = append(g.commits, git.Commit{ID: id, Parents: []git.ID{parent}, Author: "ann@example.com", Committed: when})
			g.index[id], g.holders = i, append(g.holders, nil)
		}
		at := rapid.SliceOfN(rapid.IntRange(0, len(g.commits)-1), 3, 3).Draw(t, "tips")
		var refs []git.Ref
		for i, name := range []string{"refs/heads/a/b", "refs/remotes/fork/a/b", "refs/remotes/origin/a/b"} {
			refs = append(refs, git.Ref{Name: name, ID: g.commits[at[i]].ID})
		}
		if kept := g.withoutTwins(refs, review.BranchName); len(kept) != 1 || kept[0].ID != g.commits[slices.Max(at)].ID {
			t.Fatalf("kept %d, the first at %s", len(kept), kept[0].ID)
		}
	})
}

func TestAge(t *testing.T) {
	const day = 24 * time.Hour
	for age, want := range map[time.Duration]string{
		-day: "just now", 59 * time.Second: "just now", time.Minute: "1 minute ago", 47 * time.Hour: "47 hours ago",
		2 * day: "2 days ago", 100 * day: "3 months ago", 800 * day: "2 years ago",
	} {
		if got := (Row{}).Age(time.Time{}.Add(age)); got != want {
			t.Errorf("%v is %q, not %q", age, got, want)
		}
	}
}
