// Package client connects Claude Code and Codex to rein: it keeps rein's hooks in
// their settings, and the entry text in their instructions.
//
// Those files are the user's, so an edit adds or removes bytes and rewrites none.
package client

import (
	"os"
	"os/exec"
	"path/filepath"

	"rein/agent/adapter"
	"rein/internal/disk"
)

// A Client is a coding agent whose settings can hold hooks.
type Client struct {
	ID    adapter.Client // also the name of its program
	Title string
	File  string // its settings, from the top of a project

	homeVariable string
}

// All returns the clients that rein can connect.
func All() []Client {
	return []Client{
		{adapter.Claude, "Claude Code", ".claude/settings.json", "CLAUDE_CONFIG_DIR"},
		{adapter.Codex, "Codex", ".codex/hooks.json", "CODEX_HOME"},
	}
}

// Home returns the folder of the user's own settings.
func (c Client) Home() string {
	if dir := os.Getenv(c.homeVariable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, filepath.Dir(c.File))
}

// OnMachine reports whether this user has the client.
func (c Client) OnMachine() bool {
	_, err := exec.LookPath(string(c.ID))
	return err == nil || disk.IsFolder(c.Home())
}

// Found reports whether this user has the client, or the project has its folder.
func (c Client) Found(top string) bool {
	return disk.IsFolder(filepath.Join(top, filepath.Dir(c.File))) || c.OnMachine()
}

// Install adds the hooks to a project's settings. It is safe to repeat.
func (c Client) Install(top string) (changed bool, err error) {
	return Rewrite(filepath.Join(top, c.File), c.Add)
}

// Uninstall takes the hooks out. If they are all that the settings have gained
// since the committed version, that comes back to the byte. A file that held
// nothing else is removed.
func (c Client) Uninstall(top string, committed []byte) (changed bool, err error) {
	file := filepath.Join(top, c.File)
	restore := len(committed) > 0 && c.OnlyAdded(top, committed)
	changed, err = Rewrite(file, func(old string) (string, error) {
		if restore {
			old = string(committed)
		}
		return c.Remove(old)
	})
	if now, _ := read(file); changed && err == nil && now == emptySettings && string(committed) != now && isPlain(top, c.File) {
		err = os.Remove(file)
		_ = os.Remove(filepath.Dir(file)) // stays if it holds anything else
	}
	return changed, err
}

// OnlyAdded reports whether the settings differ from a version by the hooks alone.
func (c Client) OnlyAdded(top string, version []byte) bool {
	now, errRead := read(filepath.Join(top, c.File))
	isResultOf := func(hooks []hook) bool {
		added, err := c.add(string(version), hooks)
		return err == nil && now == added
	}
	return errRead == nil && now != string(version) && isPlain(top, c.File) && (isResultOf(c.hooks()) || isResultOf(c.requiredHooks()))
}
