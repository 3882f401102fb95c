package main

// ownerRows show what 5,000 owner rules add to the verdict on a pull request of five commits.
func ownerRows() []row {
	const (
		inFile = `printf '[review]\ncodeowners = true\n' >.rein/config.toml; mkdir .github; ` +
			`seq 0 4999 | sed 's|.*|/module&/ ann@example.com|' >.github/CODEOWNERS; `
		inPolicy = `seq 0 4999 | sed 's|.*|[[review.rules]]\npaths = ["module&/"]\nowners = ["ann@example.com"]|' >.rein/config.toml; `
		branch   = "for i in 1 2 3 4 5; do echo $i >>" + editedFile + "; git add " + editedFile + "; " + commit + "done; " +
			"rein review approve HEAD~5..HEAD; "
	)
	verify := func(name, tip string) contender {
		return contender{name: name, command: "rein verify --no-fetch " + tip + "~5.." + tip, says: "verified: 5 commits"}
	}
	owned := func(where, rules string) row {
		return row{
			name: "verify, 5000 owner rules in " + where, shape: sizes[0].of(1), rounds: 15,
			setUp: branch + "git branch -f plain; git reset -q --hard origin/main; " + rules + "git add -A; " + commit + branch,
			rein:  verify("", "HEAD"), peer: verify("without them", "plain"),
		}
	}
	return []row{owned("CODEOWNERS", inFile), owned("the policy", inPolicy)}
}
