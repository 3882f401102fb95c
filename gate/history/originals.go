package history

import (
	"iter"
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// Bounds on the search for the base that a change was approved on. Past them a
// change is stale, and one approval renews it.
const (
	maxLeads    = 64 // records of one file, from around the commit's time
	maxDrafts   = 32 // replayed for each kind of guess
	maxRebuilds = 8  // drafts whose texts one search tries to rebuild
	maxRecent   = 64 // records that are tried where the files have none
)

// A search looks for what the change between two trees was when it was reviewed.
type search struct {
	*Repo
	from, to   ID
	commits    []*git.Commit
	landed     []git.Change
	watched    []git.Change // those of landed that matter
	attributes ID
	effort     verify.Effort
	consider   func(*notes.Entry) bool

	tried    map[[2]ID]bool
	rebuilds int
}

// A guess returns reviewed changes that may be the one, likeliest first.
type guess func() ([]draft, error)

// Originals guesses what a span was when it was reviewed. The cheap and likely guesses
// come first, and the others are made only if the caller goes on.
func (r *Repo) Originals(q verify.Search) iter.Seq2[verify.Original, error] {
	return func(yield func(verify.Original, error) bool) {
		if q.Span.Effort == verify.NoSearch || len(q.Files) == 0 {
			return
		}
		s := &search{Repo: r, from: q.Span.From, to: q.Span.To, commits: q.Span.Commits(), watched: q.Files,
			attributes: q.Attributes, effort: q.Span.Effort, consider: q.Consider, tried: map[[2]ID]bool{}}
		if err := s.run(q.Record, func(o verify.Original) bool { return yield(o, nil) }); err != nil {
			yield(verify.Original{}, err)
		}
	}
}

func (s *search) run(only *notes.Entry, yield func(verify.Original) bool) (err error) {
	if s.landed, err = s.Diff(s.from, s.to); err != nil {
		return err
	}
	if only != nil {
		o, ok, err := s.ofRecord(only)
		if ok && err == nil {
			yield(o)
		}
		return err
	}
	if o, ok := s.found[[2]ID{s.from, s.to}]; ok && !yield(o) {
		return nil
	}
	for _, guess := range s.guesses() {
		drafts, err := guess()
		if err != nil {
			return err
		}
		originals, err := s.replaying(drafts)
		if err != nil {
			return err
		}
		for _, o := range originals {
			if !yield(o) {
				return nil
			}
		}
	}
	return nil
}

func (s *search) guesses() []guess {
	if s.effort == verify.QuickSearch {
		return []guess{s.byTrailers, s.byPrevious, s.bySize}
	}
	return []guess{s.byTrailers, s.byPrevious, s.bySize, s.byRows}
}

func (s *search) last() *git.Commit { return s.commits[len(s.commits)-1] }

func (s *search) byTrailers() ([]draft, error) {
	entries, err := s.hintedBy(s.commits, s.consider)
	return draftsOf(entries), err
}

// byPrevious tries the records that go on from where the commit before was reviewed.
func (s *search) byPrevious() ([]draft, error) {
	previous, ok := s.reviewedAs[s.from]
	if !ok {
		return nil, nil
	}
	names, err := s.namesOf(s.watched[0])
	if err != nil {
		return nil, err
	}
	var found []notes.Lead
	for _, name := range names {
		version, err := s.Version(previous, name)
		if err != nil {
			return nil, err
		}
		leads, err := s.reviews.Leads(name)
		if err != nil {
			return nil, err
		}
		old := notes.DigestOf(version)
		found = append(found, nearest(keep(leads, func(l notes.Lead) bool { return l.Old == old }), s.last())...)
	}
	entries, err := s.follow(found, s.consider)
	return draftsOf(entries), err
}

// bySize tries the single records that add as many bytes as landed, as a clean replay does.
func (s *search) bySize() ([]draft, error) {
	if leads, err := s.leadsOf(s.watched[0]); err != nil || len(leads) == 0 {
		return nil, err
	}
	growth, err := s.growth(s.from, s.to)
	if err != nil {
		return nil, err
	}
	leads, err := s.leadsAround(s.watched[0], s.last(), func(l notes.Lead) bool { return l.Growth == int32(growth) })
	if err != nil {
		return nil, err
	}
	entries, err := s.follow(leads, func(e *notes.Entry) bool { return e.Growth == growth && s.consider(e) })
	if s.effort == verify.QuickSearch {
		entries = s.rationed(entries)
	}
	return draftsOf(entries), err
}

// rationed returns a few of the records, and none that has been tried on a few other
// commits. So a long unreviewed branch does not meet the same old records at every step.
func (s *search) rationed(entries []*notes.Entry) []*notes.Entry {
	const few = 4
	entries = keep(entries, func(e *notes.Entry) bool { return len(s.chances[e]) < few || slices.Contains(s.chances[e], s.to) })
	entries = entries[:min(len(entries), few)]
	for _, e := range entries {
		s.chances[e] = unique(append(s.chances[e], s.to))
	}
	return entries
}

// replaying returns what the drafts were, where git's replay of that gives what landed.
func (s *search) replaying(drafts []draft) ([]verify.Original, error) {
	originals, err := s.originalsOf(drafts, maxDrafts)
	if err != nil {
		return nil, err
	}
	replays := make([]git.ThreeWay, len(originals))
	for i, o := range originals {
		replays[i] = s.replayOf(o)
	}
	if err := s.mergeAll(replays); err != nil {
		return nil, err
	}
	originals = keep(originals, func(o verify.Original) bool { return s.merges[s.replayOf(o)].Tree == s.to })
	if len(originals) == 0 {
		return nil, nil
	}
	s.note(originals[0])
	return originals, s.lookAhead()
}

func (s *search) replayOf(o verify.Original) git.ThreeWay {
	return git.ThreeWay{Base: o.Base, Ours: s.from, Theirs: o.Tree, Attributes: s.attributes}
}

func (s *search) note(o verify.Original) {
	s.found[[2]ID{s.from, s.to}], s.reviewedAs[s.to] = o, o.Tree
}
