package gate

import (
	"cmp"
	"slices"
	"strings"

	"rein/internal/git"
	"rein/notes"
)

// An earlier is an approved change that a span resembles and is not.
// Finding one changes what is said and shown, never a verdict.
type earlier struct {
	*notes.Entry              // its last approval
	base         ID           // where its first one starts
	files        []git.Change // their net effect
	likeness     int

	// onSpan is the approved change replayed on the span's base, conflict
	// markers and all. It is empty where the trees for that are not at hand.
	onSpan     ID
	conflicted bool
	differs    []string
}

// nearest returns the accepted approval that the span most resembles, or nil.
func (j *judge) nearest(s span, accept func(*notes.Entry) bool) *earlier {
	files := j.diff(s.from, s.to)
	named := append(j.hinted(s), j.statements(s.to)...)
	candidates := slices.Clone(named)
	for _, f := range files[:min(len(files), maxFiles)] {
		candidates = slices.Concat(candidates, j.looseEnds(f, false), j.alike(f, j.leads(f.Path)))
	}
	var best *earlier
	for _, e := range distinct(candidates) {
		if e.Kind != notes.Approve || !accept(e) {
			continue
		}
		c := j.extend(e, s, files, accept)
		if c.likeness = j.likeness(c, s, files, slices.Contains(named, e)); c.likeness == 0 {
			continue
		}
		c.differs = differing(c.files, files)
		if best == nil || cmp.Or(c.likeness-best.likeness, len(best.differs)-len(c.differs), c.Time.Compare(best.Time)) > 0 {
			best = c
		}
	}
	if best != nil {
		j.compare(best, s, files)
	}
	return best
}

// extend adds the approvals before e that are part of the same work.
func (j *judge) extend(e *notes.Entry, s span, files []git.Change, accept func(*notes.Entry) bool) *earlier {
	unlanded := func(f git.Change) bool {
		here, ok := find(files, f.Path)
		return ok && !j.lineage(f.Path, here.Old)[notes.DigestOf(f.New)]
	}
	c := &earlier{Entry: e, base: e.Base, files: e.Files}
	for range maxSpan {
		before := j.statements(c.base)
		i := slices.IndexFunc(before, func(e *notes.Entry) bool {
			return e.Kind == notes.Approve && accept(e) && slices.ContainsFunc(e.Files[:min(len(e.Files), maxFiles)], unlanded)
		})
		if c.base == s.from || i < 0 {
			break
		}
		c.base, c.files = before[i].Base, compose(before[i].Files, c.files)
	}
	return c
}

func (j *judge) likeness(c *earlier, s span, files []git.Change, named bool) int {
	shared, same := false, false
	for _, f := range c.files {
		// An approval that led to the span's base is history, not an earlier draft.
		here, ok := find(files, f.Path)
		same = same || here == f
		shared = shared || same || ok && !j.lineage(f.Path, here.Old)[notes.DigestOf(f.New)]
	}
	commits := s.commits()
	byAuthor := func(makers [2]string) bool { return strings.EqualFold(makers[0], commits[0].Author) }
	switch first := commits[0]; {
	case !shared:
		return 0
	case c.base == s.from && named:
		return 5
	case c.base != s.from && len(commits) == 1 && len(first.Parents) > 1:
		return 0
	case named:
		return 4
	case c.base == s.from:
		return 3
	case same:
		return 2
	case first.ID != "" && samePaths(c.files, files) && slices.ContainsFunc(c.Makers, byAuthor) && c.Time.Unix() >= first.Time:
		// A commit made without the hooks has no trailer to name its approval.
		return 1
	default:
		return 0
	}
}

func (j *judge) compare(c *earlier, s span, files []git.Change) {
	switch {
	case !j.hasTree(c.Tree) || !j.hasTree(c.base):
	case c.base == s.from:
		c.onSpan = c.Tree
	default:
		merged := j.replay(git.ThreeWay{Base: c.base, Ours: s.from, Theirs: c.Tree})[0]
		// A conflict that left no markers, and was kept as it fell, shows in no diff from the replay.
		unmarked := func(path string) bool { return j.versionAt(merged.Tree, path) == j.versionAt(s.to, path) }
		if !slices.ContainsFunc(merged.Conflicts, unmarked) {
			c.onSpan, c.conflicted = merged.Tree, !merged.Clean
		}
	}
	if c.onSpan == s.to {
		c.onSpan = ""
	}
	if c.onSpan != "" {
		c.differs = paths(j.diff(c.onSpan, s.to))
	}
	if len(c.differs) == 0 {
		c.differs = paths(files)
	}
}
