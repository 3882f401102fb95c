// Package pluginfile serves the clients that run no commands as hooks, and load a project's JavaScript instead.
// Their plugins share session.js, which starts rein with the events of hookjson and reads its answers.
package pluginfile

import (
	_ "embed" // for session.js
	"strings"
)

//go:embed session.js
var session string

// Join makes one file of a client's plugin and session.js, which its first line imports.
func Join(plugin string) string {
	_, rest, _ := strings.Cut(plugin, "\n")
	// opencode would take any other export for a plugin of its own.
	return strings.Replace(session, "export class ", "class ", 1) + rest
}
