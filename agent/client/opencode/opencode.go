// Package opencode describes opencode.
package opencode

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of opencode: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "opencode", Title: "opencode", Markers: []string{"OPENCODE"},
		Programs: []string{"opencode", ".opencode", "opencode.exe"},
	},
}
