package main

import "fmt"

const shipTasks = 20

// shipRows ship plans with a worker and a reviewer that take no time.
func shipRows() []row {
	const (
		settings = `printf '%s\n' '[worker]' 'command = "echo $$ >{task}.txt"' '[reviewer]' "command = 'echo {\\\"verdict\\\":\\\"approve\\\"}'" >"$XDG_CONFIG_HOME/rein/config.toml"; `
		forget   = reinHooks + "rm -rf ~/.local/state/rein .git/rein/ship; git worktree prune; git branch -qD ship/bench || true"
	)
	var all []row
	for _, kind := range []struct{ name, field string }{{"independent", "none"}, {"chained", "T$((i-1))"}} {
		plan := fmt.Sprintf(`{ echo '# Change: bench'; echo '- [x] T0 Start'; for i in $(seq %d); do echo "- [ ] T$i Write file $i"; echo "  - Depends on: %s"; `+
			"echo \"  - Verification: \\`test -e T$i.txt\\`\"; done; } >../tasks.md", shipTasks, kind.field)
		all = append(all, row{
			name: fmt.Sprintf("ship, %d %s tasks", shipTasks, kind.name), shape: toolCallShape, rounds: 3, setUp: settings + plan,
			rein: contender{before: forget, command: "rein ship ../tasks.md", says: "is approved"}, peer: gitStatus,
		})
	}
	return all
}
