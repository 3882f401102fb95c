package main

import "time"

// pullRequest makes a branch that main has moved on from. Each of its five commits edits a file that was
// at work just before rein came. The branch is approved as a whole, and a colleague has pushed another.
const pullRequest = `
git reset -q --hard origin/main~2
git log -50 --first-parent -m --format= --name-only --diff-filter=M base~2 | awk 'NF && !seen[$0]++' |
	while read -r file; do if [ -f "$file" ] && [ ! -L "$file" ]; then echo "$file"; fi; done | head -n 5 >../files
while read -r file; do echo >>"$file"; git commit -qnm "Edit $file" -- "$file"; done <../files
rein review approve origin/main..HEAD
git push -q origin topic; rein sync
git update-ref refs/remotes/origin/theirs $(GIT_AUTHOR_EMAIL=bob@example.com git commit-tree -p origin/main~ -m Theirs HEAD~^{tree})
` + reinHooks + "sleep 1; git status"

// waitingRows time the commands that a person waits for, each against the commands of git's that it cannot avoid.
func waitingRows(s size) []row {
	const (
		branch     = "origin/main..HEAD"
		sinceFork  = "origin/main...HEAD"
		push       = "git push -q origin topic"
		records    = "refs/notes/rein/reviews"
		change     = "echo $$ >>" + editedFile + "; "
		agentsStep = "rein hook claude <../event; " + change + "sed s/PreToolUse/PostToolUse/ ../event | rein hook claude; "
		gitCommit  = "git commit -qm change"
	)
	toolCall := writeEvent(hookCall.stdin, "Bash", shellInput(ordinaryCommand))
	var all []row
	// The rows that only read come first, since all share one branch.
	for _, c := range []struct {
		name      string
		rein, git contender
	}{
		{"status", contender{command: "rein status"}, contender{command: "git status && git log --raw " + branch}},
		{"log", contender{command: "rein log", says: "Make change"}, contender{command: "git log -20"}},
		{"log of 2000 commits", contender{command: "rein log -n 2000", says: "Make change"}, contender{command: "git log -2000"}},
		{
			"review brief", contender{command: "rein review brief " + branch, says: "riskiest"},
			contender{command: "git log --raw " + branch + " && git diff --stat " + sinceFork},
		},
		{
			"review diff", contender{command: "rein review diff origin/main..origin/theirs", says: "@@"},
			contender{command: "git diff origin/main...origin/theirs"},
		},
		{"review queue", contender{command: "rein review queue", says: "theirs"}, contender{command: "git branch -av"}},
		{
			"verify of a pull request", contender{command: "rein verify " + branch, says: "verified: "},
			contender{command: "git fetch -q origin " + records + " && git log --raw " + branch},
		},
		{
			"review approve", contender{before: edit, command: "rein review approve", says: "Approved"},
			contender{before: edit, command: "git status && git write-tree && git notes add -f -m approved"},
		},
		{
			"a commit", contender{before: reinHooks + edit + approve, command: gitCommit},
			contender{before: noHooks + edit + approve, command: gitCommit},
		},
		{
			"a push", contender{before: reinHooks + reviewed, command: push},
			contender{before: noHooks + reviewed, command: "git push -q origin " + records + " && " + push},
		},
		{
			"undo", contender{before: toolCall + agentsStep, command: "rein undo --yes", says: "Took back"},
			contender{before: change, command: "git status && git restore " + editedFile},
		},
	} {
		c.git.name = c.git.command
		all = append(all, row{
			name: "waiting, " + s.name + ", " + c.name, shape: s.of(1), setUp: pullRequest, reuses: true, rounds: 7,
			target: 2, slack: 50 * time.Millisecond, maxMemory: 100e6, rein: c.rein, peer: c.git,
		})
	}
	return all
}

// landings makes main take 100 branches of two commits. Each starts a few landings back, and is approved as a whole.
func landings(land string) string {
	return `
for i in $(seq 100); do
	git checkout -q --detach origin/main~$((i % 4))
	for part in 1 2; do echo $part >>module0/landing$i; git add module0; git commit -qnm "Part $part of $i"; done
	rein review approve origin/main..HEAD; work=$(git rev-parse HEAD)
	git checkout -q --detach origin/main; ` + land + `; git update-ref refs/remotes/origin/main HEAD
done
git checkout -qB topic`
}

// landedRows time the log of a history that has landed under rein, as a forge's buttons land it.
func landedRows(s size) []row {
	var all []row
	for _, way := range []struct{ name, land string }{
		{"merges", "git merge -q --no-ff --no-edit $work"},
		{"squashes", "git merge -q --squash $work; git commit -qnm Squash"},
	} {
		all = append(all, row{
			name: "waiting, " + s.name + ", log after 100 " + way.name, shape: s.of(1), setUp: landings(way.land), rounds: 7,
			target: 2, slack: 50 * time.Millisecond, maxMemory: 100e6,
			rein: contender{command: "rein log", says: "ann@"}, peer: contender{name: "git log -20", command: "git log -20"},
		})
	}
	return all
}

// oneStepRow shows that rein commit is no slower than the steps that it stands for.
func oneStepRow(s size) row {
	const before = reinHooks + define + edit
	return row{
		name: "one step, " + s.name + ", rein commit", shape: s.of(1), setUp: scripted, rounds: 5, target: 1, memory: true,
		rein: contender{before: before, command: "rein commit -m Measure", says: "Finished"},
		peer: contender{
			name: "its steps", before: before,
			command: "rein gate && rein dod check && rein review run && git commit -qm Measure && rein dod finish",
		},
	}
}
