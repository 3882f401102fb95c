// Package copilot describes Copilot CLI.
package copilot

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Copilot CLI: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "copilot", Title: "Copilot CLI", Markers: []string{"COPILOT_CLI"},
		Programs: []string{"copilot", "@github/copilot/*.js"},
	},
}
