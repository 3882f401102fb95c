package main

import "strings"

// joinRows time joining a team of one, against git's push of one commit to the same server.
func joinRows() []row {
	const (
		// Joining installs the hooks, so it gets a folder of its own for them.
		setUp    = reinHooks + "rm .git/hooks; cp -Rp .git/hooks.rein .git/hooks"
		newcomer = "XDG_CONFIG_HOME= HOME=../cy GIT_COMMITTER_EMAIL=cy@example.com"
		// The newcomer has a new key each turn, and finds the team as it first was.
		restart = "rm -rf ../cy; git -C ../server.git update-ref -d refs/heads/rein-join/cy@example.com; " +
			"git -C ../server.git update-ref refs/heads/main $(git -C ../untouched rev-parse origin/main); "
		asked = restart + newcomer + " rein trust join"
	)
	push := contender{name: "git push", before: edit + commit, command: "git push -qf --no-verify origin topic"}
	var all []row
	for _, s := range sizes {
		for _, c := range []contender{
			{name: "trust join", before: restart, command: "rein trust join", env: strings.Fields(newcomer), says: "It waits for"},
			{name: "trust accept", before: asked, command: "rein trust accept cy@example.com", says: "is now listed"},
		} {
			all = append(all, row{name: c.name + ", " + s.name, shape: s.of(1), setUp: setUp, rounds: 11, rein: c, peer: push})
		}
	}
	return all
}
