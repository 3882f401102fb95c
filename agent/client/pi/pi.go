// Package pi describes pi.
package pi

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of pi: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "pi", Title: "pi", Markers: []string{"PI_CODING_AGENT"},
		Programs: []string{"pi-coding-agent/dist/cli.js", "pi-coding-agent/dist/*/cli.js"}, ProcessTitles: []string{"pi"},
	},
}
