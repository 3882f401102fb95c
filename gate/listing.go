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

// extended puts older history in front of the last listing, which spares git a second walk
// over a long range. It returns nil unless that listing builds on a commit which holds the exempt ones.
func (g *Gate) extended(tip ID, exempt []ID) []git.Commit {
	const longRange = 1000
	w := g.walking
	if w == nil || w.tip != tip || len(w.exempt) != 1 || slices.Contains(exempt, w.exempt[0]) {
		return nil
	}
	<-w.done
	base := w.exempt[0]
	if len(w.commits) < longRange || !slices.Contains(w.commits[0].Parents, base) {
		return nil
	}
	for _, id := range exempt {
		if held, _ := g.history.Holds(base, id); !held && id != "" {
			return nil
		}
	}
	older, err := g.history.Added([]ID{base}, exempt)
	if err != nil {
		return nil
	}
	return append(older, w.commits...)
}
