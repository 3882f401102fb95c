package verify

import (
	"slices"

	"rein/notes"
)

// A Proof is how the records account for a span.
type Proof struct {
	State State
	Edges []Edge
	// Reviews are all the approvals that count on those edges.
	Reviews []Review

	inside  bool          // the commit passes only along with later ones
	parts   map[ID]*Proof // by commit, where the span was proved in parts
	since   []ID
	others  []*Proof // for a count above one, those that remain without some of its people
	consent []Edge   // for this branch, where the Edges are for another
}

// An Edge is a record, and the use that it was put to.
type Edge struct {
	*notes.Entry
	Span Span
	// Applied is the change that really lands on its word. Nil is all of the span's.
	Applied []File
}

// A Coverage says how far proofs lead across a span.
type Coverage struct {
	Gaps   []Span
	Edges  []Edge        // those that lead across the rest
	Proofs map[ID]*Proof // by commit; one that has none is unreviewed
}

// A prover returns the proof of a span, or nil.
type prover func(Span) (*Proof, error)

// A reach says where a crossing ends.
type reach bool

const (
	wholeWay   reach = true
	toFirstGap reach = false
)

// A crossing is one walk along a span.
type crossing struct {
	*Verifier
	span     Span
	prove    prover
	reach    reach
	proofs   map[ID]*Proof
	arrivals []*arrival // by position; nil where a range was taken as a whole
	tried    map[Range]bool
}

// An arrival is how the walk came to a position.
type arrival struct {
	from  int
	edges []Edge
	isGap bool
}

// cross walks from the span's first tree to its last. It takes each step on its own
// proof. Where a step has none, it looks for a range around the step that has.
func (v *Verifier) cross(s Span, prove prover, reach reach) (Coverage, error) {
	return v.crossWith(s, prove, reach, map[ID]*Proof{})
}

func (v *Verifier) crossWith(s Span, prove prover, reach reach, proofs map[ID]*Proof) (Coverage, error) {
	c := crossing{Verifier: v, span: s, prove: prove, reach: reach, proofs: proofs,
		arrivals: make([]*arrival, s.Len()+1), tried: map[Range]bool{}}
	c.arrivals[0] = &arrival{}
	gapStart := 0
	for at := 0; at < len(s.steps); {
		next, err := c.advance(at, gapStart)
		if err != nil {
			return Coverage{}, err
		}
		if next > at {
			at, gapStart = next, next
			continue
		}
		if reach == toFirstGap {
			return Coverage{Gaps: []Span{s.Part(at, at+1)}, Proofs: proofs}, nil
		}
		c.arrivals[at+1] = &arrival{from: at, isGap: true}
		at++
	}
	return c.retrace(), nil
}

// longGap is the number of unreviewed steps in a row after which the search
// gets cheap, so that a long unreviewed branch is refused quickly.
const longGap = 8

// advance returns the next position that a proof leads to, or at if there is none.
func (c *crossing) advance(at, gapStart int) (int, error) {
	if next, err := c.takeNamedRest(at); next > at || err != nil {
		return next, err
	}
	effort := c.span.Effort
	if at-gapStart >= longGap {
		effort = max(effort, QuickSearch)
	}
	if next, err := c.stepOn(at, effort); next > at || err != nil {
		return next, err
	}
	ranges, err := c.history.Ranges(c.span, at, gapStart)
	if err != nil {
		return at, err
	}
	return c.leap(at, ranges...)
}

// takeNamedRest is a short cut across a merge's side, from a position to the end. Most branches
// are approved as a whole and merged as they stand, so no step needs the search for a replay.
func (c *crossing) takeNamedRest(at int) (int, error) {
	rest := Range{at, c.span.Len()}
	if !c.span.isSide || c.searchesSides || c.span.Effort == NoSearch || !c.isUsable(rest) {
		return at, nil
	}
	entries, err := c.history.Note(c.span.To)
	isOfRest := func(e *notes.Entry) bool { return e.Base == c.span.tree(at) && len(e.Via) > 0 }
	if err != nil || !slices.ContainsFunc(entries, isOfRest) {
		return at, err
	}
	whole := c.span.Part(rest.From, rest.To)
	whole.Effort = NoSearch
	if p, err := c.prove(whole); p == nil || p.State != Approved {
		return at, err
	}
	quick, err := c.crossWith(whole, c.prove, c.reach, c.proofs)
	if err != nil || len(quick.Gaps) > 0 {
		return at, err
	}
	c.arrivals[rest.To] = &arrival{from: at, edges: quick.Edges}
	return rest.To, nil
}

// stepOn takes the step after a position on its own proof.
func (c *crossing) stepOn(at int, effort Effort) (int, error) {
	step := c.span.Part(at, at+1)
	step.Effort = effort
	edges, ok, err := c.takeStep(step)
	if err != nil || !ok {
		return at, err
	}
	c.arrivals[at+1] = &arrival{from: at, edges: edges}
	return at + 1, nil
}

// leap takes the first of the ranges that holds the step after a position, and has a proof.
func (c *crossing) leap(at int, ranges ...Range) (int, error) {
	for _, r := range ranges {
		if r.From > at || r.To <= at || c.tried[r] || !c.isUsable(r) {
			continue
		}
		c.tried[r] = true
		part := c.span.Part(r.From, r.To)
		p, err := c.prove(part)
		if err != nil {
			return at, err
		}
		if p != nil {
			c.arrivals[r.To] = &arrival{from: r.From, edges: p.Edges}
			c.label(part, p)
			return r.To, nil
		}
	}
	return at, nil
}

func (c *crossing) isUsable(r Range) bool {
	part := c.span.Part(r.From, r.To)
	if c.arrivals[r.From] == nil || part.isOneCommit() {
		return false
	}
	// With several merge bases, only the start holds all that the target has, so
	// only a range from there to the tip shows everything that would land.
	if len(c.span.Onto) < 2 || part.Len() == c.span.Len() {
		return true
	}
	return r.From > 0 && !slices.ContainsFunc(part.steps, func(s step) bool { return len(s.Parents) > 1 })
}

// takeStep accounts for one commit. A merge is its sides, each crossed as a change
// to the parents before it, and then whatever it adds to them.
func (c *crossing) takeStep(s Span) (edges []Edge, ok bool, err error) {
	own, err := c.Own(s.Last())
	if err != nil {
		return nil, false, err
	}
	own.meets, own.Effort = s.meets, s.Effort
	ok = true
	for _, side := range s.steps[0].sides {
		side.meets, side.Effort, side.isSide = s.meets, s.Effort, true
		if side, err = c.mergedInto(side, s.From, own.From); err != nil {
			return nil, false, err
		}
		covered, err := c.crossWith(side, c.prove, c.reach, c.proofs)
		if err != nil {
			return nil, false, err
		}
		edges = append(edges, covered.Edges...)
		ok = ok && len(covered.Gaps) == 0
	}
	p := &Proof{State: Merged}
	if len(own.Onto) < 2 || !own.IsEmpty() {
		if p, err = c.prove(own); p == nil {
			return nil, false, err
		}
	}
	c.proofs[s.Last().ID] = p
	return append(edges, p.Edges...), ok, nil
}

// label gives each commit of a range its share of the range's proof.
func (c *crossing) label(s Span, p *Proof) {
	inside := &Proof{State: InRange, Edges: p.Edges, Reviews: p.Reviews}
	for _, commit := range s.Commits() {
		switch {
		case p.parts != nil && commit == s.Last():
			c.proofs[commit.ID] = p.parts[commit.ID]
		case p.parts != nil && c.proofs[commit.ID] == nil:
			part := *p.parts[commit.ID]
			part.inside = true
			c.proofs[commit.ID] = &part
		case commit == s.Last():
			c.proofs[commit.ID] = p
		case c.proofs[commit.ID] == nil:
			c.proofs[commit.ID] = inside
		}
	}
	end := *c.proofs[s.Last().ID]
	end.since = append([]ID{}, s.Onto...)
	c.proofs[s.Last().ID] = &end
}

// retrace follows the arrivals back from the end. A range may have leapt over a
// step that was a gap when the walk first met it.
func (c *crossing) retrace() Coverage {
	result := Coverage{Proofs: c.proofs}
	for at := len(c.span.steps); at > 0; {
		if a := c.arrivals[at]; !a.isGap {
			result.Edges = append(result.Edges, a.edges...)
			at = a.from
			continue
		}
		end := at
		for c.arrivals[at].isGap {
			at--
		}
		result.Gaps = append(result.Gaps, c.span.Part(at, end))
	}
	slices.Reverse(result.Gaps)
	return result
}
