package copilot

import (
	"path/filepath"

	"rein/agent/client"
	"rein/internal/text"
)

// examine does not ask about trust: the client asks for that itself, and may have been given it for one session.
func examine(s client.SetUp) []client.Problem {
	if s.HasBOM {
		const ignored = "Copilot CLI ignores all of " + hooksFile + " for its byte order mark"
		return []client.Problem{{Text: ignored, Fix: "save it as UTF-8 without a BOM"}}
	}
	if file := switchedOffBy(s.Client, s.Top); file != "" {
		return []client.Problem{{Text: "disableAllHooks switches its hooks off", Fix: "remove disableAllHooks from " + text.Shell(file)}}
	}
	return nil
}

// switchedOffBy returns the file that keeps it from running rein's hooks, or "". It reads Claude Code's settings too.
func switchedOffBy(c *client.Description, top string) string {
	files := []string{filepath.Join(c.HomeDir(), "settings.json"), filepath.Join(c.HomeDir(), "config.json")}
	for _, name := range []string{hooksFile, localSettingsFile, settingsFile, ".claude/settings.local.json", ".claude/settings.json"} {
		files = append(files, filepath.Join(top, name))
	}
	for _, file := range files {
		if client.SwitchedBy("disableAllHooks", "true", file) != "" {
			return file
		}
	}
	return ""
}
