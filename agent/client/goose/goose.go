// Package goose describes goose.
package goose

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of goose: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "goose", Title: "goose",
		Markers:  []string{"GOOSE_TERMINAL"},
		Programs: []string{"goose", "goosed"},
	},
}
