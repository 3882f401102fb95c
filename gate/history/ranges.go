package history

import (
	"cmp"
	"path"
	"slices"

	"rein/gate/verify"
	"rein/internal/git"
	"rein/notes"
)

// Bounds on the search for a range that was rewritten after its approval.
const (
	maxLead    = 8  // its steps before the first one that needs it
	maxDropped = 16 // its commits that a rebase has dropped or folded
	maxBlind   = 8  // its length, where no record points to it
)

// Ranges guesses which parts of a span were reviewed as a whole, likeliest first.
func (r *Repo) Ranges(s verify.Span, at, gapStart int) ([]verify.Range, error) {
	inPlace, err := r.rangesInPlace(s)
	if err != nil {
		return nil, err
	}
	ranges := keep(inPlace, func(found verify.Range) bool { return found.From <= at && at < found.To })
	ranges = append(ranges, verify.Range{From: at, To: at + 1})
	if s.Effort != verify.FullSearch || s.Len() == 1 {
		return ranges, nil
	}
	rewritten, err := r.rangesRewritten(s, at, at-gapStart >= maxLead)
	ranges = append(ranges, rewritten...)
	if at > gapStart {
		return ranges, err
	}
	// A branch under review is often approved from its start, or from the last
	// approval, to its tip. A branch's whole history is not.
	if !r.isPast || s.Len() < manyCommits {
		ranges = append(ranges, verify.Range{From: 0, To: s.Len()}, verify.Range{From: at, To: s.Len()})
	}
	for to := at + 2; to <= min(s.Len(), at+maxBlind); to++ {
		ranges = append(ranges, verify.Range{From: at, To: to})
	}
	return ranges, err
}

// rangesInPlace lists the ranges that records name by their trees, those that end first first.
func (r *Repo) rangesInPlace(s verify.Span) ([]verify.Range, error) {
	key := [2]ID{s.Part(0, 1).Last().ID, s.Last().ID}
	if found, ok := r.inPlace[key]; ok {
		return found, nil
	}
	var found []verify.Range
	positions := map[ID][]int{s.From: {0}}
	for to := 1; to <= s.Len(); to++ {
		tree := s.Part(0, to).To
		entries, err := r.Note(tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			for _, from := range startsOf(e, positions) {
				if from < to-1 {
					found = append(found, verify.Range{From: from, To: to})
				}
			}
		}
		positions[tree] = append(positions[tree], to)
	}
	r.inPlace[key] = found
	return found, nil
}

// startsOf returns the positions at which a record's range may start: at its base and,
// for when the lower part of a stack has landed, at the trees inside it.
func startsOf(e *notes.Entry, positions map[ID][]int) []int {
	starts := slices.Clone(positions[e.Base])
	slices.Reverse(starts)
	starts = starts[:min(len(starts), maxLead)]
	inside := 0
	for _, tree := range e.Via {
		if inside < maxDropped && len(positions[tree]) > 0 {
			starts = append(starts, positions[tree][0])
			inside++
		}
	}
	return starts
}

// rangesRewritten lists the ranges that are about as long as a reviewed one, and have its
// files. Those that add as many bytes come first, and deep in a gap they are the only ones.
func (r *Repo) rangesRewritten(s verify.Span, at int, exactOnly bool) ([]verify.Range, error) {
	reviewed, err := r.reviewedRanges(s.Part(at, at+1))
	if err != nil || len(reviewed) == 0 {
		return nil, err
	}
	sizes, err := r.sizesAlong(s)
	if err != nil {
		return nil, err
	}
	var exact, others []verify.Range
	for _, e := range reviewed {
		misfit := func(guess verify.Range) int64 {
			growth := sizes[guess.To] - sizes[guess.From]
			return max(growth-e.Growth, e.Growth-growth)
		}
		guesses := rangesOfLength(max(e.Commits, len(e.Via)+1), at, s.Len())
		guesses = keep(guesses, func(guess verify.Range) bool { return !exactOnly || misfit(guess) == 0 })
		slices.SortStableFunc(guesses, func(a, b verify.Range) int { return cmp.Compare(misfit(a), misfit(b)) })
		for _, guess := range guesses {
			isExact := misfit(guess) == 0
			switch alike, err := r.resembles(s.Part(guess.From, guess.To), e, isExact); {
			case err != nil:
				return nil, err
			case alike && isExact:
				exact = append(exact, guess)
			case alike:
				others = append(others, guess)
			}
		}
	}
	exact, others = unique(exact), unique(others)
	return slices.Concat(exact[:min(len(exact), maxDropped)], others[:min(len(others), maxDropped)]), nil
}

// resembles reports whether a range has a record's files. Unless it has the record's
// size too, its first and last commits must each change one, which spares most ranges a diff.
func (r *Repo) resembles(s verify.Span, e *notes.Entry, hasSize bool) (bool, error) {
	names := map[string]bool{}
	for _, f := range e.Files {
		names[path.Base(f.Path)] = true
	}
	isForeign := func(f git.Change) bool { return !names[path.Base(f.Path)] }
	for _, end := range []verify.Span{s.Part(0, 1), s.Part(s.Len()-1, s.Len())} {
		files, err := r.Diff(end.From, end.To)
		if err != nil || (!hasSize && len(keep(files, isForeign)) == len(files)) {
			return false, err
		}
	}
	// The base may have renamed some of the files, or changed some in the same way.
	files, err := r.Diff(s.From, s.To)
	foreign := keep(files, isForeign)
	mayBeRenamed := !slices.ContainsFunc(foreign, func(f git.Change) bool { return f.Old == "" })
	return len(files) > 0 && len(files) <= len(e.Files) && mayBeRenamed && len(foreign) <= (len(files)+3)/4, err
}

// sizesAlong returns the bytes that a span has gained at each position.
func (r *Repo) sizesAlong(s verify.Span) ([]int64, error) {
	key := [2]ID{s.Part(0, 1).Last().ID, s.Last().ID}
	if sizes, ok := r.sizes[key]; ok && len(sizes) > s.Len() {
		return sizes, nil
	}
	sizes := []int64{0}
	for at := range s.Len() {
		step := s.Part(at, at+1)
		growth, err := r.growth(step.From, step.To)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, sizes[at]+growth)
	}
	r.sizes[key] = sizes
	return sizes, nil
}

// reviewedRanges returns the records of ranges that a rewritten commit may come from.
func (r *Repo) reviewedRanges(step verify.Span) ([]*notes.Entry, error) {
	const maxRanges = 8
	isRange := func(e *notes.Entry) bool { return e.Commits > 1 || len(e.Via) > 0 }
	found, err := r.hinted(step, isRange)
	if err != nil {
		return nil, err
	}
	files, err := r.Diff(step.From, step.To)
	if err != nil {
		return nil, err
	}
	for _, f := range files[:min(len(files), maxFiles)] {
		line, err := r.lineage(f.Path, f.Old)
		if err != nil {
			return nil, err
		}
		old := notes.DigestOf(f.Old)
		leads, err := r.leadsAround(f, step.Last(), func(l notes.Lead) bool { return !line[l.New] || l.Old == old })
		if err != nil {
			return nil, err
		}
		entries, err := r.follow(leads, isRange)
		if err != nil {
			return nil, err
		}
		found = append(found, entries...)
	}
	found = unique(found)
	// The record that has the most of the commit's files is the likeliest.
	missing := func(e *notes.Entry) int {
		return len(keep(files, func(f git.Change) bool { return !hasPath(e.Files, f.Path) }))
	}
	slices.SortStableFunc(found, func(a, b *notes.Entry) int { return missing(a) - missing(b) })
	return found[:min(len(found), maxRanges)], nil
}

// rangesOfLength lists the ranges around a step that have the length, and then shorter ones.
func rangesOfLength(length, at, last int) []verify.Range {
	var ranges []verify.Range
	for dropped := range min(maxDropped, length-1) {
		for from := at; from >= max(0, at-maxLead); from-- {
			if to := min(from+length-dropped, last); to > at && to-from > 1 {
				ranges = append(ranges, verify.Range{From: from, To: to})
			}
		}
	}
	return unique(ranges)
}
