package main

import (
	"fmt"
	"time"
)

const shipTasks = 20

// shipRows ship plans with a worker and a reviewer that take no time.
func shipRows() []row {
	var all []row
	for _, kind := range []struct{ name, field string }{{"independent", "none"}, {"chained", "T$((i-1))"}} {
		plan := fmt.Sprintf(`{ echo '# Change: bench'; echo '- [x] T0 Start'; for i in $(seq %d); do echo "- [ ] T$i Write file $i"; echo "  - Depends on: %s"; `+
			"echo \"  - Verification: \\`test -e T$i.txt\\`\"; done; } >../tasks.md", shipTasks, kind.field)
		all = append(all, row{
			name: fmt.Sprintf("ship, %d %s tasks", shipTasks, kind.name), shape: toolCallShape, rounds: 3, setUp: scripted + plan,
			rein: contender{before: reinHooks + unship, command: "rein ship ../tasks.md", says: "is approved"}, peer: gitStatus,
		})
	}
	return all
}

// closeQuick lands and closes the last round's run, whose worktree's files the next one then takes.
const closeQuick = `
if git rev-parse -q --verify ship/write; then
	git merge -q --ff-only ship/write
	git push -q origin HEAD:main
	rein done write
fi`

// delegationRows time what checks a tree out, after its first time. The worker and the reviewer take no time.
func delegationRows(s size) []row {
	return []row{{
		name: "own time, " + s.name + ", review run", shape: s.of(1), setUp: scripted, rounds: 5, slack: time.Second, memory: true,
		rein: contender{before: edit, command: "rein review run", says: "pproved"}, peer: gitStatus,
	}, {
		name: "own time, " + s.name + ", quick", shape: s.of(1), setUp: scripted + reinHooks, rounds: 1, slack: time.Second,
		rein: contender{command: "rein quick Write", says: "is approved"}, peer: gitStatus,
	}, {
		name: "own time, " + s.name + ", quick after done", shape: s.of(1), setUp: scripted + reinHooks, rounds: 1, slack: time.Second,
		rein: contender{before: closeQuick, command: "rein quick Write", says: "is approved"}, peer: gitStatus,
	}}
}
