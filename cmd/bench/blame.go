package main

// blameRows time rein's blame against git's, on a file of the generated history and on a long one that is new.
func blameRows() []row {
	const newFile = noHooks + "seq 5000 >new.txt; git add new.txt; " + approve + commit
	var all []row
	for _, history := range []struct {
		name  string
		shape shape
	}{{"20 commits", sizes[0].of(1)}, {"1000 commits", shortHistory}, {"10000 commits", shape{1000, 10_000, 1}}} {
		for _, file := range []struct{ name, path, setUp string }{
			{"one line", editedFile, ""},
			{"5000 new lines", "new.txt", newFile},
		} {
			all = append(all, row{
				name: "blame, " + history.name + ", " + file.name, shape: history.shape, setUp: file.setUp, rounds: 9, target: 2,
				rein: contender{command: "rein blame " + file.path, says: "author"},
				peer: contender{name: "git blame", command: "git blame " + file.path},
			})
		}
	}
	return all
}
