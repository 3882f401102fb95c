package guard

import (
	"slices"
	"strings"
)

// languages are the interpreters whose one-liners are read.
var languages = []struct{ programs, inline, valued string }{
	{"python python2 python3 python3.* pypy pypy3 ipython", "-c", "-c -m -W -X"},
	{"node nodejs bun deno tsx ts-node", "-e -p --eval --print", "-e -p -r --eval --print --require --import"},
	{"ruby irb pry", "-e", "-e -r -I"},
	{"iex elixir", "-e --eval", "-e --eval -S -r"},
	{"perl", "-e -E", "-e -E -M -I"},
	{"php", "-r", "-r -d"},
	{"lua luajit Rscript julia", "-e", "-e"},
	{"pwsh powershell", "-c -Command", "-c -Command"},
}

// oneLiner follows code in another language, and a script that is really a program,
// such as manage.py.
func (s *scope) oneLiner(c command) (value, bool) {
	i := slices.IndexFunc(languages, func(l struct{ programs, inline, valued string }) bool { return matchesOne(l.programs, c.name) })
	if oneOf("awk gawk mawk", c.name) {
		words := c.afterFlags("-F -v -f")
		code := joined(words).text
		if strings.Contains(code, "system(") {
			s.subshell().program(code, c.name)
			if c.stdin.typed && len(words) == 1 && strings.Contains(code, "$") {
				s.flag(typedInto, c.name)
			}
		}
		if strings.Contains(code, "ENVIRON") {
			if printed := (reading{scope: s, tokens: tokenize(code, c.name)}).printedVariables(false); printed.showsSecret() {
				return printed, true
			}
		}
	}
	if i < 0 {
		return value{}, false
	}
	l := languages[i]
	if strings.HasPrefix(l.programs, "node") {
		c.args = withoutRepeatedEval(c.args)
	}
	rest := c.afterFlags(l.valued)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	codes := own.values(l.inline)
	module := slices.IndexFunc(c.args, func(v value) bool { return v.text == "-m" })
	hasProgram := len(codes) > 0 || module >= 0 || (len(rest) > 0 && !oneOf("- repl", rest[0].text))
	if c.stdin.typed && s.place != throwaway && isREPL(c.name, own, hasProgram) {
		s.flag(typedInto, c.name)
	}
	switch {
	case len(codes) > 0:
		if flags, _ := own.parse(l.valued); oneOf("perl ruby", c.name) && flags.has("-i -n -p") {
			for _, file := range rest {
				if flags.has("-i") {
					s.edit(file)
				} else {
					c.stdin = value{text: unknown, leaks: joinLeaks(c.stdin.leaks, s.read(file))}
				}
			}
		}
	case module >= 0 && module <= len(own.args):
		return s.run(c.args[module+1:], c.stdin), true
	case len(rest) > 1 && c.name == "deno" && rest[0].text == "eval":
		codes = rest[1:2]
	case len(rest) > 1 && c.name == "deno" && c.has("-A --allow-all") && strings.HasPrefix(command{args: command{args: rest[1:]}.afterFlags("")}.word(0), "http"):
		codes = []value{{fetched: true}}
	case len(rest) == 0 || rest[0].text == "-":
		codes = []value{c.stdin}
	default:
		codes = []value{s.content(rest[0])}
		if program := (command{programName(rest[0].text), rest[1:], c.stdin}); !codes[0].fetched {
			if s.applyPacks(program) {
				return secretValue, true
			}
			s.database(program)
			s.console(program)
		}
	}
	out := c.stdin.filtered()
	if c.name == "perl" && own.has("-p") {
		out = s.sift(command{c.name, own.args, c.stdin}, out)
	}
	printsResult := strings.HasPrefix(l.programs, "node") && own.has("-p --print")
	for _, code := range codes {
		switch {
		case code.fetched:
			s.flag(runFetched, "")
		case oneOf("pwsh powershell", c.name):
			// Its deletions read as the shell's do, under other names.
			asShell := strings.NewReplacer("Remove-Item", "rm", "-Recurse", "-r", "-Force", "-f", "| iex", "| sh", "irm ", "curl ", "iwr ", "curl ")
			reading{scope: s.subshell()}.shell([]value{{text: asShell.Replace(code.text)}})
		default:
			program := s.subshell().program(code.text, c.name)
			out = out.plus(program.printedVariables(printsResult))
			if c.stdin.typed && program.runsItsInput(len(rest) == 0 && own.has("-n -p") && !printsResult) {
				s.flag(typedInto, c.name)
			}
		}
	}
	return out, true
}

// withoutRepeatedEval reads node's -pe and "-p -e" as -p.
func withoutRepeatedEval(args []value) (plain []value) {
	for i, arg := range args {
		switch {
		case arg.text == "-pe":
			plain = append(plain, value{text: "-p"})
		case i > 0 && oneOf("-e --eval", arg.text) && oneOf("-p --print", args[i-1].text):
		default:
			plain = append(plain, arg)
		}
	}
	return plain
}
