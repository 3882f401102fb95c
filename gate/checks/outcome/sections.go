package outcome

// sections reads the part of an output where each failure follows a heading with its test's name.
type sections struct {
	unexplained map[Test][]int // the indexes of failed tests, by group and name
	indexed     int
	current     int
	isOpen      bool
}

// open starts a test's section. A failure that was not named before is added.
func (s *sections) open(tests *roll, test Test) {
	if s.unexplained == nil || s.indexed > len(tests.tests) {
		*s = sections{unexplained: map[Test][]int{}}
	}
	for ; s.indexed < len(tests.tests); s.indexed++ {
		key := Test{Group: tests.tests[s.indexed].Group, Name: tests.tests[s.indexed].Name}
		if tests.tests[s.indexed].Result == Failed {
			s.unexplained[key] = append(s.unexplained[key], s.indexed)
		}
	}
	s.isOpen = true
	if waiting := s.unexplained[test]; len(waiting) > 0 {
		s.current, s.unexplained[test] = waiting[0], waiting[1:]
		return
	}
	s.current, test.Result = len(tests.tests), Failed
	tests.add(test)
	s.indexed = len(tests.tests)
}

func (s *sections) close() { s.isOpen = false }

// read reports whether the line belongs to a section.
func (s *sections) read(tests *roll, text string) bool {
	if s.isOpen {
		tests.explain(s.current, text)
	}
	return s.isOpen
}
