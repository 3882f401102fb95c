package verify

import (
	"slices"

	"rein/gate/policy"
	"rein/internal/git/object"
)

// A Span is a stretch of history: a line of steps from one tree to another.
// Position 0 is From, and position i is the tree after step i.
type Span struct {
	From, To ID
	Onto     []ID // the commits that it builds on
	// Conflicts is set in the span of a merge's own change, where git could not
	// merge alone. Keeping one side may change no file, and is still a choice.
	Conflicts []string
	Effort    Effort

	steps  []step
	isSide bool // a merge brings it in
	meets
}

// meets is what a merge has yet to join a span with.
type meets struct {
	moves []move
	// beside holds the changes that its targets have made since it left them.
	beside []Original
}

// An Effort is how hard to look for a replayed approval.
type Effort int

// The efforts.
const (
	FullSearch  Effort = iota
	QuickSearch        // only where trailers or sizes point to one
	NoSearch
)

// A step is a commit on the line. Every other commit enters as a merge's side.
type step struct {
	*node
	sides []Span
}

// A move says that changes to some paths land under other names, because the
// target has renamed the files.
type move struct{ from, to []string }

// Commits lists the span's commits, parents first.
func (s Span) Commits() []*Commit {
	var commits []*Commit
	for _, step := range s.steps {
		for _, side := range step.sides {
			commits = append(commits, side.Commits()...)
		}
		commits = append(commits, &step.Commit)
	}
	return commits
}

// Len returns the number of steps.
func (s Span) Len() int { return len(s.steps) }

// Squashed returns the span as if it were one commit.
func (s Span) Squashed() Span {
	s.steps = []step{{node: s.last()}}
	return s
}

// Last returns the commit that the span ends on.
func (s Span) Last() *Commit { return &s.last().Commit }

func (s Span) last() *node { return s.steps[len(s.steps)-1].node }

func (s Span) first() *node { return s.steps[0].node }

func (s Span) isOneCommit() bool { return len(s.steps) == 1 && len(s.steps[0].sides) == 0 }

func (s Span) tree(position int) ID {
	if position == 0 {
		return s.From
	}
	return s.steps[position-1].Tree
}

// Part returns the span between two positions.
func (s Span) Part(from, to int) Span {
	p := s
	p.From, p.To, p.steps = s.tree(from), s.tree(to), s.steps[from:to]
	if from > 0 {
		p.Onto = []ID{s.steps[from-1].ID}
	}
	return p
}

// After returns what is left of the span from the start of one of its parts.
func (s Span) After(part Span) Span {
	from := slices.IndexFunc(s.steps, func(step step) bool { return step.node == part.first() })
	return s.Part(from, len(s.steps))
}

// watches reports whether a change to the path matters to the question, under
// this name or under the one with which it lands.
func (s Span) watches(q Question, path string) bool {
	if q.Watches == nil || q.Watches(path) {
		return true
	}
	return slices.ContainsFunc(s.moves, func(m move) bool {
		return slices.Contains(m.from, path) && slices.ContainsFunc(m.to, q.Watches)
	})
}

// LandingPaths returns those of the files' names that pass the test, as they are
// written or as they land.
func (s Span) LandingPaths(files []File, test func(path string) bool) []string {
	paths := Paths(files)
	for _, m := range s.moves {
		paths = append(paths, m.to...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !test(path) })
}

func (s Span) watched(q Question, files []File) []File {
	if q.Watches == nil {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !s.watches(q, f.Path) })
}

// moved returns the span with what follows from its files being written as
// written, and landing as landed.
func (s Span) moved(written, landed []File) Span {
	m := move{from: pathsNotIn(written, landed), to: pathsNotIn(landed, written)}
	if len(m.from) > 0 && len(m.to) > 0 {
		s.moves = append(slices.Clip(s.moves), m)
	}
	return s
}

// mergedInto is moved for a span that a merge brings into the tree onto, giving merged.
func (v *Verifier) mergedInto(s Span, onto, merged ID) (Span, error) {
	if s.From == onto {
		return s, nil
	}
	s.beside = append(slices.Clip(s.beside), Original{s.From, onto})
	if merged == "" {
		return s, nil
	}
	written, err := v.history.Diff(s.From, s.To)
	if err != nil {
		return s, err
	}
	landed, err := v.history.Diff(onto, merged)
	return s.moved(written, landed), err
}

// meetTarget looks ahead to the merge that a proposal still needs. It makes that
// merge only where the target no longer has a file that the proposal changes.
func (v *Verifier) meetTarget() error {
	if v.Kind != Proposed || v.Stage != policy.AtMerge || v.Target == "" || v.tip().ID == "" || slices.Contains(v.whole.Onto, v.Target) {
		return nil
	}
	target, err := v.treeOf(v.Target)
	if err != nil {
		return err
	}
	files, err := v.history.Diff(v.whole.From, v.whole.To)
	if err != nil {
		return err
	}
	var merged object.Merged
	for _, f := range files {
		now, err := v.history.Version(target, f.Path)
		if err == nil && now == "" && f.Old != "" {
			merged, err = v.history.Join(object.Join{Parents: []ID{v.Target, v.tip().ID}, Attributes: v.Attributes})
		}
		if err != nil {
			return err
		}
	}
	v.whole, err = v.mergedInto(v.whole, target, merged.Tree)
	return err
}

// Own returns the span of what one commit changes itself. For a merge, that is
// what it adds to git's own merge of its parents.
func (v *Verifier) Own(c *Commit) (Span, error) {
	s := Span{To: c.Tree, Onto: c.Parents, steps: []step{{node: v.byID[c.ID]}}, meets: v.whole.meets, Effort: v.Effort}
	if len(c.Parents) < 2 {
		var err error
		s.From, err = v.treeOf(c.Parents...)
		return s, err
	}
	join := object.Join{Parents: c.Parents, Attributes: v.Attributes}
	if v.Kind == Past {
		join.Attributes = c.Parents[0]
	}
	merged, err := v.history.Join(join)
	s.From = merged.Tree
	if !merged.Clean {
		// Some conflicts name no path.
		s.Conflicts = append([]string{}, merged.Conflicts...)
	}
	return s, err
}

// IsEmpty reports whether the span is one commit that changes nothing of its own.
func (s Span) IsEmpty() bool { return s.isOneCommit() && s.From == s.To && s.Conflicts == nil }

func (v *Verifier) treeOf(commits ...ID) (ID, error) {
	if len(commits) == 1 && v.byID[commits[0]] != nil {
		return v.byID[commits[0]].Tree, nil
	}
	_, tree, err := v.history.Start(commits...)
	return tree, err
}

// spanOf lays a branch out as a line from one of its bases to its tip. The line
// takes the first parent that leads to a base, unless the records know better.
func (v *Verifier) spanOf(b branch, askRecords bool) (Span, error) {
	tip := b.members[len(b.members)-1]
	s := Span{To: tip.Tree, Onto: b.bases}
	var err error
	if len(b.bases) == 1 {
		s.From, err = v.treeOf(b.bases...)
	} else {
		s.Onto, s.From, err = v.history.Start(b.bases...)
	}
	if err != nil {
		return s, err
	}
	leads := leadingTo(s.Onto, b.members)
	seen := sightings{}
	for n := tip; n != nil; {
		parents := slices.DeleteFunc(slices.Clone(n.Parents), func(p ID) bool { return !leads[p] })
		if askRecords {
			if parents, err = v.preferFormerTip(n, parents, seen); err != nil {
				return s, err
			}
		}
		var from ID
		if len(parents) > 0 {
			from = parents[0]
		}
		sides, err := v.sidesOf(n, from)
		if err != nil {
			return s, err
		}
		s.steps = append(s.steps, step{n, sides})
		if from == "" || slices.Contains(s.Onto, from) {
			break
		}
		n = v.byID[from]
	}
	slices.Reverse(s.steps)
	return s, nil
}

// leadingTo marks the commits from which parents lead to a base or, with none, to a root.
func leadingTo(bases []ID, members []*node) map[ID]bool {
	leads := make(map[ID]bool, len(members))
	for _, id := range bases {
		leads[id] = true
	}
	for _, n := range members {
		leads[n.ID] = len(bases) == 0 || slices.ContainsFunc(n.Parents, func(p ID) bool { return leads[p] })
	}
	return leads
}

// sidesOf returns what each other parent of a merge adds to the parents before it.
func (v *Verifier) sidesOf(n *node, from ID) ([]Span, error) {
	var sides []Span
	others := []ID{from}
	for _, parent := range n.Parents {
		if parent != from && v.byID[parent] != nil {
			if b := v.branch(v.byID[parent], others); len(b.members) > 0 {
				side, err := v.spanOf(b, false)
				if err != nil {
					return nil, err
				}
				sides = append(sides, side)
			}
		}
		others = append(others, parent)
	}
	return sides, nil
}
