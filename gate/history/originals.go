package history

import (
	"bytes"
	"iter"
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// Bounds on the search for the base that a change was approved on. Past them a
// change is stale, and one approval renews it.
const (
	maxLeads  = 64 // records of one file, from around the commit's time
	maxDrafts = 32 // replayed for each kind of guess
	maxRecent = 64 // records that are tried where the files have none
)

// A search looks for what one span was when it was reviewed.
type search struct {
	*Repo
	verify.Search
	landed []git.Change
	growth int64 // of the span, which a clean replay keeps
	tried  map[[2]ID]bool

	inexact []draft
}

// Originals guesses what a span was when it was reviewed. The cheap and likely guesses
// come first, and the others are made only if the caller goes on.
func (r *Repo) Originals(question verify.Search) iter.Seq2[verify.Original, error] {
	return func(yield func(verify.Original, error) bool) {
		s := &search{Repo: r, Search: question, tried: map[[2]ID]bool{}}
		var err error
		if s.landed, err = r.Diff(s.Span.From, s.Span.To); err != nil {
			yield(verify.Original{}, err)
			return
		}
		for _, guess := range s.guesses() {
			originals, err := guess()
			if err != nil {
				yield(verify.Original{}, err)
				return
			}
			for _, o := range originals {
				if !yield(o, nil) {
					return
				}
			}
		}
	}
}

func (s *search) guesses() []func() ([]verify.Original, error) {
	switch {
	case s.Span.Effort == verify.NoSearch || len(s.Files) == 0:
		return nil
	case s.Record != nil:
		return []func() ([]verify.Original, error){s.ofRecord}
	case s.Span.Effort == verify.QuickSearch:
		return []func() ([]verify.Original, error){s.byTrailers, s.bySize}
	default:
		return []func() ([]verify.Original, error){s.byTrailers, s.bySize, s.byRows, s.byFiles}
	}
}

func (s *search) byTrailers() ([]verify.Original, error) {
	entries, err := s.hinted(s.Span, s.Consider)
	if err != nil {
		return nil, err
	}
	return s.replaying(draftsOf(entries))
}

// bySize tries the single records that change as many bytes as the span.
func (s *search) bySize() ([]verify.Original, error) {
	leads, err := s.leadsAround(s.Files[0], s.Span.Last(), maxLeads, func(notes.Lead) bool { return true })
	if err != nil || len(leads) == 0 {
		return nil, err
	}
	if s.growth, err = s.git.Growth(s.landed); err != nil {
		return nil, err
	}
	leads = keep(leads, func(l notes.Lead) bool { return l.Growth == int32(s.growth) })
	entries, err := s.follow(leads, func(e *notes.Entry) bool { return e.Growth == s.growth && s.Consider(e) })
	if err != nil {
		return nil, err
	}
	if s.Span.Effort == verify.QuickSearch {
		entries = entries[:min(len(entries), 4)]
	}
	return s.replaying(draftsOf(entries))
}

// byRows tries records in a row, as a squash joins them, that change as many bytes as the span.
func (s *search) byRows() ([]verify.Original, error) {
	ends, err := s.looseEnds()
	if err != nil || len(ends) == 0 {
		return nil, err
	}
	if s.growth, err = s.git.Growth(s.landed); err != nil {
		return nil, err
	}
	var drafts []draft
	visited := map[*notes.Entry]bool{}
	for i, end := range ends {
		// Where a row was landed in part, its end is among the likeliest few.
		if visited[end] && i >= maxDrafts {
			continue
		}
		exact, loose, err := s.rows(end, visited)
		if err != nil {
			return nil, err
		}
		drafts, s.inexact = append(drafts, exact...), append(s.inexact, loose...)
	}
	return s.replaying(drafts)
}

// byFiles tries what has the span's files and another size: the base has taken a part
// of it, or only some files matter, or its records are of format 1 and give no size.
func (s *search) byFiles() ([]verify.Original, error) { return s.replaying(s.inexact) }

// looseEnds returns the records of unlanded work on the span's files, likeliest first.
func (s *search) looseEnds() ([]*notes.Entry, error) {
	ends, err := s.hinted(s.Span, s.Consider)
	if err != nil {
		return nil, err
	}
	unrecorded := 0
	files := s.Files[:min(len(s.Files), maxFiles)]
	for _, f := range files {
		line, err := s.lineage(f.Path, f.Old)
		if err != nil {
			return nil, err
		}
		leads, err := s.leadsAround(f, s.Span.Last(), maxLeads, func(l notes.Lead) bool { return !line[l.New] })
		if err != nil {
			return nil, err
		}
		entries, err := s.follow(leads, s.Consider)
		if err != nil {
			return nil, err
		}
		if len(entries) == 0 && f.Old != "" {
			unrecorded++
		}
		ends = append(ends, entries...)
	}
	if unrecorded == len(files) && s.Span.Last().ID != "" {
		// The base may have renamed every file, in a commit that has no record.
		entries, err := s.recentRecords()
		if err != nil {
			return nil, err
		}
		ends = append(ends, keep(entries, s.Consider)...)
	}
	return unique(ends), nil
}

func (r *Repo) recentRecords() ([]*notes.Entry, error) {
	if r.recent == nil {
		trees, err := r.reviews.Recent(maxRecent)
		if err != nil {
			return nil, err
		}
		r.recent = append([]ID{}, trees...)
	}
	return r.recordsOn(r.recent, func(e *notes.Entry) bool { return e.Kind != notes.Reject })
}

// replaying returns those of the drafts whose replay gives the span. It takes one
// process to rebuild the trees that are not at hand, and one to replay them all.
func (s *search) replaying(drafts []draft) ([]verify.Original, error) {
	var originals []verify.Original
	var missing []draft
	for _, d := range drafts {
		if len(originals)+len(missing) >= maxDrafts {
			break
		}
		if fits, err := s.fits(d); err != nil {
			return nil, err
		} else if !fits {
			continue
		}
		atHand, err := s.HasTree(d.tree)
		if err != nil {
			return nil, err
		}
		if atHand {
			originals = append(originals, verify.Original{Base: d.base, Tree: d.tree})
		}
		if !atHand || len(s.Files) < len(s.landed) {
			missing = append(missing, d)
		}
	}
	rebuilt, err := s.rebuildAll(missing)
	if err != nil {
		return nil, err
	}
	originals = unique(append(originals, rebuilt...))
	replays := make([]git.ThreeWay, len(originals))
	for i, o := range originals {
		replays[i] = s.replayOf(o)
	}
	err = s.mergeAll(replays)
	return keep(originals, func(o verify.Original) bool { return s.merges[s.replayOf(o)].Tree == s.Span.To }), err
}

func (s *search) replayOf(o verify.Original) git.ThreeWay {
	return git.ThreeWay{Base: o.Base, Ours: s.Span.From, Theirs: o.Tree, Attributes: s.Attributes}
}

// fits makes the tests of a draft that need no merge.
func (s *search) fits(d draft) (bool, error) {
	if d.base == s.Span.From || s.tried[[2]ID{d.base, d.tree}] {
		return false, nil
	}
	s.tried[[2]ID{d.base, d.tree}] = true
	renamed := keep(s.Files, func(f git.Change) bool { _, ok := verify.Find(d.files, f.Path); return !ok })
	if len(renamed) > len(keep(d.files, func(f git.Change) bool { return !s.lands(f) })) {
		return false, nil
	}
	if atHand, err := s.HasTree(d.base); err != nil || !atHand {
		return false, err
	}
	for _, f := range renamed {
		if version, err := s.Version(d.base, f.Path); err != nil || version != "" || f.Old == "" {
			return false, err
		}
	}
	if len(s.Files) < len(s.landed) {
		return s.hasSameLines(d.files, s.Files)
	}
	if whole, err := s.landsWhole(d.files); err != nil || !whole {
		return false, err
	}
	return s.hasSameLines(d.files, s.landed)
}

// landsWhole is false where one of the files is still as it was before the change.
func (s *search) landsWhole(files []git.Change) (bool, error) {
	for _, f := range files {
		if s.lands(f) {
			continue
		}
		if version, err := s.Version(s.Span.To, f.Path); err != nil || version == f.Old {
			return false, err
		}
	}
	return true, nil
}

// hasSameLines is false where a reviewed file is at hand, and it or the landed one
// lacks a line that the other's change adds.
func (s *search) hasSameLines(reviewed, landed []git.Change) (bool, error) {
	const maxPairs, maxLines = 4, 64
	var pairs []git.Change
	for _, f := range reviewed {
		if other, ok := verify.Find(landed, f.Path); ok && other != f && len(pairs) < 2*maxPairs {
			pairs = append(pairs, f, other)
		}
	}
	added, texts := make([][]string, len(pairs)), make([][]byte, len(pairs))
	err := s.Texts(pairs, func(i int, before, after []byte, isText bool) {
		if isText {
			added[i], texts[i] = verify.AddedLines(before, after), after
		}
	})
	for i, lines := range added {
		partner := texts[i^1]
		sample := slices.Concat(lines[:min(len(lines), maxLines)], lines[max(0, len(lines)-maxLines):])
		if partner != nil && slices.ContainsFunc(sample, func(line string) bool { return !bytes.Contains(partner, []byte(line)) }) {
			return false, err
		}
	}
	return true, err
}
