package comments

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rein/gate"
	"rein/project"
)

// A Spot is some lines of a file, or with Line 0 all of it.
type Spot struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	// Removed is set where the lines are those before the change.
	Removed bool `json:"removed,omitempty"`
	// Blob is the version that the numbers refer to. Left empty, it is the change's.
	Blob gate.ID `json:"blob,omitempty"`
}

// FindSpot reads FILE, FILE:LINE or FILE:LINE-LINE as a user types it, in the current folder. A column after the
// line, as compilers print it, is ignored. A file's own name may end in what looks like a line, so the change decides.
func FindSpot(p *project.Project, c gate.Change, typed string) (Spot, error) {
	var spot Spot
	var fault error
	for _, r := range readingsOf(typed) {
		path, err := p.PathFromTop(r.name)
		if err != nil {
			return Spot{}, err
		}
		found, err := p.SpellingIn(path, c.Tree, c.Base)
		if err != nil {
			return Spot{}, err
		}
		spot, fault = r.spot(typed)
		spot.Path = cmp.Or(found, path)
		if found != "" {
			break
		}
	}
	return spot, fault
}

// A reading is one way to divide what was typed.
type reading struct{ name, lines string }

// readingsOf lists them, the longest name first.
func readingsOf(typed string) []reading {
	readings := []reading{{name: typed}}
	name := strings.TrimSuffix(typed, ":")
	if name != typed {
		readings = append(readings, reading{name: name})
	}
	for range 2 { // a line, and perhaps a column
		before, numbers := cutNumbers(name)
		if numbers != "" {
			name, readings = before, append(readings, reading{before, numbers})
		}
	}
	return readings
}

// spot leaves the path to the caller.
func (r reading) spot(typed string) (Spot, error) {
	if r.lines == "" {
		return Spot{}, nil
	}
	first, last, isRange := strings.Cut(r.lines, "-")
	if !isRange {
		last = first
	}
	line, _ := strconv.Atoi(first)
	end, _ := strconv.Atoi(last)
	if line < 1 || end < line || r.name == "" {
		return Spot{}, gate.Usagef("%q is not a file and its lines, such as cart.go:12 or cart.go:12-15", typed)
	}
	return Spot{Line: line, EndLine: end}, nil
}

// cutNumbers splits off what follows the last colon, if that is digits and dashes.
func cutNumbers(s string) (before, numbers string) {
	i := strings.LastIndexByte(s, ':')
	if i < 0 || strings.Trim(s[i+1:], "0123456789-") != "" {
		return s, ""
	}
	return s[:i], s[i+1:]
}

// Place names the spot as a compiler would.
func (s Spot) Place() string {
	place := s.Path
	if s.Line > 0 {
		place += ":" + strconv.Itoa(s.Line)
	}
	if s.EndLine > s.Line {
		place += fmt.Sprintf("-%d", s.EndLine)
	}
	if s.Removed {
		place += " (before the change)"
	}
	return place
}

// ByPlace orders threads by file and line.
func ByPlace(a, b Thread) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) }

// LooksLikeID tells a thread's id, or the start of one, from a file's name.
func LooksLikeID(s string) bool {
	return len(s) >= shortestID && strings.Trim(strings.ToLower(s), "0123456789abcdef") == ""
}
