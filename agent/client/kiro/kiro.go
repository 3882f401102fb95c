// Package kiro describes Kiro CLI.
package kiro

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Kiro CLI: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "kiro", Title: "Kiro CLI",
		// Its kiro-cli-term wraps a person's own shell, so that is not among them.
		Programs: []string{"kiro-cli", "kiro-cli-chat"},
	},
}
