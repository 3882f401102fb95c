package main

import "slices"

// A use is one way to call rein, on a new branch.
type use struct {
	name, setUp string
	contender
}

// Pieces of scripts.
const (
	scripted = `printf '%s\n' '[worker]' 'command = "echo $$ >{task}.txt"' '[reviewer]' ` +
		`"command = 'echo {\\\"verdict\\\":\\\"approve\\\"}'" >"$XDG_CONFIG_HOME/rein/config.toml"; `
	ownHooks = "rm .git/hooks; mkdir .git/hooks; "
	define   = "rein dod new Measure $$ --criterion 'It is fast :: true'; "
	oneTask  = `printf '# Change: bench\n- [ ] T1 Write a file\n  - Verification: \140test -e T1.txt\140\n' >tasks.md; `
	unship   = "rm -rf ~/.local/state/rein .git/rein/ship; git worktree prune; git branch -qD ship/bench || true; "
	shipped  = scripted + oneTask + "mv tasks.md ..; " + unship + "rein ship ../tasks.md; "
	cysKey   = "HOME=$PWD/../cy XDG_CONFIG_HOME=$PWD/../cy rein trust key >../key"
	remark   = "rein review comment " + editedFile + ":1 -m Why"
	reviewed = edit + approve + commit
	// Hooks read these lines from git.
	pushLine    = `echo "refs/heads/topic $(git rev-parse HEAD) refs/heads/main $(git rev-parse origin/main)" >../event; `
	receiveLine = `git push -q origin topic; rein sync; echo "$(git rev-parse origin/main) $(git rev-parse HEAD) refs/heads/main" >../event; `
)

var (
	prePush    = contender{command: "rein hook pre-push origin ../server.git", stdin: "../event"}
	preReceive = contender{dir: "../server.git", command: "rein hook pre-receive", stdin: "../event"}
)

func agentEvent(name, fields string) use {
	return use{name, define + edit + `printf '{"session_id":"one","cwd":"%s","hook_event_name":"` + name + `"` + fields + `}' "$PWD" >../event`, hookCall}
}

// recordUses write or exchange records.
var recordUses = []use{
	{"review approve", "", contender{before: commit + edit, command: "rein review approve", says: "Approved"}},
	{"sync, sending one record", "", contender{before: reviewed, command: "rein sync", says: "records sent"}},
	{"sync, receiving one record", "", contender{command: "rein sync", says: "records received", before: "was=$(git rev-parse refs/notes/rein/reviews); " + reviewed +
		"rein sync; for ref in notes/rein rein/remotes/origin; do git update-ref refs/$ref/reviews $was; done"}},
	{"pre-push", "", contender{before: uncommit + reviewed + pushLine, command: prePush.command, stdin: prePush.stdin}},
	{"pre-push, records sent before", reviewed + pushLine + "rein sync", prePush},
	{"pre-receive", reviewed + receiveLine, preReceive},
	{"verify of one commit", reviewed, contender{command: "rein verify", says: "verified: 1 commit"}},
}

// otherUses are the commands and hooks that have no row of their own.
var otherUses = []use{
	{"init", ownHooks, contender{before: "rein uninstall", command: "rein init"}},
	{"uninstall", ownHooks, contender{before: "rein init", command: "rein uninstall"}},
	{"doctor", ownHooks + "rein init", contender{command: "rein doctor"}},
	{"log", "", contender{command: "rein log", says: "Make change"}},
	{"trust key", "", contender{command: "rein trust key", says: "ssh-"}},
	{"trust list", "", contender{command: "rein trust list", says: "ann@"}},
	{"trust add", cysKey, contender{before: "git checkout HEAD .rein", command: "rein trust add cy@example.com ../key"}},
	{"trust remove", cysKey, contender{before: "git checkout HEAD .rein; rein trust add cy@example.com ../key", command: "rein trust remove cy@example.com"}},
	{"review diff", edit, contender{command: "rein review diff", says: editedFile}},
	{"review override", "", contender{before: commit + edit, command: "rein review override -m urgent", says: "Overrode"}},
	{"review reject", "", contender{before: commit + edit, command: "rein review reject -m no", says: "Rejected"}},
	{"review list", edit + approve, contender{command: "rein review list", says: "ann@"}},
	{"review comment", edit, contender{command: remark, says: "Added"}},
	{"review comments", edit + remark, contender{command: "rein review comments", says: "Why"}},
	{"review resolve", edit, contender{before: remark + " | cut -d' ' -f3", command: "rein review resolve $ARGUMENT"}},
	{"review run", scripted, contender{before: edit, command: "rein review run"}},
	{"commit", scripted, contender{before: define + edit, command: "rein commit -m Measure", says: "Finished"}},
	{"dod new", "", contender{before: "rm -rf .rein/trail .git/rein-trail", command: "rein dod new Measure --criterion fast"}},
	{"dod list", define, contender{command: "rein dod list", says: "Measure"}},
	{"dod use", define, contender{command: "rein dod use measure"}},
	{"dod show", define, contender{command: "rein dod show", says: "Measure"}},
	{"dod check", define, contender{before: edit, command: "rein dod check"}},
	{"dod finish", "", contender{before: define + edit, command: "rein dod finish"}},
	{"trail add", "", contender{command: "rein trail add Another step"}},
	{"trail index", "rein trail add A step", contender{command: "rein trail index", says: "A step"}},
	{"trail rotate", "rein trail add A step", contender{command: "rein trail rotate"}},
	{"trail incidents", "", contender{command: "rein trail incidents"}},
	{"next", oneTask, contender{command: "rein next", says: "T1"}},
	{"close", "touch T1.txt", contender{before: oneTask + "rein next", command: "rein close T1", says: "T1"}},
	{"watch", shipped, contender{command: "rein watch --once bench", says: "bench"}},
	{"answer", shipped, contender{command: "rein answer"}},
	{"quick", scripted, contender{before: unship + "git branch -qD $(git branch --list 'quick/*') || true", command: "rein quick Write"}},
	{"done", "", contender{before: "git switch -qC landed origin/main; " + reviewed + "git push -q origin landed:main; git switch -q topic", command: "rein done landed"}},
	{"guard check", "", contender{command: "rein guard check ls"}},
	{"guard log", "", contender{command: "rein guard log"}},
	{"guard scan", "", contender{command: "rein guard scan --project"}},
	{"guard guidance", "", contender{command: "rein guard guidance --print"}},
	agentEvent("PostToolUse", `,"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":{"stdout":"module0"}`),
	agentEvent("Stop", ""),
}

var (
	shortHistory = shape{1000, 1000, 1}
	longHistory  = shape{1000, 100_000, 1} // and as many records
)

// commandRows time each use against git status.
func commandRows(s size) []row {
	var all []row
	for _, u := range slices.Concat(recordUses, otherUses) {
		all = append(all, row{
			name: "command, " + s.name + ", " + u.name, shape: s.of(1), rounds: 3, setUp: u.setUp, rein: u.contender, peer: gitStatus,
		})
	}
	return all
}

func ownRows() []row {
	var all []row
	for _, u := range ownUses() {
		all = append(all, row{name: "command, " + u.name, shape: sizes[0].of(1), rounds: 7, setUp: u.setUp, rein: u.contender, peer: emptyProgram})
	}
	return all
}

// growthRows time each use against itself in a smaller project, so the ratio is its growth.
func growthRows() []row {
	grown := func(u use, from shape, name string, rounds int, target float64) row {
		u.contender.name = name
		return row{name: "growth, 100000 commits, " + u.name, shape: longHistory, peerShape: &from, rounds: rounds, target: target,
			setUp: u.setUp, rein: u.contender, peer: u.contender}
	}
	var all []row
	for _, u := range recordUses {
		all = append(all, grown(u, shortHistory, "with 1000", 7, 1.2))
	}
	for _, u := range append(slices.Clip(otherUses), use{"status", reviewed + reinHooks, contender{command: "rein status"}}) {
		all = append(all, grown(u, shortHistory, "with 1000", 3, 0))
	}
	verify := grown(use{"verify of all", "", contender{command: "rein verify base..origin/main", says: "verified: 10000"}}, shape{1000, 10_000, 1}, "of 10000", 3, 12)
	verify.memory = true
	// The git that receives a commit walks its parent's whole tree, here one entry for each note.
	bare := row{name: "growth, 100000 commits, git's share of a sync", shape: longHistory, rounds: 7,
		rein: contender{before: reviewed, command: "rein sync", says: "records sent"},
		peer: contender{name: "git push of the record", before: reviewed, command: "git push -q origin refs/notes/rein/reviews"}}
	return append(all, verify, bare)
}
