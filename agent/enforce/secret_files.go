package enforce

import (
	"rein/gate"
	"rein/gate/guard"
	"rein/project/identity"
)

// SecretFromAgent reports the files that the guard would not let this session's agent read
// in a work tree. rein does not show those to it either. Nothing is secret from a person.
func SecretFromAgent(top string) func(file string) bool {
	if identity.Current().Agent() == nil {
		return func(string) bool { return false }
	}
	g := Session{Dir: top}.Guard()
	return func(file string) bool {
		return g.Judge(guard.Call{Dir: top, Reads: []string{file}}).Action != gate.Allow
	}
}
