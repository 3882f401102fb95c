package comments

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rein/gate"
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

// ParseSpot reads FILE, FILE:LINE or FILE:LINE-LINE. A column after the line, as compilers print it, is ignored.
func ParseSpot(s string) (Spot, error) {
	path, lines := cutNumbers(strings.TrimSuffix(s, ":"))
	if shorter, before := cutNumbers(path); before != "" {
		path, lines = shorter, before
	}
	if lines == "" {
		return Spot{Path: path}, nil
	}
	first, last, isRange := strings.Cut(lines, "-")
	if !isRange {
		last = first
	}
	line, _ := strconv.Atoi(first)
	end, _ := strconv.Atoi(last)
	if line < 1 || end < line || path == "" {
		return Spot{}, gate.Usagef("%q is not a file and its lines, such as cart.go:12 or cart.go:12-15", s)
	}
	return Spot{Path: path, Line: line, EndLine: end}, nil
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
