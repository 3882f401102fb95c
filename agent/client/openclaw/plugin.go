package openclaw

import (
	"embed"
	"path/filepath"

	"rein/internal/text"

	"rein/internal/state"
)

//go:embed *.js *.json
var files embed.FS

// installScript leaves OpenClaw's settings to its own commands.
func installScript(dir string) []string {
	return []string{
		"# The plugin is written. To switch it on, run these, then restart OpenClaw's gateway:",
		"openclaw plugins install --link --force --accept-capabilities " + text.Shell(dir),
		"openclaw config set plugins.entries.rein.hooks.allowConversationAccess true",
	}
}

func writePlugin(dir string) error {
	entries, err := files.ReadDir(".")
	if err != nil {
		return err
	}
	for _, e := range entries {
		data, err := files.ReadFile(e.Name())
		if err != nil {
			return err
		}
		if err := state.Write(filepath.Join(dir, e.Name()), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
