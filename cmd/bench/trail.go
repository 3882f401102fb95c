package main

import (
	"strings"
	"time"
)

const withEvent = `
printf '{"session_id":"one","cwd":"%s","hook_event_name":"SessionStart"}' "$PWD" >../event
`

// fillTrail records 14 entries and 1.4 definitions a day, on a new tree each week.
// They go through the outbox, as a sandboxed agent's do, which takes many at once.
const fillTrail = `
out=.rein/trail/.state/outbox; mkdir -p $out; n=0
entry() { n=$((n+1)); printf '{"time":"%sT00:00:00.%06dZ","text":{"topic":"%s","title":"Step %d","name":"%s","status":"%s","body":"%s"}}' $day $n $1 $n "$2" "$3" "$4" >$out/$n.json; }
d=0
for day in $days; do
	d=$((d+1))
	for i in 1 2 3 4 5 6 7 8 9 10 11 12 13; do entry work '' '' 'Changed the cart, its tests and the docs, and ran the checks, which passed.'; done
	entry decision '' '' 'The simpler way is fast enough.'
	entry definition $day-a finished '# A task\n- [x] It works\n'
	if [ $((d%5)) -lt 2 ]; then entry definition $day-b finished '# Another\n- [x] It works\n'; fi
	if [ $((d%7)) = 0 ]; then echo $d >>` + editedFile + `; git commit --no-verify -qam week; rein trail rotate; fi
done
git update-ref refs/remotes/origin/main HEAD; git branch -f main HEAD
rein trail index; sleep 1; git status
`

// trailRows start a session in a project with a year of trail.
func trailRows() []row {
	days := make([]string, 365)
	for i := range days {
		days[i] = time.Now().AddDate(0, 0, i-len(days)).Format(time.DateOnly)
	}
	var all []row
	for i, state := range []struct{ name, before string }{{"nothing new", ""}, {"one new entry", newEntry}} {
		all = append(all, row{
			// A shape of its own keeps the trail from other rows.
			name: "session start, a year of trail, " + state.name, shape: shape{1000, 100 + i, 1}, rounds: 15,
			setUp: "days='" + strings.Join(days, " ") + "'" + withEvent + fillTrail,
			rein:  contender{before: state.before, command: "rein hook claude", stdin: "../event", says: "Latest work:"},
			peer:  contender{name: "git status", command: "git status"},
		})
	}
	return all
}

// newEntry records a note from another worktree, so that these views lack it.
const newEntry = "[ -d ../other ] || git worktree add -q --detach ../other; rein -C ../other trail add Another step"
