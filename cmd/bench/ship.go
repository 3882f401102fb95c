package main

import "fmt"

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
