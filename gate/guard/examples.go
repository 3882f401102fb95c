package guard

import "strings"

// Examples returns commands of one of the programs that the rule stops.
func (r Rule) Examples(programs string) (commands []string) {
	for row := range allRows() {
		program, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(row.example, "npx "), "php "), " ")
		if row.rule.ID == r.ID && oneOf(programs, program) {
			commands = append(commands, row.example)
		}
	}
	return commands
}
