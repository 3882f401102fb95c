package verify

import (
	"cmp"
	"container/heap"
	"slices"
)

// A node is a commit under judgement. Commits outside the graph are exempt.
type node struct {
	Commit
	order int // parents come first
}

type graph struct {
	nodes []*node
	byID  map[ID]*node
	// firstMaking holds the order of the first commit that makes a change between two trees.
	firstMaking map[Original]int
}

func newGraph(commits []Commit) *graph {
	g := &graph{nodes: make([]*node, len(commits)), byID: make(map[ID]*node, len(commits)), firstMaking: make(map[Original]int, len(commits))}
	for i, c := range commits {
		g.nodes[i] = &node{Commit: c, order: i}
		g.byID[c.ID] = g.nodes[i]
		if len(c.Parents) == 1 && g.byID[c.Parents[0]] != nil {
			change := Original{g.byID[c.Parents[0]].Tree, c.Tree}
			g.firstMaking[change] = cmp.Or(g.firstMaking[change], i)
		}
	}
	return g
}

// Bases returns the commits that a list of commits builds on. Some may hold others.
func Bases(commits []Commit) []ID {
	g := newGraph(commits)
	return g.branch(g.tip(), nil).bases
}

// holds reports whether a commit of the graph is n, or descends from it.
func (g *graph) holds(tip ID, n *node) bool {
	seen := map[ID]bool{}
	for todo := []ID{tip}; len(todo) > 0; todo = todo[1:] {
		next := g.byID[todo[0]]
		if next == n {
			return true
		}
		if next != nil && next.order > n.order && !seen[next.ID] {
			seen[next.ID] = true
			todo = append(todo, next.Parents...)
		}
	}
	return false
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
				b.bases = append(b.bases, n.ID)
				mark |= belowBase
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
