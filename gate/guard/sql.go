package guard

import (
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
)

const sqlClients = "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd cqlsh clickhouse-client clickhouse cockroach snowsql bq trino usql sqlplus " +
	"mongo mongosh cypher-shell influx turso wrangler"

// database judges the statements that a client is given, in its words or on its input.
func (s *scope) database(c command) {
	texts := append([]value{c.stdin}, c.args...)
	switch {
	case oneOf("redis-cli valkey-cli", c.name):
		if words := strings.Fields(strings.ToLower(c.stdin.text)); slices.Contains(words, "flushall") || slices.Contains(words, "flushdb") ||
			slices.ContainsFunc(c.args, func(v value) bool { return oneOf("del unlink", strings.ToLower(v.text)) }) && !joined(c.args[len(c.args)-1:]).known() {
			s.flag(destroyData, "keys in bulk")
		}
		return
	case c.name == "heroku" && c.word(0) == "pg:psql", c.name == "prisma" && c.word(1) == "execute", c.name == "manage.py" && c.word(0) == "dbshell":
	case !oneOf(sqlClients, c.name) || oneOf("sqlite3 sqlite duckdb", c.name) && s.isScratchDatabase(c):
		return
	}
	for _, file := range c.values("-f --file") {
		texts = append(texts, s.statementsIn(file))
	}
	for _, v := range texts {
		text := v.text
		if name, rest, ok := strings.Cut(text, "="); ok && isFlag(name) && !strings.Contains(name, " ") {
			text = rest
		} else if len(text) > 2 && oneOf("-c -e", text[:2]) {
			text = text[2:]
		}
		if s.statements(text) && oneOf(fileDatabases, c.name) {
			s.riskDatabase(c)
		}
	}
}

// fileDatabases are the clients whose first operand is the database's file.
const fileDatabases = "sqlite3 sqlite litecli duckdb"

// riskDatabase notes the database's file, and the logs that hold its latest rows.
func (s *scope) riskDatabase(c command) {
	if _, operands := c.parse("-cmd -separator"); len(operands) > 0 {
		path := s.real(s.absolute(operands[0].text))
		for _, file := range []string{path, path + "-wal", path + ".wal"} {
			if !s.isMissing(file) {
				s.risk(file, nil)
			}
		}
	}
}

func (s *scope) isScratchDatabase(c command) bool {
	_, operands := c.parse("-cmd -separator")
	if len(operands) == 0 || operands[0].text == ":memory:" {
		return true
	}
	path := s.absolute(operands[0].text)
	rel, inProject := under(s.project, path)
	top, _, _ := strings.Cut(rel, "/")
	return inProject && isOutput(top) || !inProject && s.isDisposable(path)
}

// statementsIn returns the start of a file of statements.
func (s *scope) statementsIn(file value) value {
	if v := s.content(file); v.known() || s.place != here {
		return v
	}
	path := s.absolute(file.text)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return unknownValue
	}
	f, err := os.Open(path)
	if err != nil {
		return unknownValue
	}
	defer func() { _ = f.Close() }()
	data, _ := io.ReadAll(io.LimitReader(f, 256<<10))
	return value{text: string(data)}
}

// statements judges SQL, and the calls of MongoDB's shell. It reports whether they destroy data.
func (s *scope) statements(text string) bool {
	for _, words := range splitSQL(text) {
		if what := destroys(words); what != "" {
			s.flag(destroyData, what)
			return true
		}
		if len(words) > 2 && words[0] == "DELETE" && words[1] == "FROM" {
			s.noteLoss("rows of "+strings.ToLower(words[2]), lossOfRows)
		}
	}
	return false
}

func destroys(words []string) string {
	at := func(i int) string {
		if i < len(words) {
			return words[i]
		}
		return ""
	}
	where := slices.Index(words, "WHERE")
	everyRow := where < 0 || slices.Contains([]string{"TRUE", "1", "1 = 1", "ID > 0", "ID IS NOT NULL"}, strings.Join(words[where+1:], " "))
	all := " " + strings.Join(words, " ") + " "
	switch {
	case at(0) == "DO" && slices.Index(words, "BEGIN") > 0:
		return destroys(words[slices.Index(words, "BEGIN")+1:])
	case at(0) == "DROP" && oneOf("TABLE DATABASE SCHEMA KEYSPACE OWNED USER ROLE TABLESPACE MEASUREMENT", at(1)):
		return "DROP " + at(1)
	case at(0) == "TRUNCATE" && len(words) > 1 && at(1) != "(":
		return "TRUNCATE"
	case at(0) == "DELETE" && (at(1) == "FROM" || at(2) == "FROM") && everyRow:
		return "DELETE of every row"
	case at(0) == "UPDATE" && slices.Contains(words, "SET") && everyRow:
		return "UPDATE of every row"
	case at(0) == "ALTER" && at(1) == "TABLE" && (strings.Contains(all, " DROP COLUMN ") || strings.Contains(all, " DROP PARTITION ")):
		return "DROP COLUMN"
	case at(0) == "MATCH" && strings.Contains(all, " DETACH DELETE ") && where < 0 && !strings.Contains(all, "{"):
		return "DELETE of every node"
	}
	for _, call := range []string{". DROPDATABASE (", ". DROP ( )", ". DELETEMANY ( { } )", ". DELETEMANY ( )", ". REMOVE ( { } )"} {
		if strings.Contains(all, call) {
			return strings.ToLower(strings.ReplaceAll(call, " ", ""))
		}
	}
	return ""
}

// splitSQL returns each statement's words in upper case. Comments are dropped, and
// a quoted text or name becomes one mark.
func splitSQL(text string) (statements [][]string) {
	var words []string
	skipTo := func(end string, from int) {
		_, text, _ = strings.Cut(text[from:], end)
	}
	isWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for text != "" {
		switch n := len(text) - len(strings.TrimLeftFunc(text, isWord)); {
		case n > 0:
			words, text = append(words, strings.ToUpper(text[:n])), text[n:]
		case strings.HasPrefix(text, "--"), len(words) == 0 && (text[0] == '\\' || text[0] == '.'):
			skipTo("\n", 1)
		case strings.HasPrefix(text, "/*"):
			skipTo("*/", 2)
		case strings.ContainsRune("'\"`", rune(text[0])):
			words = append(words, "'")
			skipTo(text[:1], 1)
		case text[0] == ';':
			statements, words, text = append(statements, words), nil, text[1:]
		case text[0] <= ' ' && text[0] != unknown[0]:
			text = text[1:]
		default:
			words, text = append(words, text[:1]), text[1:]
		}
	}
	return append(statements, words)
}
