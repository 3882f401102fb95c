package main

// briefRows time the brief of a branch against git's list of its files.
func briefRows() []row {
	const (
		night = "for n in $(seq 15); do mkdir -p night; seq $n 60 >night/$n.go; git add night; git commit -qm $n; done"
		large = "mkdir large; for n in $(seq 1000); do seq $n $((n + 99)) >large/$n.go; done; git add large; git commit -qm Large"
	)
	var all []row
	for _, c := range []struct{ name, setUp string }{{"15 commits", night}, {"1000 files and 100000 lines", large}} {
		all = append(all, row{
			name: "review brief, " + c.name, shape: sizes[1].of(1), rounds: 21, setUp: noHooks + c.setUp,
			rein: contender{command: "rein review brief main..HEAD", says: "riskiest"},
			peer: contender{name: "git diff --stat", command: "git diff --stat main...HEAD"},
		})
	}
	return all
}
