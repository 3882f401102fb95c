// Package ci holds the files that rein init --ci writes. Each is valid as it stands, so that linters can read it.
package ci

import "embed"

// Templates has a folder for each forge. GitHub, Gitea and Forgejo share what is in actions.
//
//go:embed actions github gitea gitlab
var Templates embed.FS
