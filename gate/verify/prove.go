package verify

import (
	"slices"

	"rein/internal/git/object"
	"rein/notes"
)

// A Question says which paths matter, and which records may serve as edges.
type Question struct {
	Watches    func(path string) bool // nil watches every path
	EachCommit bool                   // no record of a range will do
	// Considers is a first, cheap test of a record, whose signature may be unchecked.
	Considers func(*notes.Entry) bool
	// Accepts is the rest of the test, of a record with a good signature. It may be nil.
	Accepts func(Edge) (bool, error)
}

func (q Question) takes(edge Edge) (bool, error) {
	if !q.Considers(edge.Entry) || !IsGood(edge.Entry) {
		return false, nil
	}
	if q.Accepts == nil {
		return true, nil
	}
	return q.Accepts(edge)
}

// IsGood reports whether a line is a record with a good signature, on the tree that it names.
func IsGood(e *notes.Entry) bool {
	notes.CheckSignatures(e)
	return e.State == notes.Valid
}

// Cover says how far the records that a question accepts lead across a span.
func (v *Verifier) Cover(s Span, q Question) (Coverage, error) {
	return v.cross(s, func(part Span) (*Proof, error) { return v.Prove(part, q) }, wholeWay)
}

// Prove returns the records that account for the span as one change, or nil.
func (v *Verifier) Prove(s Span, q Question) (*Proof, error) {
	if s.IsEmpty() {
		return &Proof{State: Exempt}, nil
	}
	if q.EachCommit && !s.isOneCommit() {
		return nil, nil
	}
	if p, err := v.direct(s, q); p != nil || err != nil {
		return p, err
	}
	if touches, err := v.touches(s, q); err != nil {
		return nil, err
	} else if !touches {
		return &Proof{State: Exempt}, nil
	}
	edges, err := v.carried(s, q)
	if len(edges) == 0 {
		return nil, err
	}
	return &Proof{State: Carried, Edges: edges}, nil
}

// touches reports whether the span, or any commit in it, changes a watched path or
// resolves a conflict in one.
func (v *Verifier) touches(s Span, q Question) (bool, error) {
	if s.Conflicts != nil && (q.Watches == nil || slices.ContainsFunc(s.Conflicts, q.Watches)) {
		return true, nil
	}
	files, err := v.history.Diff(s.From, s.To)
	if err != nil || slices.ContainsFunc(files, func(f File) bool { return s.watches(q, f.Path) }) {
		return err == nil, err
	}
	if s.isOneCommit() {
		return false, nil
	}
	for _, c := range s.Commits() {
		own, err := v.Own(c)
		if err != nil {
			return false, err
		}
		if touches, err := v.touches(own, q); touches || err != nil {
			return touches, err
		}
	}
	return false, nil
}

// direct finds a record of exactly this span. What it vouches for is read from the
// trees, and not from the signer's list of files.
func (v *Verifier) direct(s Span, q Question) (*Proof, error) {
	entries, err := v.history.Note(s.To)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.Base != s.From {
			continue
		}
		edges := []Edge{{Entry: e, Span: s}}
		ok, err := q.takes(edges[0])
		if ok {
			ok, err = v.showed(edges, s, q)
		}
		if err != nil {
			return nil, err
		}
		if ok {
			return &Proof{State: Approved, Edges: edges}, nil
		}
	}
	return nil, nil
}

// carried proves that the span is approved work that was squashed or rebased.
func (v *Verifier) carried(s Span, q Question) ([]Edge, error) {
	landed, err := v.history.Diff(s.From, s.To)
	if err != nil || len(landed) == 0 {
		return nil, err
	}
	if !s.isOneCommit() {
		// A range's commits may change more of the watched paths than its result shows.
		q.Watches = nil
	}
	if watches := q.Watches; watches != nil && slices.ContainsFunc(s.watched(q, landed), isDeleted) {
		added := newNames(s.watched(q, landed), landed)
		q.Watches = func(path string) bool { return watches(path) || slices.Contains(added, path) }
	}
	files := s.watched(q, landed)
	if edges, err := v.chain(s, q, s.From, files); edges != nil || err != nil {
		return edges, err
	}
	if s.Effort == NoSearch {
		return nil, nil
	}
	if edges, err := v.stacked(s, q); edges != nil || err != nil {
		return edges, err
	}
	// A record of a later commit, as that stands, is no original of this span.
	consider := func(e *notes.Entry) bool {
		isLater := v.firstMaking[Original{e.Base, e.Tree}] > s.last().order && (e.Branch == "" || e.Branch == v.Branch)
		return !isLater && q.Considers(e)
	}
	for o, err := range v.history.Originals(Search{Span: s, Files: files, Attributes: v.Attributes, Consider: consider}) {
		if err != nil {
			return nil, err
		}
		if edges, err := v.replayed(s, q, o, landed); edges != nil || err != nil {
			return edges, err
		}
	}
	return nil, nil
}

// newNames returns the added paths that may be those of the files that are deleted. That
// is any of them, unless each deleted file is added again just as it was.
func newNames(files, landed []File) (names []string) {
	for _, gone := range files {
		if !isDeleted(gone) {
			continue
		}
		copies := pathsWhere(landed, func(f File) bool { return isAdded(f) && f.New == gone.Old })
		if len(copies) == 0 {
			return pathsWhere(landed, isAdded)
		}
		names = append(names, copies...)
	}
	return names
}

// replayed proves that the original was approved, and that git's clean replay of it
// on the span's base gives exactly the span's tree. Without that merge, a commit
// that also undoes the base's newer work would pass.
func (v *Verifier) replayed(s Span, q Question, o Original, landed []File) ([]Edge, error) {
	merged, err := v.history.Merge(object.ThreeWay{Base: o.Base, Ours: s.From, Theirs: o.Tree, Attributes: v.Attributes})
	if err != nil || !merged.Clean || merged.Tree != s.To {
		return nil, err
	}
	written, err := v.history.Diff(o.Base, o.Tree)
	if err != nil {
		return nil, err
	}
	s = s.moved(written, landed)
	return v.chain(s, q, o.Base, s.watched(q, written))
}

// stacked finds an approval of the span's final tree from further back, whose lower
// part has landed since. The upper part may edit the lower part's lines, which no
// merge can tell from a conflict, so here a conflict goes the approved way.
func (v *Verifier) stacked(s Span, q Question) ([]Edge, error) {
	entries, err := v.history.Note(s.To)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !slices.Contains(e.Via, s.From) {
			continue
		}
		edge := Edge{Entry: e, Span: s}
		ok, err := q.takes(edge)
		if ok {
			ok, err = v.restsOn(e, s)
		}
		if ok {
			ok, err = v.showed([]Edge{edge}, s, q)
		}
		if err != nil {
			return nil, err
		}
		if ok {
			return []Edge{edge}, nil
		}
	}
	return nil, nil
}

// restsOn reports whether the reviewed range started on the span's own history, and
// its diff showed all that the span changes. A merge keeps whatever only the lower
// part changed, so it fails where the upper part merely undoes that.
func (v *Verifier) restsOn(e *notes.Entry, s Span) (bool, error) {
	if len(s.Onto) != 1 {
		return false, nil
	}
	if had, err := v.history.HasHad(s.Onto[0], e.Base); err != nil || !had {
		return false, err
	}
	merged, err := v.history.Merge(object.ThreeWay{Base: e.Base, Ours: s.From, Theirs: s.To, PreferTheirs: true})
	return merged.Tree == s.To, err
}
