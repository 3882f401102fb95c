package review

import (
	"strings"

	"rein/internal/git"
)

// A move is one end of some lines that the change removes in one place and adds in another.
type move struct {
	// Removed is set for the end that they leave.
	Removed bool `json:"removed,omitempty"`
	Line    int  `json:"line"`
	Count   int  `json:"count"`
	// Path and OtherLine are the other end.
	Path      raw `json:"path"`
	OtherLine int `json:"other_line"`
	// Indented is set where the space around some line differs.
	Indented bool `json:"indented,omitempty"`
}

// Anything shorter than this recurs by chance.
const (
	leastMovedLines = 3
	leastMovedBytes = 60
	// mostOrigins is how many places are tried for a run of lines that is removed from many.
	mostOrigins = 8
)

// An origin is where a run of removed lines starts.
type origin struct {
	file   int
	hunk   *git.Hunk
	offset int
	// taken says which of the hunk's removed lines have been found elsewhere.
	taken []bool
}

type opening [leastMovedLines]string

func openingOf(lines []string) (o opening) {
	for i := range o {
		o[i] = strings.TrimSpace(lines[i])
	}
	return o
}

// findMoves returns each file's moves. Lines that stay within their hunk have not moved.
func findMoves(diffs []git.FileDiff) [][]move {
	origins := indexRemoved(diffs)
	moves := make([][]move, len(diffs))
	for i, d := range diffs {
		for n := range d.Edits {
			h := &d.Edits[n]
			for at := 0; at+leastMovedLines <= len(h.Added); {
				from, m := longestRun(origins[openingOf(h.Added[at:])], h, at)
				if m.Count == 0 {
					at++
					continue
				}
				for k := range m.Count {
					from.taken[from.offset+k] = true
				}
				m.Line, m.Path, m.OtherLine = h.NewLine+at, raw(diffs[from.file].Path), from.hunk.OldLine+from.offset
				moves[i] = append(moves[i], m)
				moves[from.file] = append(moves[from.file], move{true, m.OtherLine, m.Count, raw(d.Path), m.Line, m.Indented})
				at += m.Count
			}
		}
	}
	return moves
}

func indexRemoved(diffs []git.FileDiff) map[opening][]origin {
	origins := map[opening][]origin{}
	for i, d := range diffs {
		for n := range d.Edits {
			h := &d.Edits[n]
			taken := make([]bool, len(h.Removed))
			for at := 0; at+leastMovedLines <= len(h.Removed); at++ {
				if o := openingOf(h.Removed[at:]); o[0] != "" && len(origins[o]) < mostOrigins {
					origins[o] = append(origins[o], origin{i, h, at, taken})
				}
			}
		}
	}
	return origins
}

// longestRun returns the origin that has the most of a hunk's added lines from some offset on, if any has enough.
func longestRun(origins []origin, to *git.Hunk, offset int) (best origin, longest move) {
	added := to.Added[offset:]
	for _, o := range origins {
		if o.hunk == to {
			continue
		}
		removed, m, size := o.hunk.Removed[o.offset:], move{}, 0
		for ; m.Count < min(len(added), len(removed)) && !o.taken[o.offset+m.Count]; m.Count++ {
			line := strings.TrimSpace(added[m.Count])
			if line != strings.TrimSpace(removed[m.Count]) {
				break
			}
			size, m.Indented = size+len(line), m.Indented || added[m.Count] != removed[m.Count]
		}
		if m.Count >= leastMovedLines && size >= leastMovedBytes && m.Count > longest.Count {
			best, longest = o, m
		}
	}
	return best, longest
}
