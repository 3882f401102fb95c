// Package cline describes Cline.
package cline

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Cline: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "cline", Title: "Cline",
		// Its extension sets the marker only in the terminals that it opens for the agent.
		Markers:  []string{"CLINE_ACTIVE"},
		Programs: []string{"cline", ".cline", "cline/bin/cline", "cline/dist/cli.mjs"},
	},
}
