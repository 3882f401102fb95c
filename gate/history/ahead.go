package history

import (
	"rein/gate/verify"
	"rein/internal/git"
)

// lookAhead guesses the commits that follow a replayed one, since a rebase has most
// likely replayed them too, and has one process make all their merges.
func (s *search) lookAhead() error {
	const maxMisses = 8 // in a row
	var replays []git.ThreeWay
	for at, misses := s, 0; misses < maxMisses && s.next[at.last().ID] != nil; {
		var err error
		if at, err = at.following(); err != nil {
			return err
		}
		if _, seen := s.found[[2]ID{at.from, at.to}]; seen {
			break
		}
		originals, err := at.likeliest()
		if err != nil {
			return err
		}
		misses++
		for _, o := range originals {
			at.note(o)
			replays, misses = append(replays, at.replayOf(o)), 0
		}
	}
	return s.mergeAll(replays)
}

// following returns a quick search for the next commit.
func (s *search) following() (*search, error) {
	c := s.next[s.last().ID]
	next := &search{Repo: s.Repo, from: s.last().Tree, to: c.Tree, commits: []*git.Commit{c},
		attributes: s.attributes, effort: verify.QuickSearch, consider: s.consider, tried: map[[2]ID]bool{}}
	if s.attributes == s.from {
		next.attributes = next.from // in past history, each commit lands by its parent's
	}
	var err error
	next.landed, err = s.Diff(next.from, next.to)
	next.watched = next.landed
	return next, err
}

// likeliest returns at most one original, which no merge has tested.
func (s *search) likeliest() ([]verify.Original, error) {
	if len(s.landed) == 0 {
		return nil, nil
	}
	for _, guess := range s.guesses() {
		drafts, err := guess()
		if err != nil {
			return nil, err
		}
		if originals, err := s.originalsOf(drafts, 1); len(originals) > 0 || err != nil {
			return originals, err
		}
	}
	return nil, nil
}
