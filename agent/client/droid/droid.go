// Package droid describes Factory Droid.
package droid

import (
	"rein/agent/client"
	"rein/internal/known"
)

// Description is all that rein knows of Factory Droid: enough to tell its sessions from a person's.
var Description = client.Description{
	Client: known.Client{
		ID: "droid", Title: "Factory Droid",
		Programs: []string{"droid", "droid/bin/droid"},
	},
}
