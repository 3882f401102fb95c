package gate

import (
	"slices"

	"rein/internal/git"
)

// A listing is git's walk over a range, which runs beside other work.
type listing struct {
	tip     ID
	exempt  []ID
	done    chan struct{}
	commits []git.Commit
	err     error
}

// Expect starts the walk that Range will need, so that it overlaps a fetch.
func (g *Gate) Expect(target, tip ID) {
	if target != "" && tip != "" {
		g.startListing(tip, []ID{target})
	}
}

func (g *Gate) startListing(tip ID, exempt []ID) {
	w := &listing{tip: tip, exempt: exempt, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		w.commits, w.err = g.history.Added([]ID{tip}, exempt)
	}()
	g.walking = w
}

// added lists what tip adds to the exempt commits, parents first.
func (g *Gate) added(tip ID, exempt []ID) ([]git.Commit, error) {
	if commits := g.extended(tip, exempt); commits != nil {
		return commits, nil
	}
	if w := g.walking; w == nil || w.tip != tip || !slices.Equal(w.exempt, exempt) {
		g.startListing(tip, exempt)
	}
	<-g.walking.done
	return g.walking.commits, g.walking.err
}

// extended puts older history in front of the last listing, which spares git a second walk over a long
// range. That is right where the listing builds on one commit, and the older history on each exempt one.
func (g *Gate) extended(tip ID, exempt []ID) []git.Commit {
	const longRange = 256
	w := g.walking
	if w == nil || w.tip != tip || len(w.exempt) != 1 || slices.Contains(exempt, w.exempt[0]) {
		return nil
	}
	<-w.done
	if len(w.commits) < longRange || !buildsOn(w.commits, w.exempt) {
		return nil
	}
	older, err := g.history.Added(w.exempt, exempt)
	if err != nil || len(older) == 0 || !buildsOn(older, exempt) {
		return nil
	}
	return append(older, w.commits...)
}

// buildsOn reports whether each of the bases is a parent of one of the commits.
func buildsOn(commits []git.Commit, bases []ID) bool {
	for _, base := range bases {
		isChild := func(c git.Commit) bool { return slices.Contains(c.Parents, base) }
		if base != "" && !slices.ContainsFunc(commits, isChild) {
			return false
		}
	}
	return true
}
