package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"rein/internal/git"
)

const (
	fewestMerges = 1000
	oldestFork   = 50 // merges before its own
	earlierFiles = 1000
)

// writeEarlierHistory starts a repository with the history from before rein.
func (l *lab) writeEarlierHistory(dir string, s shape) error {
	if _, err := l.sh(dir, "git init -q --template= ."); err != nil {
		return err
	}
	repo, err := git.OpenEnv(dir, l.env)
	if err != nil {
		return err
	}
	defer repo.Close()
	return repo.Command("fast-import", "--quiet").Input(earlierScript(s)).Run()
}

// earlierScript merges branches of two commits, which have forked at different times. They make at least
// as many commits as come after them, so that a larger project also has a longer past.
func earlierScript(s shape) []byte {
	merges := max(fewestMerges, s.commits/3)
	start := time.Now().Unix() - int64(s.commits+3*merges+2)*60
	var b bytes.Buffer
	marks := 0
	commit := func(file, version int, parents ...int) int {
		marks++
		fmt.Fprintf(&b, "commit refs/heads/main\nmark :%d\n", marks)
		fmt.Fprintf(&b, "committer Someone <earlier@example.com> %d +0000\n", start+int64(marks)*60)
		fmt.Fprintf(&b, "data <<END\nMake earlier change %d\nEND\n", marks)
		for i, parent := range parents {
			fmt.Fprintf(&b, "%s :%d\n", []string{"from", "merge"}[i], parent)
		}
		fmt.Fprintf(&b, "M 100644 inline %s\ndata <<END\nconst earlier = %d\nEND\n", pathOf(file), version)
		return marks
	}
	random := rand.New(rand.NewPCG(5, 6))
	landed := []int{commit(0, 0)}
	for n := range merges {
		file := random.IntN(min(s.files, earlierFiles))
		fork := landed[max(0, n-random.IntN(oldestFork))]
		draft := commit(file, 2*n+1, fork)
		final := commit(file, 2*n+2, draft)
		landed = append(landed, commit(file, 2*n+2, landed[n], final))
	}
	return b.Bytes()
}
