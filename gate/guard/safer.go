package guard

import (
	"cmp"
	"slices"
	"strings"

	"rein/internal/text"
)

// dumps are the commands that save what a client is about to destroy.
var dumps = []struct{ programs, command string }{
	{"psql pgcli dropdb pg_*", "pg_dump DATABASE"},
	{"sqlite3 sqlite litecli", "sqlite3 FILE '.backup FILE.bak'"},
	{"duckdb", "cp -n FILE FILE.bak"},
	{"mysql* mariadb* mycli", "mysqldump DATABASE"},
	{"mongo*", "mongodump --db DATABASE"},
	{"redis-cli valkey-cli keydb-cli", "redis-cli --rdb backup.rdb"},
	{"manage.py django-admin django", "./manage.py dumpdata -o backup.json"},
	{"wp", "wp db export"},
}

// filled puts a word in the place of a command's placeholder. One that is not known leaves the placeholder.
func filled(command, placeholder, word string) string {
	if word == "" || strings.Contains(word, unknown) {
		return command
	}
	return strings.ReplaceAll(command, placeholder, text.Shell(word))
}

// fill fills in a placeholder of the finding's safer command.
func (f *finding) fill(placeholder, word string) {
	f.safer = filled(cmp.Or(f.safer, f.rule.Alternative), placeholder, word)
}

// backUp makes the safer command one that keeps a revision on a branch of its own.
func (f *finding) backUp(name, revision string) {
	if !strings.Contains(revision, unknown) {
		f.safer = "git branch " + text.Shell("backup-"+name) + " " + text.Shell(revision)
	}
}

// pathWord names a path from where the call starts. It is "" for one on another machine.
func (s *scope) pathWord(path string) string {
	rel, isInside := under(s.callDir, path)
	switch {
	case s.place != here || path == "":
		return ""
	case !isInside:
		return path
	case strings.HasPrefix(rel, "-"):
		return "./" + rel
	default:
		return cmp.Or(rel, ".")
	}
}

// suggestFor gives the findings about a command the safer one that fits its program and its words.
func (s *scope) suggestFor(c command, findings []finding) {
	for i := range findings {
		switch f := &findings[i]; f.rule {
		case destroyData, resetDatabase:
			s.suggestDump(c, f)
		case dropCommit:
			if at := slices.IndexFunc(c.args, func(v value) bool { return v.text == "drop" }); at >= 0 {
				f.fill("COMMIT", command{args: command{args: c.args[at+1:]}.afterFlags("")}.word(0))
			}
		case deleteStorage:
			if at := slices.IndexFunc(c.args, func(v value) bool { return strings.HasPrefix(v.text, "s3://") }); at >= 0 {
				f.fill("BUCKET", c.word(at))
			}
		}
	}
}

func (s *scope) suggestDump(c command, f *finding) {
	for _, row := range dumps {
		if !matchesOne(row.programs, c.name) {
			continue
		}
		f.safer = row.command
		if !oneOf(fileDatabases, c.name) {
			f.fill("DATABASE", localDatabase(c))
		} else if _, operands := c.parse("-cmd -separator"); len(operands) > 0 {
			// The name also stands inside SQLite's own quotes.
			if file := s.pathWord(s.absolute(operands[0].text)); file == text.Shell(file) {
				f.fill("FILE", file)
			}
		}
	}
}

// localDatabase returns the name of the database that a client opens. It is "" where the command
// names a server, since a dump by that name alone would be of another database.
func localDatabase(c command) string {
	const naming = "-d -D --dbname --database"
	flags, operands := c.parse(naming + " -c -e -f -U -u --command --execute --eval --file --username --user")
	name := cmp.Or(joined(c.values(naming)).text, command{args: operands}.word(0))
	if flags.has("-h --host -p -P --port -S --socket") || strings.ContainsAny(name, ":/=. ") {
		return ""
	}
	return name
}

// saferRead is how to learn about a secret file without seeing its secrets.
func saferRead(file string) string {
	if strings.Contains(file, ".env") {
		return "grep -c NAME FILE"
	}
	return "ls -l FILE"
}
