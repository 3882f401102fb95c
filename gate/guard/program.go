package guard

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A token is a name, a string's content, or one other character.
type token struct {
	text  string
	quote byte // 0 unless it is a string
}

func tokenize(code, language string) (tokens []token) {
	isName := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	comment := "#"
	if !matchesOne("python* pypy* ruby perl", language) {
		comment = "//"
	}
	for code != "" {
		switch n := len(code) - len(strings.TrimLeftFunc(code, isName)); {
		case n > 0:
			tokens, code = append(tokens, token{text: code[:n]}), code[n:]
		case strings.HasPrefix(code, comment):
			line, _, _ := strings.Cut(code, "\n")
			code = code[len(line):]
		case strings.ContainsRune("'\"`", rune(code[0])):
			quote := code[:1]
			if strings.HasPrefix(code, strings.Repeat(quote, 3)) {
				quote = code[:3]
			}
			end := len(quote)
			for ; end < len(code) && !strings.HasPrefix(code[end:], quote); end++ {
				if code[end] == '\\' {
					end++
				}
			}
			end = min(end, len(code))
			tokens, code = append(tokens, token{unescape(code[len(quote):end], `'"\`), quote[0]}), code[min(end+len(quote), len(code)):]
		case code[0] == ' ' || code[0] == '\t':
			code = code[1:]
		default:
			tokens, code = append(tokens, token{text: code[:1]}), code[1:]
		}
	}
	return tokens
}

// The functions that matter, by name, in any of the languages.
const (
	removesTree = "rmtree rm_rf rm_r remove_dir remove_entry remove_entry_secure remove_tree rmSync rmdirSync rm rimraf rimrafSync removeSync emptyDirSync"
	removesFile = "unlink unlinkSync remove rm_f"
	runsShell   = "system popen Popen run call check_call check_output getoutput exec execSync execFile execFileSync spawn spawnSync shell_exec passthru execute execv execvp execl execlp"
	readsFile   = "open read read_text read_bytes readFile readFileSync readTextFile readlines file_get_contents readfile dotenv_values createReadStream"
	writesFile  = "write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents"
	renames     = "rename renameSync replace move mv"
	runsSQL     = "execute executescript exec query raw statement unprepared exec_query exec_driver_sql $executeRaw $executeRawUnsafe $queryRawUnsafe"
)

// A reading is one pass over a program's tokens. It knows calls and plain
// assignments, which is what one-liners are made of.
type reading struct {
	*scope
	tokens []token
	names  map[string][]value
	// aliases holds the functions that were imported under another name.
	aliases map[string]string
	loops   map[string][]value // what each loop's variable goes through
	// inMemory is set where its database is one that ends with it.
	inMemory bool
}

func (s *scope) program(code, language string) reading {
	r := reading{s, tokenize(code, language), map[string][]value{}, map[string]string{}, map[string][]value{}, matchesOne(`*:memory:* *'sqlite://'* *"sqlite://"*`, code)}
	// A comprehension uses its variable before it names it.
	for i, t := range r.tokens {
		if t.quote == 0 && t.text == "for" && oneOf("in of", r.at(i+2)) && oneOf("glob pathlib Path [ (", r.at(i+3)) {
			r.loops[r.at(i+1)] = r.listed(i + 3)
		}
	}
	fetches := false
	for i, t := range r.tokens {
		switch {
		case t.quote == '`' && oneOf("ruby perl php", language):
			r.shell([]value{{text: t.text}})
		case t.quote != 0:
		case t.text == "as" && r.at(i+1) != "" && oneOf(removesTree+" "+removesFile+" "+runsShell, r.at(i-1)):
			r.aliases[r.at(i+1)] = r.at(i - 1)
		case r.at(i+1) == "=" && r.at(i+2) != "=" && r.at(i-1) != ",":
			r.names[t.text] = r.operands(i+2, false)
		default:
			fetches = fetches || oneOf("urlopen requests fetch", t.text)
			r.wipes(i)
			r.callEach(i, oneOf("ruby perl", language) && !oneOf("| / ) ; , = -", r.at(i+1)))
		}
	}
	s.observeProgram(r.tokens)
	if fetches && slices.ContainsFunc(r.tokens, func(t token) bool { return t.quote == 0 && oneOf("exec eval", t.text) }) {
		s.flag(runFetched, "")
	}
	return r
}

func (r reading) at(i int) string {
	if i < 0 || i >= len(r.tokens) || r.tokens[i].quote != 0 {
		return ""
	}
	return r.tokens[i].text
}

// listed returns the items of the list or the glob at i.
func (r reading) listed(i int) (items []value) {
	if r.at(i) == "pathlib" {
		i += 2
	}
	if r.at(i) == "Path" && oneOf("glob rglob iterdir", r.at(i+5)) {
		pattern := "*"
		if r.at(i+5) != "iterdir" && i+7 < len(r.tokens) {
			pattern = filepath.Base(r.tokens[i+7].text)
		}
		return []value{{text: filepath.Join(r.tokens[i+2].text, pattern)}}
	}
	for _, t := range r.tokens[i:min(i+200, len(r.tokens))] {
		switch {
		case t.quote != 0:
			items = append(items, value{text: t.text})
		case oneOf(") ]", t.text):
			return items
		case !oneOf("glob . , ( [ \n", t.text):
			return nil
		}
	}
	return nil
}

// callEach judges a call once for each value of the loop variable that it is given.
func (r reading) callEach(i int, bare bool) {
	variable := r.at(i + 2)
	if r.loops[variable] == nil {
		variable = r.before(i)
	}
	items := r.loops[variable]
	for _, item := range items {
		r.names[variable] = []value{item}
		r.call(i, bare)
	}
	if len(items) == 0 {
		r.call(i, bare)
	}
}

func (r reading) call(i int, bare bool) {
	name := cmp.Or(r.aliases[r.at(i)], r.at(i))
	if r.at(i+1) != "(" && !bare && name != "$executeRaw" || !oneOf(removesTree+" "+removesFile+" "+runsShell+" "+readsFile+" "+writesFile+" "+runsSQL+" "+renames+" delete write", name) {
		return
	}
	if !r.afford(pathCost) {
		return
	}
	args, receiver := r.operands(i+1, oneOf(runsShell, name)), r.at(i-2)
	if r.at(i-1) == "." && oneOf("unlink read_text read_bytes write_text write_bytes", name) && !oneOf("os fs File promises", receiver) {
		args = r.receiver(i - 2)
	}
	target := r.path(args)
	ofFiles := oneOf("os fs File FileUtils Deno fse promises )", receiver) || r.at(i-1) != "."
	switch {
	case len(args) == 0:
	case oneOf(removesTree, name) && (name != "rm" || ofFiles):
		r.remove(target, true)
	case (oneOf(removesFile, name) && (name != "remove" || ofFiles)) || name == "delete" && receiver == "File":
		r.remove(target, slices.ContainsFunc(r.tokens[i:min(i+12, len(r.tokens))], func(t token) bool { return t.text == "recursive" }))
	case oneOf(renames, name):
		if both := r.operands(i+1, true); len(both) == 2 && oneOf("os fs shutil File FileUtils Deno promises", receiver) {
			r.copy(command{name: "mv"}, command{}, []value{r.path(both[:1]), r.path(both[1:])})
		}
	case oneOf(writesFile, name), name == "write" && receiver == "File":
		r.write(target, editing)
	case name == "open" && r.opensToWrite(i) && r.at(i+5) == ")" && r.at(i+7) == "close":
		r.write(target, emptying)
	case name == "open" && r.opensToWrite(i):
		r.write(target, editing)
	case oneOf(readsFile, name):
		leaks := r.read(target)
		if r.takesOnlyKeys(i) {
			r.withdraw(leaks, nil)
		} else if r.listsOnlyNames() {
			r.withdraw(leaks, survivors(leaks, namesOnly))
		}
	default:
		if (oneOf(runsSQL, name) || r.before(i) == "DB") && !r.inMemory {
			r.statements(args[0].text)
		}
		if oneOf(runsShell, name) {
			r.shell(r.operands(i+1, true))
		}
	}
}

func (r reading) opensToWrite(i int) bool {
	return slices.ContainsFunc(r.operands(i+1, true), func(v value) bool { return oneOf("w wb a ab w+ > >>", v.text) })
}

// operands returns the strings and names of the expression at i: up to its first
// comma or, with all, to its end.
func (r reading) operands(i int, all bool) (values []value) {
	depth, outer := 0, 0
	if r.at(i) == "(" {
		outer = 1
	}
	for end := min(len(r.tokens), i+200); i < end; i++ {
		switch t := r.tokens[i]; {
		case t.quote != 0 && t.text != "HOME":
			values = append(values, value{text: interpolated(t, r.at(i-1))})
		case oneOf("HOME home homedir", t.text):
			values = append(values, value{text: "~"})
		case oneOf("( [ {", t.text):
			depth++
		case oneOf(") ] }", t.text):
			if depth--; depth < outer {
				return values
			}
		case t.text == "," && depth == outer && !all, (t.text == ";" || t.text == "\n") && depth == 0:
			return values
		case oneOf("mkdtemp mkdtempSync tmpdir gettempdir", t.text):
			values = append(values, value{text: "/tmp/tmp.rein"})
		case r.at(i+1) == "=" || r.at(i+1) == ":":
			i += 2 // a keyword and its value
		case r.names[t.text] != nil:
			values = append(values, r.names[t.text]...)
		case unicode.IsLetter(rune(t.text[0])) && !oneOf("( . [ {", r.at(i+1)) && r.at(i-1) != "." && (i+1 == len(r.tokens) || r.tokens[i+1].quote == 0):
			values = append(values, unknownValue)
		}
		if len(values) > 64 {
			break
		}
	}
	return values
}

// interpolated makes the variable parts of a template unknown.
func interpolated(t token, prefix string) string {
	text := strings.NewReplacer("$ENV{HOME}", "~", "#{Dir.home}", "~", "${process.env.HOME}", "~", "${os.homedir()}", "~").Replace(t.text)
	if before, rest, ok := strings.Cut(text, "{"); ok && (prefix == "f" || t.quote == '`' || strings.HasSuffix(before, "#")) {
		_, after, _ := strings.Cut(rest, "}")
		return strings.TrimRight(before, "$#") + unknown + after
	}
	return text
}

// receiver returns the operands of what a method is called on, which ends at i.
func (r reading) receiver(i int) []value {
	for depth, start := 0, i; start >= max(0, i-100); start-- {
		if r.at(start) == ")" {
			depth++
		} else if r.at(start) == "(" {
			depth--
		}
		if depth == 0 && start == i {
			return r.names[r.at(i)]
		} else if depth == 0 {
			return r.operands(start, true)
		}
	}
	return nil
}

func (r reading) path(parts []value) value {
	var texts []string
	for _, part := range parts {
		if !oneOf("os path fs", part.text) {
			texts = append(texts, part.text)
		}
	}
	path := r.toolPath(filepath.Join(texts...))
	path.glob = strings.Contains(path.text, "*")
	return path
}

func (r reading) shell(args []value) {
	if len(args) == 0 {
		return
	}
	if !strings.Contains(args[0].text, " ") {
		for i, arg := range args {
			args[i] = r.toolPath(arg.text)
		}
		r.run(args, r.keyboard())
		return
	}
	// A text that ends in a space is waiting for what is added to it.
	code := args[0].text
	if strings.HasSuffix(code, " ") {
		code += joined(args[1:]).text
	}
	if mayBeShell(strings.ReplaceAll(code, unknown, unknownVariable)) {
		r.script(code, r.keyboard())
	}
}
