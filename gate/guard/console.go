package guard

import (
	"slices"
)

// consoles run code inside an application, with its database at hand.
var consoles = []struct {
	programs string
	verbs    string
	flags    string // that take the code; "" where it is the operand after the verb
	language string // "sql", or as in languages
}{
	{"rails", "runner r", "", "ruby"},
	{"rails hanami", "console c", "-", "ruby"},
	{"rails", "dbconsole db", "-", "sql"},
	{"artisan sail", "tinker", "--execute", "php"},
	{"artisan", "db", "-", "sql"},
	{"console symfony", "dbal:run-sql doctrine:query:sql doctrine:query:dql", "", "sql"},
	{"wp drush", "eval php:eval php-eval ev", "", "php"},
	{"wp drush", "query sql:query sql-query sqlq", "", "sql"},
	{"manage.py django-admin django flask", "shell shell_plus", "-c --command", "python"},
	{"manage.py django-admin django", "dbshell", "-c -e", "sql"},
	{"mix", "run", "-e --eval", "ruby"},
	{"mix", "eval", "", "ruby"},
	{"ace adonis nest", "repl", "-", "node"},
}

// console follows the code that a framework's console is given, in its words or on its input.
func (s *scope) console(c command) {
	for _, row := range consoles {
		if !oneOf(row.programs, c.name) {
			continue
		}
		i := slices.IndexFunc(c.args, func(v value) bool { return oneOf(row.verbs, v.text) })
		if i < 0 || c.has("--sandbox") || c.asksForHelp() {
			continue
		}
		rest := command{args: c.args[i+1:]}
		codes := rest.values(row.flags)
		if row.flags == "" {
			_, codes = rest.parse("-e --environment")
		}
		if len(codes) == 0 || codes[0].text == "-" {
			codes = []value{c.stdin}
		}
		for _, code := range codes {
			if written, ok := s.files[s.absolute(code.text)]; ok {
				code = written
			}
			switch {
			case code.typed:
				s.flag(typedInto, c.name)
			case row.language == "sql":
				s.statementsOf(code)
			default:
				s.subshell().program(s.loaded(code).text, row.language)
			}
		}
	}
}
