//go:build integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestIntegrationManagers runs rein beside the real hook managers, which
// .ci/tools installs.
func TestIntegrationManagers(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"husky", "lefthook", "node", "pre-commit"} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("%v; run: . .ci/tools", err)
		}
		if err := os.Symlink(program, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	params := scriptParams("testdata/managers")
	setUp := params.Setup
	params.Setup = func(e *testscript.Env) error {
		err := setUp(e)
		e.Setenv("PATH", e.Getenv("PATH")+string(os.PathListSeparator)+bin)
		return err
	}
	testscript.Run(t, params)
}
