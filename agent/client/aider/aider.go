// Package aider describes aider.
package aider

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of aider: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "aider", Title: "aider",
		Programs: []string{"bin/aider", "aider/__main__.py"},
	},
}
