package gate

import (
	"container/heap"
	"slices"

	"rein/internal/git"
)

// A node is a commit under judgement. Commits outside the graph are exempt.
type node struct {
	git.Commit
	order int  // parents come first
	hints []ID // nil until they are read
}

type graph struct {
	nodes []*node
	byID  map[ID]*node
	trees map[ID]bool
}

func newGraph(commits []git.Commit) *graph {
	g := &graph{nodes: make([]*node, len(commits)), byID: make(map[ID]*node, len(commits))}
	for i, c := range commits {
		g.nodes[i] = &node{Commit: c, order: i}
		g.byID[c.ID] = g.nodes[i]
	}
	return g
}

// holds reports whether some commit has the tree.
func (g *graph) holds(tree ID) bool {
	if g.trees == nil {
		g.trees = make(map[ID]bool, len(g.nodes))
		for _, n := range g.nodes {
			g.trees[n.Tree] = true
		}
	}
	return g.trees[tree]
}

func (g *graph) tip() *node { return g.nodes[len(g.nodes)-1] }

// A branch is what a tip adds to other commits: git's others..tip.
type branch struct {
	members []*node // parents first
	bases   []ID    // where it meets them; some exempt ones may be redundant
}

// branch walks back from tip and others together, children first, until all
// that is left is held by others.
func (g *graph) branch(tip *node, others []ID) branch {
	const (
		fromTip = 1 << iota
		fromOthers
		belowBase
	)
	var b branch
	var queue nodeQueue
	var exempt []ID
	marks := map[ID]int{}
	open := 0 // queued commits that may still be members or bases
	isOpen := func(mark int) bool { return mark&fromTip != 0 && mark&belowBase == 0 }
	paint := func(id ID, mark int) {
		old := marks[id]
		marks[id] |= mark
		n := g.byID[id]
		switch {
		case n == nil && old == 0:
			exempt = append(exempt, id)
		case n != nil && old == 0:
			heap.Push(&queue, n)
		}
		if n != nil && isOpen(old) {
			open--
		}
		if n != nil && isOpen(marks[id]) {
			open++
		}
	}
	paint(tip.ID, fromTip)
	for _, id := range others {
		paint(id, fromOthers)
	}
	for open > 0 {
		n, _ := heap.Pop(&queue).(*node)
		mark := marks[n.ID]
		if isOpen(mark) {
			open--
			if mark&fromOthers == 0 {
				b.members = append(b.members, n)
			} else {
				b.bases, mark = append(b.bases, n.ID), mark|belowBase
			}
		}
		for _, p := range n.Parents {
			paint(p, mark)
		}
	}
	for _, id := range exempt {
		if isOpen(marks[id]) {
			b.bases = append(b.bases, id)
		}
	}
	slices.Reverse(b.members)
	return b
}

// A step is a commit on a branch's spine and the parent that the spine came by.
type step struct {
	*node
	from ID // empty for a root commit
}

// spine returns a path from one of the branch's bases to its tip, by first
// parents where those lead to one. Every other member enters through a merge.
func (g *graph) spine(b branch) []step {
	leads := make(map[ID]bool, len(b.members))
	for _, id := range b.bases {
		leads[id] = true
	}
	through := func(n *node) (ID, bool) {
		for _, p := range n.Parents {
			if leads[p] {
				return p, true
			}
		}
		return "", len(n.Parents) == 0 && len(b.bases) == 0
	}
	for _, n := range b.members {
		_, leads[n.ID] = through(n)
	}
	var steps []step
	for n := b.members[len(b.members)-1]; n != nil; {
		from, _ := through(n)
		steps = append(steps, step{n, from})
		if n = g.byID[from]; from == "" || slices.Contains(b.bases, from) {
			break
		}
	}
	slices.Reverse(steps)
	return steps
}

type nodeQueue []*node

func (q nodeQueue) Len() int           { return len(q) }
func (q nodeQueue) Less(i, j int) bool { return q[i].order > q[j].order }
func (q nodeQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }

func (q *nodeQueue) Push(x any) {
	n, _ := x.(*node)
	*q = append(*q, n)
}

func (q *nodeQueue) Pop() any {
	n := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return n
}
