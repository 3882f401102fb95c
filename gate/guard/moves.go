package guard

import "slices"

// A move is one that an earlier command of the call has made, so the disk does not show it.
type move struct{ from, to string }

// maxMoves is how many are followed.
const maxMoves = 100

func (s *scope) noteMove(source value, target string) {
	if s.place != here {
		return
	}
	for _, path := range s.matches(source) {
		if i := slices.IndexFunc(s.moved, func(m move) bool { return m.to == path }); i >= 0 {
			s.moved[i].to = target
		} else if len(s.moved) < maxMoves {
			s.moved = append(s.moved, move{path, target})
		}
	}
}

// noteReplaced forgets the move of a file that is written anew: what was moved is a backup.
func (s *scope) noteReplaced(path string) {
	s.moved = slices.DeleteFunc(s.moved, func(m move) bool { return m.from == path })
}

// removeMoved judges a removal by the files that were moved to the path.
func (s *scope) removeMoved(path string) {
	for _, m := range s.moved {
		if _, inside := under(path, m.to); inside && s.place == here {
			s.removePath(s.real(m.from), true, nil)
		}
	}
}
