package gate_test

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rein/internal/testenv"
	"rein/notes"
)

// TestMain makes the property tests seeded and quick. For a longer search:
//
//	go test ./gate -run Property -rapid.checks=500 -rapid.seed=0
func TestMain(m *testing.M) {
	checks := strconv.Itoa(testenv.Size(4, 20))
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const (
	files, cellsPerFile = 3, 4
	cells               = files * cellsPerFile
)

// A game plays git operations on the branches main and topic. The even cells are
// main's and the odd ones topic's, so they share files and never conflict.
type game struct {
	project
	t        *rapid.T
	edits    int
	approved []delta
}

func newGame(t *rapid.T) *game {
	g := &game{project: newProject(t, "ann"), t: t}
	g.write(content{})
	g.commit("Start")
	g.Git("switch", "--quiet", "--create", "topic")
	return g
}

// write lays the cells out with enough lines between them to merge cleanly.
func (g *game) write(c content) {
	for file := range files {
		var text strings.Builder
		for cell := file * cellsPerFile; cell < (file+1)*cellsPerFile; cell++ {
			fmt.Fprintf(&text, "cell %d %d\nafter %[1]d\nbeyond %[1]d\n", cell, c[cell])
		}
		g.Write(fmt.Sprintf("dir%d/file%d", file%2, file), text.String())
	}
}

func (g *game) read(revision string) content {
	c := content{}
	for line := range strings.Lines(g.Git("grep", "-h", "^cell", revision)) {
		fields := strings.Fields(line)
		cell, _ := strconv.Atoi(fields[1])
		c[cell], _ = strconv.Atoi(fields[2])
	}
	return c
}

func (g *game) edit(parity int) {
	c := g.read("HEAD")
	for _, half := range rapid.SliceOfN(rapid.IntRange(0, cells/2-1), 1, 2).Draw(g.t, "cells") {
		g.edits++
		c[2*half+parity] = g.edits
	}
	g.write(c)
	g.Git("add", "--all")
}

// approveStaged does what `rein review approve` does before a commit.
func (g *game) approveStaged() {
	tree := g.Git("write-tree")
	g.approved = append(g.approved, between(g.read("HEAD"), g.read(tree)))
	g.sign("ann", notes.Hand, notes.Approve, tree)
}

func (g *game) base() string { return g.Git("merge-base", "main", "topic") }

func (g *game) ahead() int {
	n, _ := strconv.Atoi(g.Git("rev-list", "--count", "--first-parent", "main..topic"))
	return n
}

// try undoes an operation that conflicts.
func (g *game) try(args ...string) {
	if _, ok := g.Try(args...); !ok {
		g.Try(args[0], "--abort")
	}
}

type move struct {
	name string
	play func(*game)
}

// honest moves are reviewed work, and the rewrites that must keep it covered.
var honest = []move{
	{"approve and commit", func(g *game) {
		g.edit(1)
		g.approveStaged()
		g.commit("Work")
	}},
	{"approve and amend", func(g *game) {
		if g.ahead() > 0 && g.Git("log", "-1", "--format=%s") == "Work" {
			g.edit(1)
			g.approveStaged()
			g.Git("commit", "--quiet", "--amend", "--no-edit")
		}
	}},
	{"commit twice and approve the branch", func(g *game) {
		for range 2 {
			g.edit(1)
			g.commit("Work")
		}
		g.approved = append(g.approved, between(g.read(g.base()), g.read("topic")))
		g.sign("ann", notes.Hand, notes.Approve, "main..topic")
	}},
	{"move the base", func(g *game) {
		g.Git("switch", "--quiet", "main")
		g.edit(0)
		if rapid.Bool().Draw(g.t, "with a record") {
			g.approveStaged()
		}
		g.commit("Base")
		g.Git("switch", "--quiet", "topic")
	}},
	{"rebase", func(g *game) { g.try("rebase", "--quiet", "main") }},
	{"merge the base in", func(g *game) { g.try("merge", "--quiet", "--no-edit", "main") }},
	{"reword", func(g *game) {
		if g.ahead() > 0 {
			g.Git("commit", "--quiet", "--amend", "--allow-empty", "-m", "Reworded")
		}
	}},
	{"squash", func(g *game) {
		g.Git("reset", "--quiet", "--soft", g.base())
		g.commit("Squashed")
	}},
	{"squash as a forge does", func(g *game) {
		tree := g.Git("merge-tree", "--write-tree", "main", "topic")
		g.Git("reset", "--quiet", "--hard", g.Git("commit-tree", "-p", "main", "-m", "Squashed", tree))
	}},
	{"merge as a forge does", func(g *game) {
		if g.ahead() > 0 {
			tree := g.Git("merge-tree", "--write-tree", "main", "topic")
			g.Git("reset", "--quiet", "--hard", g.Git("commit-tree", "-p", "main", "-p", "topic", "-m", "Merged", tree))
		}
	}},
}

// careless moves bring in content that nobody approved, or may.
var careless = []move{
	{"commit unreviewed", func(g *game) {
		g.edit(1)
		g.commit("Sneaked")
	}},
	{"amend unreviewed", func(g *game) {
		if g.ahead() > 0 {
			g.edit(1)
			g.Git("commit", "--quiet", "--amend", "--no-edit")
		}
	}},
	{"commit a part", func(g *game) {
		g.edit(1)
		g.approveStaged()
		g.Git("restore", "--source=HEAD", "--staged", "--worktree", "dir1")
		g.commit("Part")
	}},
	{"revert", func(g *game) { g.try("revert", "--no-edit", "HEAD") }},
	{"drop a commit", func(g *game) {
		if g.ahead() > 1 {
			g.try("rebase", "--quiet", "--onto", "HEAD~2", "HEAD~1")
		}
	}},
	{"keep the tree on a newer base", func(g *game) {
		g.Git("reset", "--quiet", "--hard", g.Git("commit-tree", "-p", "main", "-m", "Undoing", "topic^{tree}"))
	}},
	{"merge, keeping only this side", func(g *game) { g.try("merge", "--quiet", "--no-edit", "--strategy=ours", "main") }},
}

func (g *game) play(moves []move, check func()) {
	for range rapid.IntRange(4, 9).Draw(g.t, "moves") {
		m := moves[rapid.IntRange(0, 1<<20).Draw(g.t, "move")%len(moves)]
		g.t.Logf("%s", m.name)
		m.play(g)
		check()
	}
}

func TestPropertyApprovedWorkSurvivesRewrites(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		g := newGame(t)
		honest[0].play(g)
		g.play(honest, func() {
			if v := g.verify(); !v.OK() {
				t.Fatalf("approved work was refused: %+v\n%s", v.Problems, g.Git("log", "--graph", "--stat", "--format=%h %t %s", "main", "topic"))
			}
		})
	})
}

func TestPropertyUnapprovedContentNeverVerifies(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		g := newGame(t)
		honest[0].play(g)
		g.play(append(careless[:len(careless):len(careless)], honest...), func() {
			if _, mergeable := g.Try("merge-tree", "--write-tree", "main", "topic"); !mergeable {
				t.Skip("the branches conflict")
			}
			if g.verify().OK() && !explains(g.approved, g.read(g.base()), g.read("topic")) {
				t.Fatalf("this verified, and nobody approved it: %v", between(g.read(g.base()), g.read("topic")))
			}
		})
	})
}
