package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"rein/internal/git"
	"rein/notes"
)

// editedFile is pathOf(0), which every project has.
const editedFile = "module0/package0/file0.go"

// pathOf puts 20 files in a folder, and 20 of those folders in another.
func pathOf(file int) string {
	return fmt.Sprintf("module%d/package%d/file%d.go", file/400, file/20%20, file%20)
}

// writeHistory adds the files and the approved commits to main.
func writeHistory(dir string, env []string, s shape, team []member) error {
	repo, err := git.OpenEnv(dir, env)
	if err != nil {
		return err
	}
	defer repo.Close()
	if err := repo.Command("fast-import", "--quiet").Input(importScript(s, team)).Run(); err != nil {
		return err
	}
	records, err := approvals(repo, s, team)
	if err != nil {
		return err
	}
	return notes.New(repo, notes.Reviews).Append(records...)
}

func importScript(s shape, team []member) []byte {
	var b bytes.Buffer
	start := time.Now().Unix() - int64(s.commits+1)*60
	commit := func(n int) {
		fmt.Fprintf(&b, "commit refs/heads/main\ncommitter Someone <%s> %d +0000\ndata <<END\nMake change %d\nEND\n",
			team[n%len(team)].email, start+int64(n)*60, n)
	}
	write := func(file, version int) {
		fmt.Fprintf(&b, "M 100644 inline %s\ndata <<END\nconst file%d = %d\nEND\n", pathOf(file), file, version)
	}
	commit(0)
	b.WriteString("from refs/heads/main^0\n")
	for file := range s.files {
		write(file, 0)
	}
	b.WriteString("reset refs/tags/base\nfrom refs/heads/main\n")
	random := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= s.commits; n++ {
		commit(n)
		write(random.IntN(s.files), n)
	}
	return b.Bytes()
}

// approvals signs each commit's change as its author would before committing
// it, and as their colleagues would afterwards.
func approvals(repo *git.Repo, s shape, team []member) ([]notes.Signed, error) {
	tip, err := repo.Resolve("main")
	if err != nil {
		return nil, err
	}
	adoption, err := repo.Resolve("base~")
	if err != nil {
		return nil, err
	}
	commits, err := repo.Commits([]git.ID{tip}, []git.ID{adoption})
	if err != nil {
		return nil, err
	}
	pairs := make([][2]git.ID, s.commits)
	for i := range pairs {
		pairs[i] = [2]git.ID{commits[i].Tree, commits[i+1].Tree}
	}
	changes, err := repo.Diffs(pairs)
	if err != nil {
		return nil, err
	}
	var records []notes.Signed
	for i, c := range commits[1:] {
		for _, m := range team {
			r := notes.Record{Kind: notes.Approve, Base: commits[i].Tree, Tree: c.Tree, By: m.email, Files: changes[i],
				Branch: "main", Tip: commits[i].ID}
			if m.email != c.Author {
				r.Makers = [][2]string{{c.Author, c.Committer}}
			}
			signed, err := notes.Sign(r, m.signer, notes.Hand)
			if err != nil {
				return nil, err
			}
			records = append(records, signed)
		}
	}
	return records, nil
}
