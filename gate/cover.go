package gate

import (
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// A span is a stretch of history that one proof has to account for.
type span struct {
	from, to ID   // trees
	onto     []ID // the commits that it builds on
	commits  func() []*node
}

// A proof is the approvals that account for a span.
type proof struct {
	state State
	edges []edge
}

// An edge is a record and the use that it was put to.
type edge struct {
	*notes.Entry
	claim
}

// A coverage is the answer to one rule.
type coverage struct {
	covered bool
	start   ID            // the tree that the branch starts from
	bases   []ID          // and the commits
	reached ID            // the newest tree that approvals lead to
	since   []*node       // the commits after that
	onto    []ID          // and what they build on
	proofs  map[ID]*proof // by commit; one that has none is unreviewed
	edges   []edge        // the approvals that lead from start to reached
}

// maxSpan bounds how far back a commit looks for a carried range that ends on
// it. The tip always looks all the way.
const maxSpan = 100

// cover applies a rule to all the commits under judgement.
func (j *judge) cover(r rule) coverage {
	return j.coverBranch(r, j.branch(j.tip(), nil), map[ID]*proof{})
}

// A walk is the state of one pass along a branch's spine. Position 0 is the
// start, and position i is the tree after steps[i-1].
type walk struct {
	*judge
	rule    rule
	branch  branch
	steps   []step
	start   ID
	proofs  map[ID]*proof
	sides   map[int][]*node // what a merge at a position brings in
	at      map[ID]int      // the position of each tree that a span may start from
	arrival []*arrival      // how each covered position is reached
}

type arrival struct {
	from  int
	edges []edge
}

func (j *judge) coverBranch(r rule, b branch, proofs map[ID]*proof) coverage {
	start := j.settle(&b)
	if j.err != nil {
		return coverage{}
	}
	w := walk{judge: j, rule: r, branch: b, steps: j.spine(b), start: start, proofs: proofs, sides: map[int][]*node{}}
	w.at = map[ID]int{start: 0}
	w.arrival = append(make([]*arrival, 0, len(w.steps)+1), &arrival{})
	last := 0
	for i := 1; i <= len(w.steps); i++ {
		a := w.takeStep(i)
		if a == nil && !r.eachCommit {
			a = w.takeSpan(i, last)
		}
		w.arrival = append(w.arrival, a)
		if a != nil {
			last = i
		}
		if earlier, seen := w.at[w.tree(i)]; !seen || a != nil || w.arrival[earlier] == nil {
			w.at[w.tree(i)] = i
		}
	}
	c := coverage{covered: last == len(w.steps), start: start, bases: b.bases, proofs: proofs}
	rest := w.span(last, len(w.steps))
	c.reached, c.onto, c.since = rest.from, rest.onto, rest.commits()
	for i := last; i > 0; i = w.arrival[i].from {
		c.edges = append(c.edges, w.arrival[i].edges...)
	}
	return c
}

func (w *walk) tree(position int) ID {
	if position == 0 {
		return w.start
	}
	return w.steps[position-1].Tree
}

func (w *walk) span(from, to int) span {
	s := span{from: w.tree(from), to: w.tree(to), onto: w.branch.bases}
	if from > 0 {
		s.onto = []ID{w.steps[from-1].ID}
	}
	s.commits = func() []*node {
		var commits []*node
		for i := from + 1; i <= to; i++ {
			commits = append(append(commits, w.sides[i]...), w.steps[i-1].node)
		}
		return commits
	}
	return s
}

// takeStep accounts for one commit on its own. A merge is its sides, each judged
// as a change to the parents before it, and then whatever it adds to them.
func (w *walk) takeStep(i int) *arrival {
	s := w.steps[i-1]
	a, ok := &arrival{from: i - 1}, w.arrival[i-1] != nil
	others := []ID{s.from}
	for _, parent := range s.Parents {
		if n := w.byID[parent]; n != nil && parent != s.from {
			if side := w.graph.branch(n, others); len(side.members) > 0 {
				c := w.coverBranch(w.rule, side, w.proofs)
				w.sides[i] = append(w.sides[i], side.members...)
				a.edges, ok = append(a.edges, c.edges...), ok && c.covered
			}
		}
		others = append(others, parent)
	}
	p := w.explainCommit(w.rule, s.node)
	if p == nil {
		return nil
	}
	if w.proofs[s.ID] = p; !ok {
		return nil
	}
	a.edges = append(a.edges, p.edges...)
	return a
}

// takeSpan accounts for several commits at once, ending at position i.
func (w *walk) takeSpan(i, last int) *arrival {
	// With several merge bases, only the start holds all that the target has, so
	// only a span from there to the tip shows everything that would land.
	isTip := i == len(w.steps)
	usable := func(from int) bool {
		return len(w.branch.bases) < 2 || from == 0 && isTip ||
			from > 0 && !slices.ContainsFunc(w.steps[from:i], func(s step) bool { return len(s.Parents) > 1 })
	}
	// A merge that drops a side may end on an approved tree, and is still a choice
	// that someone has to have seen.
	end := w.steps[i-1].node
	unresolved := len(end.Parents) > 1 && w.proofs[end.ID] == nil
	var starts []int
	for _, tree := range append([]ID{w.tree(i)}, bases(w.note(w.tree(i)))...) {
		if from, ok := w.at[tree]; ok {
			starts = append(starts, from)
		}
	}
	// A commit that was approved where it stands is not the end of a rebased range.
	if own := w.proofs[end.ID]; isTip || i-last <= maxSpan && (own == nil || own.state != Approved) {
		starts = append(starts, last)
	}
	if isTip {
		starts = append(starts, 0)
	}
	for k, from := range starts {
		alreadyTried := slices.Contains(starts[:k], from) || from == i-1 && len(end.Parents) < 2
		if alreadyTried || !usable(from) {
			continue
		}
		s := w.span(from, i)
		p := w.explain(w.rule, s)
		if p != nil && unresolved && (len(p.edges) == 0 || end.ID == "") {
			p = w.direct(w.rule, s)
		}
		if p == nil {
			continue
		}
		for _, n := range s.commits() {
			if n == end && len(p.edges) > 0 {
				w.proofs[n.ID] = p
			} else if w.proofs[n.ID] == nil {
				w.proofs[n.ID] = &proof{InRange, p.edges}
			}
		}
		if w.arrival[from] != nil {
			return &arrival{from, p.edges}
		}
	}
	return nil
}

func bases(entries []*notes.Entry) []ID {
	trees := make([]ID, len(entries))
	for i, e := range entries {
		trees[i] = e.Base
	}
	return trees
}

func (j *judge) spanOf(n *node) span {
	return span{j.before(n), n.Tree, n.Parents, func() []*node { return []*node{n} }}
}

func (j *judge) explainCommit(r rule, n *node) *proof {
	if j.isCleanMerge(n) {
		return &proof{state: Merged}
	}
	s := j.spanOf(n)
	p := j.explain(r, s)
	if len(n.Parents) < 2 || p == nil || p.state != Exempt {
		return p
	}
	// Taking one side of a conflict can leave no difference, and is still a choice.
	if merged := j.automerge(n); !merged.Clean && (r.watches == nil || slices.ContainsFunc(merged.Conflicts, r.watches)) {
		return j.direct(r, s)
	}
	return p
}

// explain proves that approvals account for the span, or returns nil.
func (j *judge) explain(r rule, s span) *proof {
	if s.from == s.to {
		return &proof{state: Exempt}
	}
	if p := j.direct(r, s); p != nil {
		return p
	}
	files := r.watched(j.diff(s.from, s.to))
	if j.err != nil {
		return nil
	}
	if len(files) == 0 {
		return &proof{state: Exempt}
	}
	edges := j.peel(r, s, s.from, files)
	if edges == nil {
		edges = j.stacked(r, s)
	}
	if edges == nil {
		edges = j.replayed(r, s, files)
	}
	if edges == nil {
		return nil
	}
	return &proof{Carried, edges}
}

// direct finds an approval of exactly this span. What it vouches for is read
// from the trees, not from the signer's list.
func (j *judge) direct(r rule, s span) *proof {
	c := j.claimOf(s)
	for _, e := range j.note(s.to) {
		if e.State == notes.Valid && e.Base == s.from && r.accepts(e, c) {
			return &proof{Approved, []edge{{e, c}}}
		}
	}
	return nil
}

func (j *judge) claimOf(s span) claim {
	return claim{files: func() []git.Change { return j.diff(s.from, s.to) }, commits: s.commits}
}
