package shell

import (
	"fmt"
	"strings"
)

// A Result is what came of a command.
type Result struct {
	Output      string // stdout and stderr, cleaned; if too long, its head and tail
	Exit        int    // -1 if the command was stopped
	TimedOut    bool
	Interrupted bool
	Restarted   bool   // bash ended, and the next call restores its state in another
	Spill       string // the file with the whole output, if Output is cut
	Late        string // the file for later output, if the command left something running
	MovedTo     string // the shell's folder, if the one that it was in was deleted
}

// String returns what the model reads.
func (r Result) String() string {
	lines := []string{strings.TrimRight(r.Output, "\n")}
	if lines[0] == "" {
		lines[0] = "(no output)"
	}
	note := func(applies bool, text string) {
		if applies {
			lines = append(lines, "["+text+"]")
		}
	}
	note(r.Spill != "", "the output was cut; up to 64 MiB of it is in "+r.Spill)
	note(r.Exit > 0, fmt.Sprint("exit code: ", r.Exit))
	note(r.TimedOut, "timed out and stopped; give it longer, or run it in the background")
	note(r.Interrupted, "interrupted by the user")
	note(r.Restarted, "the shell was restarted with its folder, variables and functions")
	note(r.Late != "", "something is still running; its later output goes to "+r.Late)
	note(r.MovedTo != "", "the shell's folder was deleted; it is now in "+r.MovedTo)
	return strings.Join(lines, "\n")
}
