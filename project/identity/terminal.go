package identity

import (
	"os"
	"slices"

	"golang.org/x/term"
)

// HasTerminal reports whether any standard stream is one. An agent's shell usually has none, and git gives a hook only its output.
func HasTerminal() bool {
	return slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(f *os.File) bool { return term.IsTerminal(int(f.Fd())) })
}
