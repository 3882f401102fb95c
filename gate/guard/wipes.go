package guard

import (
	"slices"
	"strings"
	"unicode"
)

// The methods of database libraries, by name.
const (
	// dropsTables destroy data however they are called.
	dropsTables = "drop_all dropAll dropAllTables dropAllSchemas dropDatabase drop_database dropSchema dropTable dropTableIfExists dropIfExists " +
		"drop_table drop_tables dropCollection drop_collection truncate_tables truncate_all " +
		"drop_current purge_current clean_with clearDatabase flushall flushdb flushAll flushDb"
	// changesAll act on every row, unless something narrows them.
	changesAll = "delete_all destroy_all update_all deleteMany delete_many deleteAll"
	// changesSome do so only where the expression also has one of wholeTable.
	changesSome = "delete del destroy forceDelete _raw_delete"
	wholeTable  = "objects all query table knex deleteFrom find_each unscoped withTrashed createQueryBuilder"
	narrowers   = "where* orWhere* andWhere filter* find find_by* findBy* findOne* exclude get get_object* first* last limit take eq neq in_ lt gt match only* having"
)

// wipes judges the name at i as a call to a database library.
func (r reading) wipes(i int) {
	name := r.at(i)
	runsTask := oneOf("call_command Task", name) || (oneOf("call callSilently", name) && oneOf("Artisan $this", r.before(i)))
	if runsTask {
		words := joined(r.operands(i+1, true)).split()
		for _, program := range []string{"artisan", "manage.py", "rake"} {
			r.applyPacks(command{name: program, args: words})
		}
	}
	if r.at(i-1) != "def" && r.at(i-1) != "function" && r.isWipe(i) && !r.inMemory {
		r.flag(destroyData, name)
	}
}

// before returns the name that a method at i is called on.
func (r reading) before(i int) string {
	switch {
	case r.at(i-1) == ".":
		return r.at(i - 2)
	case r.at(i-2)+r.at(i-1) == "::", r.at(i-2)+r.at(i-1) == "->":
		return r.at(i - 3)
	default:
		return ""
	}
}

func isTypeName(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }

func (r reading) isWipe(i int) bool {
	name, owner := r.at(i), r.before(i)
	if !oneOf(dropsTables+" "+changesAll+" "+changesSome+" drop truncate sync synchronize update clear remove downgrade", name) || !r.afford(pathCost) {
		return false
	}
	noArguments := r.at(i+1) != "(" || r.at(i+2) == ")"
	expression := r.expressionAround(i)
	says := func(patterns string) bool {
		return slices.ContainsFunc(expression, func(word string) bool { return matchesOne(patterns, word) })
	}
	spelled := strings.Join(expression, "")
	// Knex is called with a table's name, whatever it is called itself.
	callsKnex := matchesOne("*)(').* *db(').* *trx(').* *database(').*", spelled)
	switch {
	case oneOf(dropsTables, name):
		return owner != "" || r.at(i+1) == "("
	case name == "sync":
		return strings.Contains(spelled, "sync({force:true")
	case name == "synchronize":
		return strings.Contains(spelled, "synchronize(true")
	case name == "downgrade":
		return slices.ContainsFunc(r.operands(i+1, true), func(v value) bool { return v.text == "base" })
	case name == "clear":
		return says("getRepository")
	case name == "remove":
		return strings.Contains(spelled, "remove({})")
	case name == "drop":
		return oneOf("Schema __table__", owner) || (noArguments && r.at(i+1) == "(" && says("db *ollection* sequelize"))
	case name == "truncate":
		return (isTypeName(owner) && !oneOf("File FileUtils Deno Str", owner)) || says("table knex connection sequelize") || callsKnex
	case says(narrowers) || (name != "update" && r.isGivenFilter(i)):
		return false
	case oneOf(changesAll, name):
		// In Ruby, user.posts.delete_all takes only one user's posts.
		ofOneRecord := strings.HasSuffix(name, "_all") && len(expression) > 4 && !isTypeName(expression[0]) && expression[1] == "." && !says("constantize")
		return !ofOneRecord && (owner != "" || r.at(i-1) == ":")
	case name == "update":
		return strings.Contains(spelled, "objects.update(") || matchesOne("*objects.all().update(* *::query()->update(* *::table(')->update(*", spelled)
	case strings.Contains(spelled, "destroy({{}") || strings.Contains(spelled, "truncate:true"):
		return true
	case !noArguments:
		// SQLAlchemy and Drizzle take the table as the argument.
		return (r.at(i-2) == "execute" && isTypeName(r.at(i+2))) || (owner == "db" && r.at(i+2) != "" && says("await"))
	case len(expression) <= 5 && owner != "" && !isTypeName(owner) && expression[0] == owner:
		// A variable stands for the rows that the program has asked for.
		return r.asksOnlyForWholeTables()
	default:
		return says(wholeTable) || callsKnex
	}
}

func (r reading) asksOnlyForWholeTables() (asks bool) {
	if len(r.tokens) > 500 {
		return false
	}
	for i := range r.tokens {
		if r.before(i) != "" && matchesOne(narrowers, r.at(i)) {
			return false
		}
		ofModel := isTypeName(r.before(i)) && r.before(i) != "Promise"
		asks = asks || (ofModel && oneOf("all find_each", r.at(i))) || (r.before(i) == "objects" && r.at(i) == "all")
	}
	return asks
}

// isGivenFilter reports whether the method at i is given an object with something in it, as in deleteMany({id: 1}).
func (r reading) isGivenFilter(i int) bool {
	if r.at(i+1) != "(" || r.at(i+2) == ")" || r.at(i) == "update_all" {
		return false
	}
	if r.at(i+2) == "{" {
		return r.at(i+3) != "}" && !oneOf("where truncate", r.at(i+3))
	}
	return !isTypeName(r.at(i+2)) && r.before(i) != "db"
}

// expressionAround returns the tokens of the statement, or of the argument or the block, that
// holds i. A string is a quote, and a filter with nothing in it is left out.
func (r reading) expressionAround(i int) (words []string) {
	const reach = 60
	start, end := r.edge(i, -1, max(0, i-reach)), r.edge(i, 1, min(len(r.tokens)-1, i+reach))
	// A method that is handed to a loop, as in each(&:destroy), belongs to the loop's expression.
	if r.at(i-2)+r.at(i-1) == "&:" {
		start = r.edge(i-4, -1, max(0, i-reach))
	}
	for at := max(0, start); at <= end; at++ {
		word := r.at(at)
		switch {
		case word == "":
			word = "'"
		case word == "where" && r.at(at+1)+r.at(at+2)+r.at(at+3) == ":{}":
			word = "{}"
			at += 3
		case oneOf("filter where get", word) && r.at(at+1)+r.at(at+2) == "()":
			word = "all"
		}
		words = append(words, word)
	}
	return words
}

// edge walks from i in one direction to the last token of the expression.
func (r reading) edge(i, step, limit int) int {
	inward, outward := "( [ {", ") ] }"
	if step < 0 {
		inward, outward = outward, inward
	}
	for depth := 0; i >= 0 && i != limit; i += step {
		next := r.at(i + step)
		continues := next == "\n" && oneOf(". -", r.at(i+step+1))
		switch {
		case oneOf(inward, next):
			depth++
		case oneOf(outward, next):
			depth--
		}
		if depth < 0 || (depth == 0 && !continues && (next == "\n" || oneOf("; , = |", next))) {
			break
		}
	}
	return i
}
