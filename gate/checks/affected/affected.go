// Package affected narrows a test command to the tests that a change can reach.
package affected

import (
	"context"
	"errors"
	"fmt"

	"rein/internal/text"
)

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
func Select(ctx context.Context, r Request) (Selection, error) {
	command, err := narrow(ctx, r)
	if why, ok := errors.AsType[doubt](err); ok {
		return Selection{r.Command, text.Safe(string(why))}, ctx.Err()
	}
	return Selection{Command: command}, err
}

// A doubt is the reason to run every test.
type doubt string

func (d doubt) Error() string { return string(d) }

func doubtf(format string, args ...any) error { return doubt(fmt.Sprintf(format, args...)) }

const (
	maxChanged = 500
	maxCommand = 100_000 // bytes; Linux takes 128 KiB as one argument
)

func narrow(ctx context.Context, r Request) (string, error) {
	if len(r.Changed) == 0 {
		return "", nil
	}
	if len(r.Changed) > maxChanged {
		return "", doubtf("more than %d files changed", maxChanged)
	}
	t, err := openTree(r)
	if err != nil {
		return "", err
	}
	c, err := t.recognise(r.Command)
	if err != nil {
		return "", err
	}
	if err := t.checkTraceable(); err != nil {
		return "", err
	}
	var command string
	switch c.runner {
	case goTest:
		command, err = t.narrowGo(ctx, c)
	case pytest:
		command, err = t.narrowPytest(c)
	case jest, vitest:
		command, err = t.narrowNode(c)
	}
	if len(command) > maxCommand {
		return "", doubt("the change reaches too many files to name")
	}
	return command, err
}
