// Package amp describes Amp.
package amp

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Amp: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "amp", Title: "Amp",
		// It sets Claude Code's marker as well.
		Markers: []string{"AMP_CURRENT_THREAD_ID"}, Precedence: 2,
		Programs: []string{".amp/bin/amp", "@ampcode/cli*/amp", "@ampcode/cli*/bin/amp*", "@sourcegraph/amp/dist/main.js"},
	},
}
