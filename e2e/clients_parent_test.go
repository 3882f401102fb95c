//go:build integration && linux

package e2e

import (
	"testing"

	"rein/internal/known"
)

// With no hook installed and no marker left, only the client's own process shows whose command this is.
func knownAsParent(t *testing.T, d *desk, c client) {
	d.adopt("--agents none")
	d.Write("greet.sh", greeting+"\n")
	d.Write("../approve.sh", `exec env -i HOME="$HOME" PATH="$PATH" rein review approve --yes`)
	d.Sh("git add greet.sh")
	v := d.start(c)
	told := v.run(1, "sh ../approve.sh")
	has(t, told, "the parent process")
	for _, description := range known.Clients {
		if description.ID == c.name {
			has(t, told, "session of "+description.Title)
		}
	}
	v.end()
}

// Codex's sandbox hides every process outside it.
func inSandbox(c client) client {
	c.unlimited = []string{"--sandbox", "workspace-write"}
	return c
}
