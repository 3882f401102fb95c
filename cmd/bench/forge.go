package main

import (
	"fmt"
	"path/filepath"
	"time"

	"rein/gate/forge/api"
	"rein/internal/testenv/forge"
)

// forgeRows time a sync in which nothing has changed, on a forge with few and with many open pull requests.
func forgeRows() (all []row) {
	for _, open := range []int{2, 200} {
		all = append(all, row{
			name: fmt.Sprintf("forge sync, nothing new, %d pull requests", open), shape: shape{1000, 1000 + open, 1}, rounds: 11,
			setUp: noHooks + fmt.Sprintf("for n in $(seq %d); do git switch -qC pull-$n origin/main; ", open) +
				"echo $n >pull.txt; git add pull.txt; " + commit +
				"done; git push -qf origin 'refs/heads/pull-*'; git switch -q topic",
			fill: func(l *lab, clone string) error { return openPulls(l, clone, open) },
			rein: contender{command: "rein forge sync", says: fmt.Sprint(open, " open")},
			peer: contender{name: "git fetch", command: "git fetch -q"},
		})
	}
	return all
}

// openPulls starts a forge, which lasts as long as the benchmark, and brings the clone into step with it.
func openPulls(l *lab, clone string, open int) error {
	server, err := forge.Start(forge.Gitea, filepath.Join(clone, "../server.git"), l.env)
	if err != nil {
		return err
	}
	for n := range open {
		if _, err := server.Open(forge.Proposal{Author: "bob", Source: fmt.Sprint("pull-", n+1)}); err != nil {
			return err
		}
	}
	if err := server.Wait(time.Hour); err != nil {
		return err
	}
	_, err = l.sh(clone, fmt.Sprintf(`printf %%s '%s' >"$XDG_CONFIG_HOME/rein/config.toml"; %s=%s rein forge sync`,
		server.Settings(), api.TokenVariable, server.Token("ann")))
	return err
}
