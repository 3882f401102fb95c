package verify

import (
	"hash/maphash"
	"maps"
	"slices"

	"rein/notes"
)

// maxLinks bounds one search. It is ten times the longest squash expected.
const maxLinks = 10_000

// chain looks for approved changes that, applied whole and in turn, turn the base
// tree's files into exactly the wanted ones. That proves a squash, a cherry-pick
// or a rebase that left the reviewed files alone, and it needs no tree but base.
//
// It works backwards: take a file that still differs, find an approved change
// that produced it, and undo that change.
func (v *Verifier) chain(s Span, q Question, base ID, wanted []File) ([]Edge, error) {
	c := chaining{Verifier: v, span: s, question: q, base: base, budget: maxLinks,
		rest: make(map[string]File, len(wanted)), seed: maphash.MakeSeed(), tried: map[uint64]bool{}}
	for _, f := range wanted {
		if producers, err := v.history.Records(f.Path, f.New); err != nil || len(producers) == 0 {
			return nil, err
		}
		c.set(f)
	}
	if solved, err := c.solve(); err != nil || !solved || len(c.edges) == 0 {
		return nil, err
	}
	return c.edges, nil
}

type chaining struct {
	*Verifier
	span     Span
	question Question
	base     ID
	budget   int

	rest  map[string]File // from base to the files as they stand now
	edges []Edge

	seed  maphash.Seed
	state uint64 // a hash of rest
	tried map[uint64]bool
}

func (c *chaining) set(f File) {
	if old, ok := c.rest[f.Path]; ok {
		c.state ^= maphash.Comparable(c.seed, old)
		delete(c.rest, f.Path)
	}
	if f.Old != f.New {
		c.state ^= maphash.Comparable(c.seed, f)
		c.rest[f.Path] = f
	}
}

// now returns a path's version in base, as Old, and as it stands, as New.
func (c *chaining) now(path string) (File, error) {
	if f, ok := c.rest[path]; ok {
		return f, nil
	}
	version, err := c.history.Version(c.base, path)
	return File{Path: path, Old: version, New: version}, err
}

func (c *chaining) solve() (bool, error) {
	if len(c.rest) == 0 {
		return c.showed(c.edges, c.span, c.question)
	}
	if c.tried[c.state] {
		return false, nil
	}
	c.tried[c.state] = true
	return c.undo(slices.Min(slices.Collect(maps.Keys(c.rest))), map[string]bool{})
}

// undo tries each change that produced the path as it stands. Where a later
// change to another of its files is in the way, that one is undone first.
func (c *chaining) undo(path string, waiting map[string]bool) (bool, error) {
	waiting[path] = true
	file, err := c.now(path)
	if err != nil {
		return false, err
	}
	producers, err := c.history.Records(path, file.New)
	if err != nil {
		return false, err
	}
	for _, e := range producers {
		if !c.question.Considers(e) {
			continue
		}
		if c.budget--; c.budget < 0 {
			return false, nil
		}
		solved, err := c.try(e, waiting)
		if solved || err != nil {
			return solved, err
		}
	}
	return false, nil
}

func (c *chaining) try(e *notes.Entry, waiting map[string]bool) (bool, error) {
	files := c.span.watched(c.question, e.Files)
	before := make([]File, len(files))
	for i, f := range files {
		var err error
		if before[i], err = c.now(f.Path); err != nil {
			return false, err
		}
		if before[i].New == f.New {
			continue
		}
		if waiting[f.Path] {
			return false, nil
		}
		return c.undo(f.Path, waiting)
	}
	return c.apply(e, files, before)
}

func (c *chaining) apply(e *notes.Entry, files, before []File) (bool, error) {
	// The first change of the chain may include files that the base has taken already.
	finished := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return c.rest[f.Path] != f })
	isFirst := len(finished) == len(c.rest)

	edge := Edge{Entry: e, Span: c.span, Applied: files}
	switch {
	case c.base != c.span.From:
		// It lands as its replay. That base is a guess, so what it has taken counts for nothing.
		edge.Applied, isFirst = nil, isFirst && len(finished) == len(files)
		edge.Span.beside = append(slices.Clip(c.span.beside), Original{c.base, c.span.From})
	case isFirst:
		edge.Applied = finished
	}
	if ok, err := c.question.takes(edge); err != nil || !ok {
		return false, err
	}
	if edge.Applied == nil && (!isFirst || len(c.edges) > 0) {
		// A link that only cancels another's edits leaves nothing in the replay, and may be used up all the same.
		if ok, err := c.question.takes(Edge{e, edge.Span, files}); err != nil || !ok {
			return false, err
		}
	}
	c.edges = append(c.edges, edge)
	for i, f := range files {
		if isFirst {
			f.Old = before[i].Old
		}
		c.set(File{Path: f.Path, Old: before[i].Old, New: f.Old})
	}
	if solved, err := c.solve(); solved || err != nil {
		return solved, err
	}
	for _, f := range before {
		c.set(f)
	}
	c.edges = c.edges[:len(c.edges)-1]
	return false, nil
}
