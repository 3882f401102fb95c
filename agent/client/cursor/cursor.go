// Package cursor describes Cursor.
package cursor

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Cursor: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "cursor", Title: "Cursor", Markers: []string{"CURSOR_AGENT"},
		Programs: []string{"cursor-agent", "cursor-agent/versions/*/index.js", "cursor-cli/*/dist-package/index.js"},
	},
}
