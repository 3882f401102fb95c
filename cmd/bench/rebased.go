package main

import "fmt"

// longBranch makes 1,000 commits, has them approved as a whole, and rebases them on a main
// that has changed a file which they change too. %s is the file that commit $i edits.
const longBranch = `
seq 3000 >shared.txt; git add shared.txt; git commit -qnm Shared; git update-ref refs/remotes/origin/main HEAD
for i in $(seq 1000); do
	file=%s
	if [ $file = shared.txt ]; then sed "$((100 + 2 * i))s/$/ edited/" $file >next; mv next $file; else echo $i >>$file; fi
	git add $file; git commit -qnm "Step $i"
done
rein review approve origin/main..HEAD
git switch -qc moved origin/main; sed '3s/$/ moved/' shared.txt >next; mv next shared.txt; git commit -qnam Moved
git update-ref refs/remotes/origin/main HEAD
git rebase -q origin/main topic; git branch -qD moved; git repack -adq
`

// rebasedRows time a long branch whose one approval has to be carried.
func rebasedRows() []row {
	const commits = "origin/main..topic"
	gitLog := contender{name: "git log --raw", command: "git log --raw " + commits}
	var all []row
	for _, edits := range []struct{ name, file string }{
		{"one file", "shared.txt"},
		{"many files", `$([ $((i % 50)) = 0 ] && echo shared.txt || echo module0/package$((i % 20))/file$((i % 200)).txt)`},
	} {
		for _, c := range []contender{
			{name: "verify", command: "rein verify --no-fetch " + commits, says: "verified: 1000 commits"},
			{name: "status", command: "rein status", says: "ready"},
		} {
			all = append(all, row{
				name: fmt.Sprintf("%s, 1,000 rebased commits, %s", c.name, edits.name), shape: shape{1000, 1000, 1},
				setUp: fmt.Sprintf(longBranch, edits.file), reuses: true,
				rounds: 9, target: 10, memory: true, rein: c, peer: gitLog,
			})
		}
	}
	return all
}
