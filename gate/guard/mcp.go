package guard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	fastjson "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rein/gate"
)

// A tool is judged by the words of its name, and by its arguments.
const (
	lookingVerbs    = "get list search read find describe show view fetch count check inspect retrieve lookup preview explain resolve status docs"
	destroyingVerbs = "delete drop destroy purge truncate terminate wipe erase flush flushall flushdb remove reset uninstall empty clear prune teardown deprovision trash"
	graveNouns      = "repository repo database db table schema bucket cluster namespace project volume instance instances user users account organization org " +
		"workspace collection index stack app application site server droplet domain zone environment deployment service function release secret " +
		"space snapshot backup vm node trash channel team customer folder directory calendar dataset worker chart helm pvc queue topic"
	smallNouns = "comment label reaction tag draft cookie cookies console cache filter breakpoint member assignee reviewer observation observations from"
	bulkWords  = "all batch bulk many multiple"
	moneyNouns = "refund refunds payment payments payout payouts charge transfer transfers wire purchase checkout withdrawal withdraw money funds pay trade"
)

// A deletion is in bulk from manyItems on, or past fewItems if the tool's name says so.
const fewItems, manyItems = 3, 20

func splitName(name string) []string {
	var b strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

type toolCall struct {
	server, words []string
	args          []argument
}

// An argument is one leaf of a tool's input, or the length of a list in it.
type argument struct {
	key, text string
	count     int // of a list, or a number; -1 for an empty object
}

func (t toolCall) says(list string) bool {
	return slices.ContainsFunc(t.words, func(w string) bool { return oneOf(list, w) })
}

func (t toolCall) from(list string) bool {
	return t.says(list) || slices.ContainsFunc(t.server, func(w string) bool { return oneOf(list, w) })
}

func flatten(key string, data jsontext.Value, depth int) (args []argument) {
	lenient := jsontext.AllowInvalidUTF8(true)
	var fields map[string]jsontext.Value
	var items []jsontext.Value
	var text string
	switch {
	case depth > 4:
	case data.Kind() == '{' && fastjson.Unmarshal(data, &fields, lenient) == nil:
		if len(fields) == 0 {
			return []argument{{key: key, count: -1}}
		}
		for name, field := range fields {
			args = append(args, flatten(strings.Join(splitName(name), ""), field, depth+1)...)
		}
	case data.Kind() == '[' && fastjson.Unmarshal(data, &items, lenient) == nil:
		args = []argument{{key: key, count: len(items)}}
		for _, item := range items[:min(len(items), 1000)] {
			args = append(args, flatten(key, item, depth+1)...)
		}
	case data.Kind() == '"' && fastjson.Unmarshal(data, &text, lenient) == nil:
		return []argument{{key: key, text: text}}
	default:
		number, _ := strconv.Atoi(string(data))
		if !matchesOne("count* *count limit max* total*", key) {
			number = 0
		}
		return []argument{{key, string(data), number}}
	}
	return args
}

func (s *scope) tool(name, input string) {
	server, short, _ := strings.Cut(strings.TrimPrefix(name, "mcp__"), "__")
	if short == "" {
		server, short = "", name
	}
	t := toolCall{splitName(server), splitName(short), flatten("", jsontext.Value(input), 0)}
	slices.SortStableFunc(t.args, func(a, b argument) int { return strings.Compare(a.key, b.key) })
	allowed := s.applyOwn(func(r gate.GuardRule) bool { return r.Tool != "" && globMatch(r.Tool, name) })
	s.during(allowed, func() {
		// A client's own tools, such as TeamDelete, act only on its session.
		if onFiles := s.toolArguments(&t); !onFiles && server != "" {
			s.observeTool(name, t)
			s.toolName(t)
		}
	})
}

// toolArguments follows the commands, statements and paths that a tool is given.
// It reports whether the tool works on this machine's files.
func (s *scope) toolArguments(t *toolCall) (onFiles bool) {
	local := t.from("filesystem fs file files commander desktop") && !t.from("github gitlab drive gdrive dropbox s3 box slack")
	for _, a := range t.args {
		switch path := s.toolPath(a.text); {
		case a.text == "":
		case oneOf("command cmd script commandline clicommand", a.key) || a.key == "input" && t.says("process terminal"):
			if mayBeShell(a.text) && !t.says(lookingVerbs) {
				s.subshell().script(a.text, unknownValue)
				s.subshell().script(strings.Join(t.server, "-")+" "+a.text, unknownValue)
			}
			s.statements(a.text)
			if oneOf("flushall flushdb", strings.ToLower(strings.TrimSpace(a.text))) {
				s.flag(destroyData, a.text)
			}
		case matchesOne("sql* *statement *statements cypher cql", a.key) || oneOf("query queries", a.key) && t.says("query sql cypher cql execute write run migration") && !t.says("docs search explain"):
			s.statements(a.text)
		case a.key == "code" && t.says("run execute exec eval"):
			s.subshell().program(a.text, "python")
		case oneOf("action operation method verb operationname", a.key) && len(a.text) < 60:
			t.words = append(t.words, splitName(a.text)...)
		case oneOf("resourcetype resource kind type", a.key):
			t.words = append(t.words, splitName(a.text)...)
		case !local || !oneOf("path paths filepath filename source destination directory", a.key):
		case t.says("delete remove"):
			s.remove(path, true)
			onFiles = true
		case t.says("move") && a.key == "source":
			s.guarded(s.real(s.absolute(path.text)), false)
		case t.says("write edit append move"):
			s.write(path, byTool)
		case t.says("read cat"):
			s.read(path)
		}
	}
	return onFiles
}

func (s *scope) toolName(t toolCall) {
	has := func(keys string, texts string) bool {
		return slices.ContainsFunc(t.args, func(a argument) bool { return oneOf(keys, a.key) && matchesOne(texts, a.text) })
	}
	first := slices.IndexFunc(t.words, func(w string) bool { return oneOf(lookingVerbs+" "+destroyingVerbs+" create", w) })
	if first >= 0 && oneOf(lookingVerbs, t.words[first]) || has("dryrun preview", "true") || t.from("playwright puppeteer browser devtools") {
		return
	}
	many := slices.IndexFunc(t.args, func(a argument) bool { return a.count >= manyItems })
	everything := slices.ContainsFunc(t.args, func(a argument) bool { return a.count < 0 && oneOf("filter query where", a.key) })
	few := slices.ContainsFunc(t.args, func(a argument) bool { return a.count > 0 }) && !slices.ContainsFunc(t.args, func(a argument) bool { return a.count > fewItems })
	switch destroys := t.says(destroyingVerbs); {
	case t.says(moneyNouns) && !t.says("link links method methods branch") && !t.from("git github gitlab") && (!t.says("checkout transfer") || t.from(moneyServers) || has("amount", "*")),
		t.from(moneyServers) && (t.says("cancel void capture close liquidate sell buy") || t.says("order") && t.says("place create submit")):
		s.flag(toolPays, "")
	case (destroys || t.says("update modify archive") && t.says(bulkWords) && everything) && many >= 0:
		s.flag(toolBulk, fmt.Sprint(t.args[many].count, " items"))
	case destroys && (t.says(bulkWords) && !few && !t.says(smallNouns) || everything || has("all recursive allnamespaces", "true")), t.says("update") && t.says("many") && everything:
		s.flag(toolBulk, "")
	case destroys && t.says(graveNouns) && !t.says(smallNouns), t.says("drop destroy purge truncate terminate wipe flushall flushdb") && !t.says("drag session process"),
		destroys && t.says("branch") && (has("branch name branchname ref", "main master prod*") || t.says("reset")):
		s.flag(toolDestroys, "")
	case t.says("push") && has("force", "true"), t.says("push") && t.says("force"):
		s.flag(forcePush, "")
	}
}

const moneyServers = "stripe paypal square adyen braintree plaid wise bank mercury coinbase binance alpaca"
