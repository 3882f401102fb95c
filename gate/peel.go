package gate

import (
	"maps"
	"slices"

	"rein/internal/git"
	"rein/notes"
)

// maxPeels bounds one search. It is ten times the longest squash expected.
const maxPeels = 10_000

// peel looks for approved changes that, applied whole and in turn, turn the base
// tree's files into exactly the wanted ones. That proves a squash, a cherry-pick
// or a rebase that left the reviewed files alone, and it needs no tree but base.
//
// It works backwards: take a file that still differs, find an approved change
// that produced it, and undo that change.
func (j *judge) peel(r rule, s span, base ID, files []git.Change) []edge {
	p := peeler{judge: j, rule: r, span: s, base: base, budget: maxPeels, tried: map[notes.Digest]bool{},
		rest: make(map[string]git.Change, len(files)), made: map[string]map[notes.Digest][]notes.Lead{}}
	for _, f := range files {
		if len(p.producing(f.Path, f.New)) == 0 {
			return nil
		}
		p.set(f)
	}
	if !p.solve() {
		return nil
	}
	return p.edges
}

type peeler struct {
	*judge
	rule   rule
	span   span
	base   ID
	budget int

	rest  map[string]git.Change // from base to the files as they stand now
	state notes.Digest          // of rest
	tried map[notes.Digest]bool
	edges []edge
	made  map[string]map[notes.Digest][]notes.Lead
}

func (p *peeler) set(f git.Change) {
	digest := func(f git.Change) notes.Digest { return notes.DigestOf(f.Path + "\x00" + string(f.New)) }
	if old, ok := p.rest[f.Path]; ok {
		p.state ^= digest(old)
		delete(p.rest, f.Path)
	}
	if f.Old != f.New {
		p.state ^= digest(f)
		p.rest[f.Path] = f
	}
}

// now returns a path's version in base, as Old, and as it stands, as New.
func (p *peeler) now(path string) git.Change {
	if f, ok := p.rest[path]; ok {
		return f
	}
	v := p.versionAt(p.base, path)
	return git.Change{Path: path, Old: v, New: v}
}

func (p *peeler) producing(path string, v git.Version) []notes.Lead {
	if p.made[path] == nil {
		p.made[path] = map[notes.Digest][]notes.Lead{}
		for _, lead := range p.leads(path) {
			p.made[path][lead.New] = append(p.made[path][lead.New], lead)
		}
	}
	return p.made[path][notes.DigestOf(v)]
}

func (p *peeler) solve() bool {
	if len(p.rest) == 0 {
		return p.err == nil
	}
	if p.tried[p.state] {
		return false
	}
	p.tried[p.state] = true
	first := ""
	for path := range maps.Keys(p.rest) {
		if first == "" || path < first {
			first = path
		}
	}
	return p.undo(first, map[string]bool{})
}

// undo tries each change that produced the path as it stands. Where a later
// change to another of its files is in the way, that one is undone first.
func (p *peeler) undo(path string, waiting map[string]bool) bool {
	waiting[path] = true
	for _, lead := range p.producing(path, p.now(path).New) {
		for _, e := range p.follow(path, lead) {
			if p.budget--; p.budget < 0 {
				return false
			}
			if e.Kind == notes.Reject {
				continue
			}
			files := p.rule.watched(e.Files)
			blocked := slices.IndexFunc(files, func(f git.Change) bool { return p.now(f.Path).New != f.New })
			if blocked < 0 && p.apply(e, files) || blocked >= 0 && !waiting[files[blocked].Path] && p.undo(files[blocked].Path, waiting) {
				return true
			}
		}
	}
	return false
}

func (p *peeler) apply(e *notes.Entry, files []git.Change) bool {
	// The last change may include files that the base has taken already.
	finished := 0
	for _, f := range files {
		if p.rest[f.Path] == f {
			finished++
		}
	}
	last := finished == len(p.rest)
	c := claim{func() []git.Change { return e.Files }, p.span.commits, len(p.edges) > 0 || !last}
	if !p.rule.accepts(e, c) {
		return false
	}
	p.edges = append(p.edges, edge{e, c})
	if last {
		return p.err == nil
	}
	before := make([]git.Change, len(files))
	for i, f := range files {
		before[i] = p.now(f.Path)
		p.set(git.Change{Path: f.Path, Old: before[i].Old, New: f.Old})
	}
	if p.solve() {
		return true
	}
	for _, f := range slices.Backward(before) {
		p.set(f)
	}
	p.edges = p.edges[:len(p.edges)-1]
	return false
}
