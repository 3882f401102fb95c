package main

import (
	"path/filepath"
	"testing"

	"rein/internal/testenv"
)

// Main moves under two pull requests. The first merges cleanly, and the second conflicts.
const twoPulls = `
	edit() { sed "s/^$1\$/$2/" f >g; mv g f; git commit -qam "$2"; }
	seq 30 >f; git add f; git commit -qm Start
	git switch -qc clean; edit 1 one; edit 5 five
	git switch -qc clash main; edit 20 vingt
	git switch -q main; edit 20 twenty
	git merge -q --no-ff -m 'Merge pull request #1' clean
	git merge -q --no-ff -m 'Merge pull request #2' -X theirs clash`

func TestEachWayCountsItsLandings(t *testing.T) {
	testenv.Heavy(t)
	f := testenv.NewRepo(t)
	f.Sh(twoPulls)
	src, err := readSource(f.Dir, 2)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	rein, err := buildRein(dir)
	if err != nil {
		t.Fatal(err)
	}
	for way := range ways {
		r, err := replay(src, way, filepath.Join(dir, way), rein)
		if err != nil {
			t.Fatal(err)
		}
		if r.tried != 2 || r.conflicting != 1 || r.passed != [settings]int{1, 1} || r.faults() != 0 || r.audits[0].processes == 0 {
			t.Errorf("got\n%s", r)
		}
	}
}
