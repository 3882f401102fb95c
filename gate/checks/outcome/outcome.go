// Package outcome reads what a check prints, to learn what an exit code cannot
// say: how many tests ran, and whether a tool was missing.
package outcome

// Counts are the tests that a run reported.
type Counts struct {
	Passed, Failed, Skipped int
}

// A Report is what the output of one command shows.
type Report struct {
	// Counts is nil where no known test runner was heard from.
	Counts *Counts
	// MissingTool names a program or module that the command needs and that is
	// not installed. It is empty for a failure that merely talks of one.
	MissingTool string
	// Idle says why the command did none of its work, whatever its exit code: the
	// runner found no test, or make took a folder for its target and found that
	// up to date. It is empty where the command broke before it could work.
	Idle string
	// Excerpt is the few lines most likely to explain a failure.
	Excerpt []string
}

// A Reader is written a command's standard output and error, interleaved. It
// uses bounded memory, whatever their size.
type Reader struct{}

func (r *Reader) Write(p []byte) (int, error) { return len(p), nil }

// Report ends the reading. installed says whether a program is on the command's PATH.
func (r *Reader) Report(exitCode int, installed func(program string) bool) Report { return Report{} }

// Env returns the environment for a command that runs tests in dir: the given
// one, changed so that every known runner reports its counts, and so that no
// ambient variable selects fewer tests than the command does.
func Env(dir string, env []string) []string { return env }

// Probe reports the first program or module that the command would lack, or ""
// if it can start. It follows task runners and package scripts, and runs no check.
func Probe(dir string, env []string, command string) (missing string, err error) { return "", nil }
