package main

// checkoutRows time a run of a check that does nothing, in the clean checkout after its first use.
// It is a linter, so that no comparison of tests adds runs of its own.
func checkoutRows() []row {
	const (
		project = `printf '.PHONY: lint\nlint:\n\t@echo ok\n' >Makefile; printf 'dist/\nnode_modules/\n' >.gitignore; ` +
			"git add Makefile .gitignore; " + approve + commit + "rm -rf dist node_modules; "
		staleOutput = "mkdir dist; touch dist/old.js; "
		packages    = "for p in $(seq 3000); do mkdir -p node_modules/$p; " +
			"for f in $(seq 10); do echo $p >node_modules/$p/$f.js; done; done; "
		firstUse = "rein gate --only lint; sleep 1; rein gate --only lint --force; git status"
	)
	var all []row
	for _, c := range []struct{ name, setUp string }{
		{"in the work tree", ""},
		{"in the checkout", staleOutput},
		{"in the checkout, with 30000 installed files", staleOutput + packages},
	} {
		all = append(all, row{
			name: "a check of an edit, 50000 files, " + c.name, shape: sizes[1].of(1), rounds: 11, setUp: project + c.setUp + firstUse,
			rein: contender{before: edit + approve + commit, command: "rein gate --only lint", says: "pass"}, peer: gitStatus,
		})
	}
	return all
}
