package checks

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNodeManagerGoesByTheLockFile(t *testing.T) {
	for name, want := range map[string]string{"bun.lockb": "bun", "yarn.lock": "yarn", "package.json": "npm", "go.mod": ""} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := nodeManager(folder); got != want {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
}
