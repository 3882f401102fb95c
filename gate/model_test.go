package gate_test

import (
	"maps"
	"slices"
)

// The model knows nothing of trees, records or merges. A repository's content is
// a set of numbered cells, each a line of some file, and every value that is ever
// written is new, so a value tells which edit made it.

type content map[int]int // by cell; a cell that is absent holds its first value

// A delta is the net effect of some commits.
type delta map[int]struct{ from, to int }

func between(a, b content) delta {
	d := delta{}
	for _, cell := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		if a[cell] != b[cell] {
			d[cell] = struct{ from, to int }{a[cell], b[cell]}
		}
	}
	return d
}

// explains reports whether whole approved deltas, in some order, turn a into b.
// A delta fits where each of its cells holds the old value, or the new one
// already. Whatever rein verifies must be explained.
func explains(approved []delta, a, b content) bool {
	if len(between(a, b)) == 0 {
		return true
	}
	for i, d := range approved {
		next, fits := maps.Clone(a), true
		for cell, change := range d {
			fits = fits && (a[cell] == change.from || a[cell] == change.to)
			next[cell] = change.to
		}
		if fits && len(between(a, next)) > 0 && explains(slices.Delete(slices.Clone(approved), i, i+1), next, b) {
			return true
		}
	}
	return false
}
