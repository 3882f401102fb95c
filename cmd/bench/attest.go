package main

import "fmt"

// attestRows show what a statement costs beyond the verdict that it states.
func attestRows() []row {
	const commits = "base..origin/main"
	var all []row
	for _, s := range []struct {
		shape
		rounds int
	}{{shape{20, 20, 1}, 15}, {shape{1000, 10_000, 1}, 3}} {
		verified := fmt.Sprintf("verified: %d commits", s.commits)
		verify := contender{name: "rein verify", command: "rein verify " + commits, says: verified}
		all = append(all, row{
			name: fmt.Sprintf("attest, %d commits", s.commits), shape: s.shape, rounds: s.rounds, target: 1.5, memory: true,
			rein: contender{command: "rein attest " + commits + " -o ../release.intoto.jsonl", says: "PASSED"}, peer: verify,
		}, row{
			name: fmt.Sprintf("verify a tag, %d commits", s.commits), shape: s.shape, rounds: s.rounds,
			// A tag's whole tree must be covered, and the base has had no review.
			setUp: "rein review approve base~..base; git tag -f previous base; git tag -f release origin/main",
			rein:  contender{command: "rein verify release", says: verified}, peer: verify,
		})
	}
	return all
}
