//go:build integration

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"rein/internal/testenv/script"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestIntegrationManagers runs rein beside the real hook managers, which
// .ci/tools installs.
func TestIntegrationManagers(t *testing.T) { runWithManagers(t, "../testdata/managers") }

// TestIntegrationManagersInEachOrder runs testdata/managers/matrix/cell.txt for every tool in that folder, in both orders.
func TestIntegrationManagersInEachOrder(t *testing.T) {
	const dir = "../testdata/managers/matrix"
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name+".txt"))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	scripts := t.TempDir()
	for _, tool := range []string{"lfs", "prek", "pre-commit", "husky", "lefthook"} {
		for _, first := range []string{"tool", "rein"} {
			script := "env TOOL=" + tool + " FIRST=" + first + "\n" + read("cell") + read(tool)
			if err := os.WriteFile(filepath.Join(scripts, tool+"_"+first+"_first.txt"), []byte(script), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
	runWithManagers(t, scripts)
}

func runWithManagers(t *testing.T, dir string) {
	bin := t.TempDir()
	for _, name := range []string{"git-lfs", "husky", "lefthook", "node", "pre-commit", "prek"} {
		program, err := exec.LookPath(name)
		if err != nil {
			t.Fatalf("%v; run: . .ci/tools", err)
		}
		if err := os.Symlink(program, filepath.Join(bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	params := script.Params(dir)
	setUp := params.Setup
	params.Setup = func(e *testscript.Env) error {
		err := setUp(e)
		e.Setenv("PATH", e.Getenv("PATH")+string(os.PathListSeparator)+bin)
		return err
	}
	testscript.Run(t, params)
}
