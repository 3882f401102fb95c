package comments

import "rein/gate"

// StartedOn returns the tree of the change that the thread's first comment was made on. A finding has none.
func (t Thread) StartedOn() gate.ID {
	if t.first == nil {
		return ""
	}
	return t.first.Tree
}
