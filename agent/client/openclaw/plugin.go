// Package openclaw holds rein's plugin for OpenClaw, so that the binary alone can install it.
package openclaw

import (
	"embed"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

//go:embed *.js *.json
var files embed.FS

// Write puts the plugin in a folder, in place of any earlier version.
func Write(dir string) error {
	entries, err := files.ReadDir(".")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, e := range entries {
		data, err := files.ReadFile(e.Name())
		if err != nil {
			return err
		}
		if err := renameio.WriteFile(filepath.Join(dir, e.Name()), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
