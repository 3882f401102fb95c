//go:build integration

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rein/internal/testenv"
	"rein/internal/testenv/script"
)

// TestToolchains runs rein gate on real test runners. A script's name lists the
// programs that it needs, joined by underscores. Scripts have two more commands:
//
//	gate CODE COMMAND    makes COMMAND the test check, and expects that exit code of rein gate --json
//	names [-insist] COMMAND    prints the tests that COMMAND names, and its own output as stderr
func TestToolchains(t *testing.T) {
	files, err := filepath.Glob("../testdata/toolchains/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needs := testenv.Tool(t, strings.Split(name, "_")...)
			params := script.Params("")
			params.Files, params.Cmds["gate"] = []string{file}, gateWith
			params.Setup = func(e *testscript.Env) error {
				err := script.Params("").Setup(e)
				e.Vars = needs.Apply(e.Vars)
				params.Cmds["names"] = listNames(e.Vars)
				return err
			}
			testscript.Run(t, params)
		})
	}
}

func gateWith(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-ec", `git init -q; mkdir -p .rein; printf "[checks]\ntest = '''%s '''\n" "$1" >.rein/config.toml`, "gate", args[1]))
	script.Exits(ts, false, []string{args[0], "rein", "gate", "--only", "test", "--force", "--json"})
}
