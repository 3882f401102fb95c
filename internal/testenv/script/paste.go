package script

import (
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A refusal is the last command that a script has seen refused, and what it printed.
type refusal struct {
	command []string
	printed string
}

type refusalKey struct{}

// refused CODE PROGRAM ARGS runs a program that must fail with that reason code.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	printed := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	if err == nil || !strings.Contains(printed, "("+args[0]+")") {
		ts.Fatalf("it was not refused with %s", args[0])
	}
	*ts.Value(refusalKey{}).(*refusal) = refusal{args[1:], printed}
}

// paste LABEL [PLACEHOLDER VALUE]... gives a shell the command that the last refusal printed after that label.
func paste(ts *testscript.TestScript, neg bool, args []string) {
	last := ts.Value(refusalKey{}).(*refusal)
	row := regexp.MustCompile(`(?m)` + regexp.QuoteMeta(args[0]) + `: +(.+)$`).FindStringSubmatch(last.printed)
	if row == nil {
		ts.Fatalf("the refusal offers nothing after %q:\n%s", args[0], last.printed)
		return
	}
	command := strings.NewReplacer(args[1:]...).Replace(row[1])
	ts.Logf("$ %s", command)
	if err := ts.Exec("sh", "-ec", command); (err != nil) != neg {
		ts.Fatalf("%s: unexpected result: %v", command, err)
	}
}

// mended runs the last refused command again, which must now succeed.
func mended(ts *testscript.TestScript, _ bool, _ []string) {
	command := ts.Value(refusalKey{}).(*refusal).command
	ts.Check(ts.Exec(command[0], command[1:]...))
}
