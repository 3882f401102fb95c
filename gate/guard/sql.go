package guard

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"rein/internal/generated"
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
	case c.name == "heroku" && c.word(0) == "pg:psql", c.name == "prisma" && c.word(1) == "execute":
	case !oneOf(sqlClients, c.name) || oneOf("sqlite3 sqlite duckdb", c.name) && s.isScratchDatabase(c):
		return
	}
	for _, file := range c.values(fileOptions(c.name)) {
		texts = append(texts, s.content(file))
	}
	if file := c.after("-init"); file != "" {
		texts = append(texts, s.content(value{text: file}))
	}
	for _, v := range texts {
		if oneOf("mongo mongosh", c.name) && strings.HasSuffix(v.text, ".js") {
			v = s.content(v)
		}
		text := v.text
		if name, rest, ok := strings.Cut(text, "="); ok && isFlag(name) && !strings.Contains(name, " ") {
			text = rest
		} else if len(text) > 2 && oneOf("-c -e", text[:2]) {
			text = text[2:]
		}
		if s.statementsOf(v.with(text)) && oneOf(fileDatabases, c.name) {
			s.riskDatabase(c)
		}
	}
}

func fileOptions(client string) string {
	if client == "sqlcmd" {
		return "-i --input-file"
	}
	return "-f --file --queries-file"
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
	if !inProject {
		return s.isDisposable(path)
	}
	isNew := s.place != here || s.isMissing(path) || (s.IsOwn != nil && s.IsOwn(path))
	return generated.IsOutputFolder(top) && (isNew || len(generated.Strays(s.project, rel)) == 0)
}

// statements judges SQL, and the calls of MongoDB's shell. It reports whether they destroy data.
func (s *scope) statements(text string) bool {
	// Whether a backslash can escape a quote depends on the database, so both readings count.
	return s.statementsAs(text, false) || (strings.Contains(text, `\'`) && s.statementsAs(text, true))
}

func (s *scope) statementsAs(text string, escapes bool) bool {
	for words, file := range splitSQL(text, escapes) {
		if file != "" && s.statementsOf(s.includedContent(file)) {
			return true
		}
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
	if at(0) == "INSERT" {
		return ""
	}
	where := slices.Index(words, "WHERE")
	everyRow := where < 0 || slices.Contains([]string{"TRUE", "1", "1 = 1", "ID > 0", "ID IS NOT NULL"}, strings.Join(words[where+1:], " "))
	all := " " + strings.Join(words, " ") + " "
	switch {
	case at(0) == "DO" && slices.Index(words, "BEGIN") > 0:
		return destroys(words[slices.Index(words, "BEGIN")+1:])
	case at(0) == "DROP" && at(1) == "DATABASE" && isTestName(words[len(words)-1]):
		return ""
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

// splitSQL yields each statement's words in upper case, or else the name of a file that is to be
// run. Comments and the rows of a COPY are dropped, and a quoted text or name becomes one mark.
func splitSQL(text string, escapes bool) iter.Seq2[[]string, string] {
	return func(yield func([]string, string) bool) {
		var words []string
		skipTo := func(end string, from int) (skipped string) {
			skipped, text, _ = strings.Cut(text[from:], end)
			return skipped
		}
		isWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
		for text != "" {
			n := len(text) - len(strings.TrimLeftFunc(text, isWord))
			isClientCommand := len(words) == 0 && (strings.IndexByte(`\.:#`, text[0]) >= 0 || oneOf("source SOURCE", text[:n]))
			switch {
			case isClientCommand:
				if file := included(skipTo("\n", 0)); file != "" && !yield(nil, file) {
					return
				}
			case text[0] == ';', strings.HasPrefix(text, "\nGO\n"):
				text = strings.TrimPrefix(text[1:], "GO\n")
				if len(words) > 0 && words[0] == "COPY" && slices.Contains(words, "STDIN") {
					skipTo("\n\\.", 0)
				}
				if !yield(words, "") {
					return
				}
				words = words[:0]
			case n > 0:
				words, text = append(words, strings.ToUpper(text[:n])), text[n:]
			case strings.HasPrefix(text, "--"):
				skipTo("\n", 2)
			case strings.HasPrefix(text, "/*"):
				skipTo("*/", 2)
			case text[0] == '\'' && escapes:
				words = append(words, "'")
				_, text = upTo(text[1:], '\'')
			case strings.IndexByte("'\"`", text[0]) >= 0:
				words = append(words, "'")
				skipTo(text[:1], 1)
			case text[0] <= ' ' && text[0] != unknown[0]:
				text = text[1:]
			default:
				words, text = append(words, text[:1]), text[1:]
			}
		}
		yield(words, "")
	}
}
