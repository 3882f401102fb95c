package enforce

import (
	"sync"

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
	return SecretFiles(top)
}

// SecretFiles reports the files that the guard would not let an agent read in a work tree.
func SecretFiles(top string) func(file string) bool {
	guardOnce := sync.OnceValue(Session{Dir: top}.Guard)
	return func(file string) bool {
		return guardOnce().Judge(guard.Call{Dir: top, Reads: []string{file}}).Action != gate.Allow
	}
}
