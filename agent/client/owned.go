package client

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rein/internal/text"
)

// This file keeps a plugin in a project. Unlike a client's settings, that file is rein's as a whole.

// ownMark tells rein's plugin from a user's file of the same name, so it stays the same in every version.
const ownMark = "// rein init wrote this file, and will write it again."

var errNotOwn = errors.New("it is not rein's plugin, which needs that name")

// IsPlugin reports whether rein's hooks are a plugin, and not entries in settings.
func (h *Hooks) IsPlugin() bool { return h.Source != nil }

// Folder returns the project's folder that holds the client's settings.
func (h *Hooks) Folder() string {
	if h.IsPlugin() {
		return filepath.Dir(filepath.Dir(h.File))
	}
	return filepath.Dir(h.File)
}

func (h *Hooks) plugin() string {
	return ownMark + " Commit it, and keep your own code in other files.\n" + h.Source()
}

// isOwn allows for a licence or a linter's comment above the mark.
func isOwn(content string) bool { return strings.Contains(content, ownMark) }

// isCurrent allows for the line ends that git or an editor may have given the file.
func (h *Hooks) isCurrent(content string) bool {
	return strings.ReplaceAll(strings.TrimPrefix(content, bom), "\r\n", "\n") == h.plugin()
}

// renew returns what is to stand in place of a file's content.
func (h *Hooks) renew(content string) (string, error) {
	switch {
	case h.isCurrent(content):
		return content, nil
	case isOwn(content), strings.TrimSpace(content) == "":
		return h.plugin(), nil
	default:
		return "", errNotOwn
	}
}

// removePlugin also removes the folders that held nothing else.
func (h *Hooks) removePlugin(top string) (removed bool, err error) {
	file := filepath.Join(top, h.File)
	content, err := ReadSettings(file)
	if err != nil || !isOwn(content) {
		return false, err
	}
	if err := os.Remove(file); err != nil {
		return false, err
	}
	if isPlain(top, filepath.Dir(h.File)) {
		_ = os.Remove(filepath.Dir(file))
		_ = os.Remove(filepath.Join(top, h.Folder()))
	}
	return true, nil
}

// pluginProblem returns nil if the project has this version's plugin.
func (h *Hooks) pluginProblem(top string) *Problem {
	content, err := ReadSettings(filepath.Join(top, h.File))
	switch {
	case err != nil:
		return &Problem{h.File + ": " + err.Error(), "mend that file, then run: rein init"}
	case h.isCurrent(content):
		return nil
	case isOwn(content):
		return &Problem{h.File + " was edited, or is from another version of rein", "rein init"}
	case strings.TrimSpace(content) == "":
		return &Problem{"rein's plugin " + h.File + " is missing", "rein init"}
	default:
		return &Problem{h.File + ": " + errNotOwn.Error(), "rename " + text.Shell(h.File) + ", then run: rein init"}
	}
}

// PluginFor returns the plugin that a worker in a work tree is to load. That is the project's own if it
// has one, since the client would load both. Otherwise it is a copy in the user's home.
func (c *Description) PluginFor(top string) (file string, err error) {
	file = filepath.Join(top, c.Hooks.File)
	if content, _ := ReadSettings(file); isOwn(content) {
		return file, nil
	}
	dir, err := c.PluginDir()
	if err != nil {
		return "", err
	}
	file = filepath.Join(dir, filepath.Base(file))
	_, err = Rewrite(file, func(string) (string, error) { return c.Hooks.plugin(), nil })
	return file, err
}
