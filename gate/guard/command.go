package guard

import (
	"path"
	"slices"
	"strings"

	"rein/gate"
)

// A command is a program and its arguments.
type command struct {
	name  string
	args  []value
	stdin value
}

func isFlag(text string) bool { return len(text) > 1 && text[0] == '-' }

// has reports whether one of the flags is given. "-f" also matches in "-rf", and
// "--force" with a value.
func (c command) has(flags string) bool {
	for _, arg := range c.args {
		name, setting, _ := strings.Cut(arg.text, "=")
		switch {
		case arg.text == "--":
			return false
		case !isFlag(name) || setting == "false" || setting == "none":
		case oneOf(flags, name):
			return true
		case name[1] != '-' && len(name) < 8 && slices.ContainsFunc([]byte(name[1:]), func(b byte) bool { return oneOf(flags, "-"+string(b)) }):
			return true
		}
	}
	return false
}

// parse separates flags from operands. valued lists the flags that take a value;
// the result holds the flags without theirs.
func (c command) parse(valued string) (flags command, operands []value) {
	flags.name = c.name
	for i := 0; i < len(c.args); i++ {
		switch arg := c.args[i]; {
		case arg.text == "--":
			return flags, append(operands, c.args[i+1:]...)
		case !isFlag(arg.text):
			operands = append(operands, arg)
		default:
			flag, next := cutValue(arg.text, valued)
			if flags.args = append(flags.args, arg.with(flag)); next {
				i++
			}
		}
	}
	return flags, operands
}

// cutValue drops a value that is joined to a short flag, and reports whether the
// value is the next word instead.
func cutValue(flag, valued string) (string, bool) {
	if oneOf(valued, flag) {
		return flag, true
	}
	for i := 1; i < len(flag) && flag[1] != '-' && flag[i] != '='; i++ {
		if oneOf(valued, "-"+flag[i:i+1]) {
			return flag[:i+1], i == len(flag)-1
		}
	}
	return flag, false
}

// values returns what each of the flags was given.
func (c command) values(flags string) (all []value) {
	for i, arg := range c.args {
		name, setting, joined := strings.Cut(arg.text, "=")
		if !isFlag(arg.text) {
			continue
		}
		switch flag, next := cutValue(arg.text, flags); {
		case next && i+1 < len(c.args):
			all = append(all, c.args[i+1])
		case joined && oneOf(flags, name) && (setting != "" || len(name) > 2): // in -d=, the sign is the value
			all = append(all, arg.with(setting))
		case flag != arg.text:
			all = append(all, arg.with(arg.text[len(flag):]))
		}
	}
	return all
}

// afterFlags returns the arguments from the first that is no flag or flag's value.
func (c command) afterFlags(valued string) []value {
	for i := 0; i < len(c.args); i++ {
		if c.args[i].text == "--" {
			return c.args[i+1:]
		}
		if !isFlag(c.args[i].text) {
			return c.args[i:]
		}
		if _, next := cutValue(c.args[i].text, valued); next {
			i++
		}
	}
	return nil
}

func (c command) word(i int) string {
	if i < 0 || i >= len(c.args) {
		return ""
	}
	return c.args[i].text
}

// asksForHelp reports whether a program with subcommands would only describe itself. As the
// last word, -h cannot be the option that names a host.
func (c command) asksForHelp() bool {
	for i, arg := range c.args {
		if arg.text == "--" || (oneOf("-m --message", c.word(i-1)) && isFlag(arg.text)) {
			return false
		}
		if oneOf("--help -help --version", arg.text) {
			return true
		}
	}
	last := c.word(len(c.args) - 1)
	return c.word(0) == "help" || (c.name == "aws" && last == "help") || (last == "-h" && !oneOf("shutdown halt poweroff reboot", c.name))
}

// after returns the word that follows the given one.
func (c command) after(word string) string {
	if i := slices.IndexFunc(c.args, func(v value) bool { return v.text == word }); i >= 0 {
		return c.word(i + 1)
	}
	return ""
}

func programName(text string) string {
	name := path.Base(text)
	if i := strings.LastIndex(name, "@"); i > 0 {
		name = name[:i]
	}
	return strings.TrimSuffix(name, ".exe")
}

// run judges a simple command, and returns what it prints.
func (s *scope) run(args []value, stdin value) (out value) {
	if len(args) == 0 || !s.afford(len(args)) {
		return unknownValue
	}
	if args[0].fetched {
		s.flag(runFetched, "")
	}
	if args[0].typed {
		s.flag(typedInto, "")
	}
	c := command{programName(args[0].text), args[1:], stdin}
	if script, ok := s.files[s.absolute(args[0].text)]; ok && strings.Contains(args[0].text, "/") {
		return s.subshell().code(script, stdin)
	}
	allowed := s.applyOwn(func(r gate.GuardRule) bool { return commandMatches(r.Command, c) })
	before := len(s.findings)
	s.during(allowed, func() { out = s.nested(func() value { return s.dispatch(c) }) })
	s.suggestFor(c, s.findings[before:])
	return out
}

func (s *scope) dispatch(c command) value {
	// tar's first word may be flags without a dash.
	if first := c.word(0); oneOf("tar bsdtar", c.name) && first != "" && !isFlag(first) {
		c.args = append([]value{{text: "-" + first}}, c.args[1:]...)
	}
	s.observe(c)
	s.opensPrompt(c)
	for _, follow := range []func(command) (value, bool){s.builtin, s.wrapper, s.interpreter} {
		if out, ok := follow(c); ok {
			return out
		}
	}
	if c.name == "git" {
		return s.git(c)
	}
	if c.has("--help --version") && c.asksForHelp() {
		return unknownValue
	}
	if s.applyPacks(c) {
		return secretValue
	}
	if out, ok := s.composeConfig(c); ok {
		return out
	}
	c.stdin = s.readsOf(c)
	s.database(c)
	s.console(c)
	switch c.name {
	case "find", "gfind":
		return s.find(c)
	case "fd", "fdfind":
		return s.fd(c)
	case "curl", "wget", "http", "https", "fetch", "xh":
		return s.download(c)
	default:
		s.changesOf(c)
		return s.sift(c, s.output(c))
	}
}

func (s *scope) builtin(c command) (value, bool) {
	switch c.name {
	case "cd", "pushd":
		_, operands := c.parse("")
		target := s.homeOf("")
		if len(operands) > 0 {
			target = operands[0].text
		}
		if target == "-" {
			target = s.oldDir
		}
		s.oldDir, s.dir = s.dir, s.absolute(target)
	case "popd":
		s.dir, s.oldDir = s.oldDir, unknown
	case "read", "mapfile", "readarray":
		s.readInto(c)
	case "eval":
		return s.code(joined(c.args), c.stdin), true
	case "trap":
		if len(c.args) > 1 && !isFlag(c.word(0)) && c.word(0) != "-" {
			s.subshell().code(c.args[0], unknownValue)
		}
	case "source", ".":
		if len(c.args) > 0 && s.isSecret(c.args[0]) {
			s.loadSecrets(c.args[0])
		} else if len(c.args) > 0 {
			return s.code(s.scriptIn(c.args[0], c.stdin), c.stdin).perhaps(), true
		}
	case "set":
		s.setTracing(c)
		if len(c.args) == 0 {
			return s.printEnvironment(nil), true
		}
	case "unset":
		s.unsets(c.args)
		for _, name := range c.args {
			if joined(s.variable(name.text)).exposes == secret {
				s.vars[name.text] = []value{unknownValue}
			}
		}
	case "test", "[":
		return unknownValue, true
	case "true", ":", "alias":
	default:
		return value{}, false
	}
	return value{}, true
}

// code follows text that is run as shell code.
func (s *scope) code(text value, stdin value) value {
	switch {
	case text.fetched:
		s.flag(runFetched, "")
	case text.typed:
		if s.place != throwaway || s.mounted {
			s.flag(typedInto, "")
		}
	case text.decoded:
		s.flag(unknownCode, "")
	case text.text != unknown:
		return s.script(text.text, stdin)
	}
	return unknownValue
}

// download follows curl and its like. What comes from this machine is no download.
func (s *scope) download(c command) value {
	s.noteVerboseRequest(c)
	body := value{text: unknown}
	var name string
	for _, arg := range c.args {
		_, address, isURL := strings.Cut(arg.text, "://")
		if isURL {
			name = path.Base(address)
		}
		if (isURL || !isFlag(arg.text)) && !matchesOne("localhost* 127.0.0.1* [::1]*", address) && !matchesOne("localhost* 127.0.0.1*", arg.text) {
			body.fetched = body.fetched || isURL || name == ""
		}
	}
	files := c.values("-o --output")
	if c.name == "wget" {
		files = c.values("-O --output-document")
	}
	if len(files) == 0 && (c.name == "wget" || c.name == "curl" && c.has("-O --remote-name")) {
		files = []value{{text: name}}
	}
	for _, file := range files {
		if file.text == "-" || file.text == "/dev/stdout" {
			return body
		}
		s.write(file, replacing)
		s.remember(file, body)
	}
	if len(files) > 0 {
		return unknownValue
	}
	return body
}
