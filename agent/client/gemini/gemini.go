// Package gemini describes Gemini CLI.
package gemini

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Gemini CLI: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "gemini", Title: "Gemini CLI", Markers: []string{"GEMINI_CLI"},
		Programs: []string{"gemini-cli/bundle/gemini.js", "gemini-cli/dist/index.js"},
	},
}
