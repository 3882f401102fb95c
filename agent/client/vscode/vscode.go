// Package vscode describes Copilot in VS Code.
package vscode

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Copilot in VS Code: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "vscode", Title: "Copilot in VS Code",
		// The editor sets the marker only in the terminals that it opens for the agent.
		Markers: []string{"COPILOT_AGENT"},
	},
}
