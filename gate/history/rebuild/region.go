package rebuild

import "slices"

// A region is the same stretch of each of the three texts.
type region struct{ base, from, to []line }

// A corner is a place in each of the three texts.
type corner struct{ base, from, to int }

// split cuts the texts into regions where they agree and regions where they do
// not. The corners are the lines that all three share, in order.
func (r region) split(shared []corner) []region {
	var regions []region
	var start corner
	cut := func(end corner) {
		if end != start {
			regions = append(regions, region{r.base[start.base:end.base], r.from[start.from:end.from], r.to[start.to:end.to]})
		}
		start = end
	}
	for i, c := range shared {
		if i == 0 || c != shared[i-1].next() {
			cut(c)
		}
		if i == len(shared)-1 || shared[i+1] != c.next() {
			cut(c.next())
		}
	}
	cut(corner{len(r.base), len(r.from), len(r.to)})
	return regions
}

func (c corner) next() corner { return corner{c.base + 1, c.from + 1, c.to + 1} }

// splits cuts the texts three times, with each in turn as the one that the other
// two are aligned with. Where lines repeat, one cut may be right when another is not.
func (r region) splits(kinds int) [][]region {
	baseFrom := align(r.base, r.from, kinds)
	baseTo := align(r.base, r.to, kinds)
	fromTo := align(r.from, r.to, kinds)
	fromBase, toBase, toFrom := baseFrom.inverse(len(r.from)), baseTo.inverse(len(r.to)), fromTo.inverse(len(r.to))
	cutAround := func(text []line, at func(i int) corner) []region {
		var shared []corner
		for i := range text {
			if c := at(i); c.base != unmatched && c.from != unmatched && c.to != unmatched {
				shared = append(shared, c)
			}
		}
		return r.split(shared)
	}
	return [][]region{
		cutAround(r.from, func(i int) corner { return corner{fromBase[i], i, fromTo[i]} }),
		cutAround(r.base, func(i int) corner { return corner{i, baseFrom[i], baseTo[i]} }),
		cutAround(r.to, func(i int) corner { return corner{toBase[i], toFrom[i], i} }),
	}
}

// A guess is what the approved text may have had in a region, in pieces.
type guess [3][]line

func (g guess) size() int { return len(g[0]) + len(g[1]) + len(g[2]) }

func (g guess) equal(other guess) bool {
	return g.size() == other.size() && slices.Equal(slices.Concat(g[:]...), slices.Concat(other[:]...))
}

// guesses lists what the approved text may have had here, the likeliest first.
func (r region) guesses() []guess {
	switch {
	case slices.Equal(r.base, r.from):
		return []guess{{r.to}}
	case slices.Equal(r.from, r.to):
		// The target changed this, and the approved change may have done the same.
		return []guess{{r.base}, {r.to}}
	}
	// Both changed it. Undo the target's edit, or make the other edit to the base.
	before, after := difference(r.base, r.from)
	guesses := replacements(r.to, after, before)
	landedOn, landed := difference(r.from, r.to)
	guesses = append(guesses, replacements(r.base, landedOn, landed)...)
	// The union driver writes only once the lines that both sides begin or end with.
	const mostShared = 3
	for head := 0; head <= mostShared; head++ {
		for tail := 0; tail <= mostShared && head+tail < len(after); tail++ {
			guesses = append(guesses, replacements(r.to, after[head:len(after)-tail], nil)...)
		}
	}
	return append(guesses, guess{r.to}, guess{r.base})
}

// difference returns what is left of each text without the start and end that they share.
func difference(a, b []line) (onlyA, onlyB []line) {
	head := sharedPrefix(a, b)
	tail := sharedSuffix(a[head:], b[head:])
	return a[head : len(a)-tail], b[head : len(b)-tail]
}

// replacements returns the text with old replaced, once for each place that has
// it. It looks only near the ends, where two edits that touch leave each other.
func replacements(text, old, with []line) []guess {
	const reach = 4
	var guesses []guess
	try := func(at int) {
		if slices.Equal(text[at:at+len(old)], old) {
			guesses = append(guesses, guess{text[:at], with, text[at+len(old):]})
		}
	}
	for first, last := 0, len(text)-len(old); first <= min(last, reach); first, last = first+1, last-1 {
		try(first)
		if last != first {
			try(last)
		}
	}
	return guesses
}
