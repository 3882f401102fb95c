package client

import (
	"os"
	"path/filepath"

	"rein/internal/disk"
)

// Found reports whether this user has the client, or the project has its settings.
func (c *Description) Found(top string) bool {
	if c.Signs != nil {
		return holdsAny(top, c.Signs.Project) || c.OnMachine()
	}
	return disk.IsFolder(filepath.Join(top, c.Hooks.Folder())) || c.OnMachine()
}

// InstallPlugin writes the client's plugin, lets it find the binary, and returns the lines that switch it on.
func (c *Description) InstallPlugin(binary string) ([]string, error) {
	dir, err := c.PluginDir()
	if err != nil {
		return nil, err
	}
	if err := c.Plugin.Write(dir); err != nil {
		return nil, err
	}
	return c.Plugin.Script(dir), Link(binary)
}

// PluginDir is the folder in the user's home that holds rein's plugin for the client.
func (c *Description) PluginDir() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, filepath.Dir(LinkDir), c.ID), err
}

// Install adds the hooks to a project's settings. It is safe to repeat.
func (c *Description) Install(top string) (changed bool, err error) {
	if c.Hooks.IsPlugin() {
		return Rewrite(filepath.Join(top, c.Hooks.File), c.Hooks.renew)
	}
	return Rewrite(filepath.Join(top, c.Hooks.File), c.Add)
}

// Uninstall takes the hooks out. If they are all that the settings have gained
// since the committed version, that comes back to the byte. A file that held
// nothing else is removed.
func (c *Description) Uninstall(top string, committed []byte) (changed bool, err error) {
	if c.Hooks.IsPlugin() {
		return c.Hooks.removePlugin(top)
	}
	file := filepath.Join(top, c.Hooks.File)
	restore := len(committed) > 0 && c.OnlyAdded(top, committed)
	changed, err = Rewrite(file, func(old string) (string, error) {
		if restore {
			old = string(committed)
		}
		return c.Remove(old)
	})
	if now, _ := ReadSettings(file); changed && err == nil && now == emptySettings && string(committed) != now && isPlain(top, c.Hooks.File) {
		err = os.Remove(file)
		for dir := filepath.Dir(c.Hooks.File); dir != "."; dir = filepath.Dir(dir) {
			_ = os.Remove(filepath.Join(top, dir)) // stays if it holds anything else
		}
	}
	return changed, err
}

// OnlyAdded reports whether the settings differ from a version by the hooks alone.
func (c *Description) OnlyAdded(top string, version []byte) bool {
	now, errRead := ReadSettings(filepath.Join(top, c.Hooks.File))
	if errRead != nil || now == string(version) || !isPlain(top, c.Hooks.File) {
		return false
	}
	if c.Hooks.IsPlugin() {
		renewed, err := c.Hooks.renew(string(version))
		return err == nil && now == renewed
	}
	isResultOf := func(hooks []hook) bool {
		added, err := c.add(string(version), hooks)
		return err == nil && now == added
	}
	return isResultOf(c.hooks()) || isResultOf(c.requiredHooks())
}
