package comments

import (
	"hash/crc32"
	"strings"

	"rein/internal/patch"
	"rein/internal/text"
	"rein/notes"
)

// A version is a file's lines, each without the space around it, so that a comment
// stays on a line that is only indented or saved differently.
type version []string

func versionOf(data []byte) (v version) {
	for line := range strings.Lines(string(text.WithoutBOM(data))) {
		v = append(v, strings.TrimSpace(line))
	}
	return v
}

// digest is 0 for a line that the file does not have.
func (v version) digest(line int) uint16 {
	if line < 1 || line > len(v) {
		return 0
	}
	return uint16(crc32.ChecksumIEEE([]byte(v[line-1]))) | 1
}

// describe fills in how an anchor's first line is found without its blob.
func (v version) describe(a *notes.Anchor) {
	for i := range a.Around {
		a.Around[i] = v.digest(a.Line - 2 + i)
	}
	a.Unique = len(v.linesWith(a.Around[2])) == 1
}

func (v version) linesWith(digest uint16) (lines []int) {
	for line := 1; line <= len(v); line++ {
		if v.digest(line) == digest {
			lines = append(lines, line)
		}
	}
	return lines
}

// hasMostOf counts the lines that are long enough to tell files apart.
func (v version) hasMostOf(old version) bool {
	has := map[string]bool{}
	for _, line := range v {
		has[line] = true
	}
	lead := 0
	for _, line := range old {
		if len(line) > 3 && has[line] {
			lead++
		} else if len(line) > 3 {
			lead--
		}
	}
	return lead > 0
}

// A fate is what became of a line: where it is now or, if it is gone, where it would be.
type fate struct {
	line int
	kept bool
}

// fates has one for each line of the old version.
func fates(before, after version) (all []fate) {
	line := 1
	for side := range patch.Lines(before.text(), after.text()) {
		if side != patch.OnlyTo {
			all = append(all, fate{line, side == patch.Both})
		}
		if side != patch.OnlyFrom {
			line++
		}
	}
	return all
}

func (v version) text() string {
	if len(v) == 0 {
		return ""
	}
	return strings.Join(v, "\n") + "\n"
}

// byDiff follows an anchor's lines, of which one that is not blank must be left.
func byDiff(a notes.Anchor, before version, all []fate) (line, end int, found bool) {
	for old := a.Line; old <= min(a.EndLine, len(all)); old++ {
		f := all[old-1]
		if f.kept && (before[old-1] != "" || a.Line == a.EndLine) {
			if !found {
				line, found = f.line, true
			}
			end = f.line
		}
	}
	return line, end, found
}

// byDigests finds an anchor's first line: the one with the most of its neighbours and, among equals, the nearest.
// A line that was the only one of its kind, and still is, needs no neighbour.
func byDigests(a notes.Anchor, in version) (best int, found bool) {
	candidates := in.linesWith(a.Around[2])
	if a.Unique && len(candidates) == 1 {
		return candidates[0], true
	}
	most := 4 // the line and three neighbours are the least that will do
	for _, line := range candidates {
		same := 0
		for i, digest := range a.Around {
			if in.digest(line-2+i) == digest {
				same++
			}
		}
		isNearer := !found || distance(line, a.Line) < distance(best, a.Line)
		if same > most || (same == most && isNearer) {
			best, most, found = line, same, true
		}
	}
	return best, found
}

func distance(a, b int) int { return max(a-b, b-a) }
