package main

func reportRow() row {
	const commits = "base..origin/main"
	return row{
		name: "report, 10000 commits", shape: shape{1000, 10_000, 1}, rounds: 3, memory: true,
		rein: contender{command: "rein report " + commits, says: "10000 reviewed"},
		peer: contender{name: "git log --raw", command: "git log --raw " + commits},
	}
}
