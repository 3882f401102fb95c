//go:build integration

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/gate/checks/outcome"
)

// listNames runs a command as a check of tests, and prints its list, which no command of rein does:
//
//	fail GROUP: NAME: FAILURE
//	complete true, tests 3, counted &{1 1 1}
func listNames(env []string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		root, command := ts.MkAbs("."), args[len(args)-1]
		ts.Check(ts.Exec("sh", "-ec", "git init -q; git ls-files --others --exclude-standard"))
		capture, err := outcome.NewCapture(context.Background(), outcome.Setup{
			Root: root, Dir: root, Files: strings.Fields(ts.ReadFile("stdout")), Command: command,
			Env: outcome.Env(root, env), StateDir: ts.MkAbs(".git/state of rein"), InsistsOnNames: args[0] == "-insist",
		})
		ts.Check(err)
		defer capture.Close()
		cmd := exec.Command("bash", "-c", command)
		cmd.Dir, cmd.Env = root, capture.Env
		output, err := cmd.CombinedOutput()
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			ts.Check(err)
		}
		reader := capture.Reader()
		_, _ = reader.Write(output)
		_, _ = ts.Stderr().Write(output)
		report := reader.Report(cmd.ProcessState.ExitCode(), func(string) bool { return true })
		list := report.List
		for _, test := range list.Tests {
			line := fmt.Sprintf("%s %s: %s: %s", test.Result, test.Group, test.Name, strings.ReplaceAll(test.Failure, "\n", " | "))
			_, _ = fmt.Fprintln(ts.Stdout(), strings.TrimSuffix(line, ": "))
		}
		_, _ = fmt.Fprintf(ts.Stdout(), "complete %t, tests %d, counted %v\n", list.IsComplete, len(list.Tests), report.Counts)
	}
}
