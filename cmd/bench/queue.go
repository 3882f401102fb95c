package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"time"

	"rein/internal/git"
	"rein/notes"
)

const queueBranches = 1000

// queueShape is a project of its own, since no other row should meet these branches.
var queueShape = shape{1000, 1001, 2}

// queueRows time a clone that has fetched many of a colleague's branches.
func queueRows() []row {
	const (
		forget   = "rm -f .git/rein/queue.v1.json"
		moveMain = "git update-ref refs/remotes/origin/main $(git commit-tree -p origin/main -m On origin/main^{tree})"
		waiting  = "Waiting for your review"
	)
	branches := contender{name: "git branch -av", command: "git branch -av"}
	var all []row
	for _, c := range []contender{
		{name: "review queue", command: "rein review queue", says: waiting},
		{name: "review queue after a landing", before: moveMain, command: "rein review queue", says: waiting},
		{name: "review queue for the first time", before: forget, command: "rein review queue", says: waiting},
		{name: "status", command: "rein status", says: "rein review queue"},
	} {
		all = append(all, row{
			name: c.name + ", 1000 branches", shape: queueShape, setUp: reinHooks, fill: writeBranches, reuses: true,
			rounds: 11, memory: true, rein: c, peer: branches,
		})
	}
	return all
}

// writeBranches starts a branch of three commits at each of main's last commits. Their author has approved each commit.
func writeBranches(l *lab, clone string) error {
	repo, err := git.OpenEnv(clone, l.env)
	if err != nil {
		return err
	}
	defer repo.Close()
	main, err := repo.Resolve("origin/main")
	if err != nil {
		return err
	}
	starts, err := repo.FirstParents(main, "", queueBranches)
	if err != nil {
		return err
	}
	var script bytes.Buffer
	random := rand.New(rand.NewPCG(3, 4))
	for n, start := range starts {
		fmt.Fprintf(&script, "reset refs/remotes/origin/work-%d\nfrom %s\n", n, start.ID)
		for step := range int64(3) {
			fmt.Fprintf(&script, "commit refs/remotes/origin/work-%d\ncommitter Bob <bob@example.com> %d +0000\n", n, start.Committed+step)
			fmt.Fprintf(&script, "data <<END\nTake step %d of work %d\nEND\n", step, n)
			fmt.Fprintf(&script, "M 100644 inline %s\ndata <<END\nconst work = %d\nEND\n", pathOf(random.IntN(queueShape.files)), n)
		}
	}
	if err := repo.Command("fast-import", "--quiet", "--force").Input(script.Bytes()).Run(); err != nil {
		return err
	}
	if err := approveBranches(repo, main, starts); err != nil {
		return err
	}
	return repo.Command("gc", "--quiet").Run()
}

func approveBranches(repo *git.Repo, main git.ID, starts []git.Commit) error {
	refs, err := repo.Refs("refs/remotes/origin/work-*")
	if err != nil {
		return err
	}
	tips := make([]git.ID, len(refs))
	for i, ref := range refs {
		tips[i] = ref.ID
	}
	commits, err := repo.Commits(tips, []git.ID{main})
	if err != nil {
		return err
	}
	team, err := newTeam(2)
	if err != nil {
		return err
	}
	trees := map[git.ID]git.ID{}
	for _, c := range starts {
		trees[c.ID] = c.Tree
	}
	records := make([]notes.Signed, len(commits))
	for i, c := range commits {
		trees[c.ID] = c.Tree
		r := notes.Record{Kind: notes.Approve, Base: trees[c.Parents[0]], Tree: c.Tree, By: c.Author, Branch: "main", Tip: main}
		r.Time = time.Unix(c.Committed, 0)
		r.Files, err = repo.Diff(r.Base, r.Tree)
		if err != nil {
			return err
		}
		if records[i], err = notes.Sign(r, team[1].signer, notes.Hand); err != nil {
			return err
		}
	}
	return notes.New(repo, notes.Reviews).Append(records...)
}
