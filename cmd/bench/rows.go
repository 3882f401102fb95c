package main

import (
	"fmt"
	"slices"
	"time"
)

// A row compares rein with a peer in one project.
type row struct {
	name       string
	shape      shape
	needs      string                           // one of peers; without it the row is left out
	setUp      string                           // a script that runs once in the clone, on a new branch
	fill       func(l *lab, clone string) error // runs after setUp, for what no script can make
	reuses     bool                             // the state that setUp made serves the next such row too
	rein, peer contender
	peerShape  *shape     // if set, the peer runs in that project, after the same setUp
	floor      *contender // if set, its time is taken off both
	reinsFloor bool       // the floor is taken off rein only
	rounds     int
	target     float64       // rein may take this many times the peer's time
	slack      time.Duration // and this much more
	memory     bool
	maxMemory  int64 // bytes; 0 sets no goal
}

func (r row) measuresMemory() bool { return r.memory || r.maxMemory > 0 }

// A contender is a command to time, and how it must end.
type contender struct {
	name    string
	before  string // a script that runs in the clone before each turn, untimed
	dir     string // relative to the clone
	command string // split at " && " and at spaces, without a shell; $ARGUMENT is the last line that before printed
	env     []string
	stdin   string // a file, relative to the clone
	exit    int
	says    string
	page    *page // set for a command that serves one

	signatures int // how many signature checks are timed after the command
}

// Pieces of scripts. Every contender of a row gets the same clone, with its own hooks.
const (
	noHooks   = "ln -sfn hooks.none .git/hooks; " + noStandby
	reinHooks = "ln -sfn hooks.rein .git/hooks; git config hook.rein-commit-msg.enabled true; git config hook.rein-pre-push.enabled true; "
	lefthooks = "ln -sfn hooks.lefthook .git/hooks; " + noStandby
	noStandby = "git config hook.rein-commit-msg.enabled false; git config hook.rein-pre-push.enabled false; "

	edit       = "echo $$ >>" + editedFile + "; git add " + editedFile + "; "
	approve    = "rein review approve; "
	commit     = "git commit --no-verify --allow-empty -qm change; "
	defineTask = "rein dod new Measure --criterion 'It is fast' --scope module0/; "
	uncommit   = "git reset -q --soft origin/main; "
	freshCopy  = "rm -rf ../fresh; cp -R ../untouched ../fresh"
)

type size struct {
	name           string
	files, records int
}

// of spreads the records over commits that every member approves.
func (s size) of(members int) shape { return shape{s.files, s.records / members, members} }

var (
	sizes = []size{{"small", 20, 20}, {"large", 50_000, 10_000}}
	// onTop is added to a real repository. It has so few commits that rein log reaches those from before.
	onTop = size{"real", 20, 6}
	teams = []struct {
		name    string
		members int
	}{{"one person", 1}, {"team", 2}}
)

func rows() []row {
	var all []row
	for _, s := range sizes {
		all = append(all, rowsOfSize(s)...)
	}
	all = append(all, halfReviewedRow(sizes[0].of(1)))
	all = append(all, toolCallRows()...)
	all = append(all, undoRows()...)
	all = append(all, guardRows()...)
	all = append(all, shipRows()...)
	all = append(all, trailRows()...)
	all = append(all, planRow())
	all = append(all, agentRows()...)
	all = append(all, tokenReportRow())
	all = append(all, reportRow())
	all = append(all, queueRows()...)
	all = append(all, pageRows()...)
	all = append(all, quickRows("1000 files", shape{1000, 1000, 1})...)
	all = append(all, quickRows("50000 files", sizes[1].of(1))...)
	for _, files := range []int{1000, 5} {
		for _, team := range teams {
			all = append(all, verifyRows(fmt.Sprintf("%d files, %s", files, team.name), shape{files, 10_000, team.members})...)
		}
	}
	all = slices.Concat(all, ownerRows(), joinRows(), blameRows(), attestRows(), forgeRows())
	return slices.Concat(all, rebasedRows(), checkoutRows(), briefRows(), ownRows(), growthRows(), bulkRows())
}

// rowsOfSize are the rows that suit any repository.
func rowsOfSize(s size) []row {
	var all []row
	for _, team := range teams {
		all = append(all, commitRow(s.name+", "+team.name, s.of(team.members)))
	}
	all = append(all, agentCommitRow(s.name+", an agent", s.of(1)), blockedCommitRow(s))
	return slices.Concat(all, waitingRows(s), landedRows(s), delegationRows(s), []row{oneStepRow(s)}, commandRows(s))
}

func commitRow(where string, s shape) row {
	const command = "git commit -qm change"
	return row{
		name: "commit hooks, " + where, shape: s, needs: "lefthook", rounds: 61, target: 0.5,
		rein:  contender{before: reinHooks + edit + approve, command: command},
		peer:  contender{name: "lefthook", before: lefthooks + edit + approve, command: command, says: lefthookJob},
		floor: &contender{before: noHooks + edit + approve, command: command},
	}
}

// agentCommitRow commits under a definition of done, which the hook links the tree to.
func agentCommitRow(where string, s shape) row {
	r := commitRow(where, s)
	r.setUp, r.rein.env = defineTask, []string{"REIN_AGENT=1"}
	return r
}

var gitStatus = contender{name: "git status", command: "git status"}

func blockedCommitRow(s size) row {
	return row{
		name: "blocked commit, " + s.name, shape: s.of(1), rounds: 7,
		rein: contender{before: reinHooks + uncommit + edit, command: "git commit -qm change", exit: 1, says: "commit blocked"},
		peer: contender{name: "commit without hooks", before: noHooks + uncommit + edit, command: "git commit -qm change"},
	}
}

// quickRows are the commands that should cost little more than git status, on a
// branch of five commits whose checks have passed.
func quickRows(where string, s shape) []row {
	const branch = `printf '.PHONY: test\ntest:\n\t@echo ok\n' >Makefile; git add Makefile; ` + approve + commit +
		"for i in 1 2 3 4; do " + edit + approve + commit + "done; " + reinHooks
	var all []row
	for _, state := range []struct{ name, script string }{{"clean", ""}, {"staged", edit + approve}, {"unstaged", edit + approve + "git reset -q; "}} {
		for _, command := range []contender{
			{command: "rein detect", says: "make test"}, {command: "rein status"}, {command: "rein review check"}, {command: "rein gate", says: "cached"},
		} {
			all = append(all, row{
				name: fmt.Sprintf("%s, %s, %s", command.command[len("rein "):], where, state.name), shape: s, rounds: 15,
				setUp: branch + state.script + "rein gate; sleep 1; git status", rein: command, peer: contender{name: "git status", command: "git status"},
			})
		}
	}
	return all
}

// halfReviewedRow makes rein search for a proof that does not exist.
func halfReviewedRow(s shape) row {
	return row{
		name: "status of a half-reviewed branch", shape: s, rounds: 3,
		setUp: "for i in 1 2 3 4 5 6 7 8 9 10; do " + edit + commit + edit + approve + commit + "done; " + reinHooks,
		rein:  contender{command: "rein status"},
		peer:  gitStatus,
	}
}

func verifyRows(where string, s shape) []row {
	const commits = "base..origin/main"
	verified := fmt.Sprintf("verified: %d commits", s.commits)
	// In a team too, one signature settles each commit.
	gitLog := contender{name: "git log --raw and the signature checks", command: "git log --raw " + commits, signatures: s.commits}
	return []row{{
		name: "verify, " + where + ", warm", shape: s, rounds: 5, target: 1.3, memory: true,
		rein: contender{command: "rein verify " + commits, says: verified},
		peer: gitLog,
	}, {
		name: "verify, " + where + ", fresh clone", shape: s, rounds: 3, target: 1.3, memory: true,
		rein: contender{before: freshCopy, dir: "../fresh", command: "rein verify " + commits, says: verified},
		peer: gitLog,
	}}
}
