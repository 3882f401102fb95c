package undo

import "strings"

// A Maker is who a file comes from, as far as the snapshots tell.
type Maker int

// The makers.
const (
	Unknown Maker = iota
	ThisSession
	Person // it was written between turns
)

// Makers returns a function that says who made a file, or all the files in a folder.
// It reads the store once, and takes no snapshot.
func (s Session) Makers() func(file string) Maker {
	t := s.Here
	a, _ := load[activity](t.store, activityFile)
	last, _ := t.store.loadSnapshot()
	isBetweenTurns := a.turnOf(s.ID) != nil && !a.isIn(s)
	ofFile := func(path Path) Maker {
		f, now := last.Files[path], stampOf(t.File(path))
		switch {
		case now != f.Stamp && isBetweenTurns && now.Changed > a.Listed.UnixNano(), now == f.Stamp && f.ByHand:
			return Person
		case now == f.Stamp && f.Base == "" && strings.HasPrefix(f.Turn, s.ID+" "):
			return ThisSession
		case f.Kind == named && !f.Exists() && a.namedPaths()[path]:
			return ThisSession // by an edit whose end was not reported
		default:
			return Unknown
		}
	}
	return func(file string) Maker {
		path := t.PathOf(file)
		if !stampOf(file).isFolder() {
			return ofFile(path)
		}
		maker := Unknown
		for inner := range last.Files {
			if !path.holds(inner) {
				continue
			}
			if maker = ofFile(inner); maker != ThisSession {
				return Unknown
			}
		}
		return maker
	}
}
