package patch

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// patience is how long the shortest patch is looked for. After that a longer one serves.
	patience = 2 * time.Second
	// go-diff gives each line a Unicode code point, and panics when they run out.
	maxLines = 1_000_000
)

func compare(from, to string) []diffmatchpatch.Diff {
	if strings.Count(from, "\n")+strings.Count(to, "\n") > maxLines {
		return replaceMiddle(from, to)
	}
	return diff.DoWithTimeout(from, to, patience)
}

// replaceMiddle keeps the lines with which both texts start and end, and replaces all between.
func replaceMiddle(from, to string) []diffmatchpatch.Diff {
	old, now := slices.Collect(strings.Lines(from)), slices.Collect(strings.Lines(to))
	shorter, head, tail := min(len(old), len(now)), 0, 0
	for head < shorter && old[head] == now[head] {
		head++
	}
	for head+tail < shorter && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	return slices.DeleteFunc([]diffmatchpatch.Diff{
		{Type: diffmatchpatch.DiffEqual, Text: strings.Join(old[:head], "")},
		{Type: diffmatchpatch.DiffDelete, Text: strings.Join(old[head:len(old)-tail], "")},
		{Type: diffmatchpatch.DiffInsert, Text: strings.Join(now[head:len(now)-tail], "")},
		{Type: diffmatchpatch.DiffEqual, Text: strings.Join(old[len(old)-tail:], "")},
	}, func(d diffmatchpatch.Diff) bool { return d.Text == "" })
}

// A Side says which of two texts has a line.
type Side = diffmatchpatch.Operation

// The sides.
const (
	OnlyFrom = diffmatchpatch.DiffDelete
	OnlyTo   = diffmatchpatch.DiffInsert
	Both     = diffmatchpatch.DiffEqual
)

// Lines yields the lines of two texts in the order of their diff.
func Lines(from, to string) iter.Seq2[Side, string] {
	return func(yield func(Side, string) bool) {
		for _, d := range compare(from, to) {
			for line := range strings.Lines(d.Text) {
				if !yield(d.Type, line) {
					return
				}
			}
		}
	}
}
