package guard

import "strings"

// dumps are the commands that save what a client is about to destroy.
var dumps = []struct{ programs, command string }{
	{"psql pgcli dropdb pg_*", "pg_dump DATABASE"},
	{"sqlite3 sqlite litecli", "sqlite3 FILE '.backup FILE.bak'"},
	{"duckdb", "cp -n FILE FILE.bak"},
	{"mysql* mariadb* mycli", "mysqldump DATABASE"},
	{"mongo*", "mongodump --db DATABASE"},
	{"redis-cli valkey-cli keydb-cli", "redis-cli --rdb FILE"},
	{"manage.py django-admin django", "./manage.py dumpdata -o FILE"},
	{"wp", "wp db export"},
}

// suggestDump gives the findings about a program's database the safer command that fits it.
func suggestDump(program string, findings []finding) {
	for i, f := range findings {
		if f.rule != destroyData && f.rule != resetDatabase {
			continue
		}
		for _, row := range dumps {
			if matchesOne(row.programs, program) {
				findings[i].safer = row.command
			}
		}
	}
}

// saferRead is how to learn about a secret file without seeing its secrets.
func saferRead(file string) string {
	if strings.Contains(file, ".env") {
		return readSecret.Alternative
	}
	return "ls -l FILE"
}
