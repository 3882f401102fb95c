// Package affected narrows a test command to the tests that a change can reach.
package affected

import "context"

// A Request is one test command and the change to narrow it to.
type Request struct {
	Root    string   // the absolute path of the repository's files
	Dir     string   // where the command runs, relative to Root
	Command string   // the full test command
	Changed []string // paths relative to Root; some may have been deleted
	Files   []string // every path in the tree, sorted
	Env     []string
}

// A Selection is what to run in place of the full command.
type Selection struct {
	Command string // empty where the change reaches no test
	Why     string // set where Command is the full one: why it cannot be narrowed
}

// Select never leaves out a test that the change may reach: when in doubt, it
// selects them all.
func Select(ctx context.Context, r Request) (Selection, error) { return Selection{r.Command, ""}, nil }
