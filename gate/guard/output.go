package guard

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
)

// output follows the programs that scripts use to build text and paths.
func (s *scope) output(c command) value {
	_, operands := c.parse("")
	switch c.name {
	case "echo":
		words := c.args
		for len(words) > 0 && oneOf("-n -e -E -ne -en", words[0].text) {
			words = words[1:]
		}
		out := joined(words).plus(value{text: "\n"})
		if len(words) == 1 {
			out.picks = words[0].picks
		}
		return out.with(strings.ReplaceAll(out.text, `\n`, "\n")).placed()
	case "printf":
		out := printf(c.args).placed()
		if len(c.args) == 2 && strings.HasPrefix(c.word(0), "%s") {
			out.picks = c.args[1].picks
		}
		return out
	case "cat":
		return c.stdin
	case "tee", "sponge":
		return c.stdin.copied()
	case "base64", "xxd", "rev":
		text, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.stdin.text))
		if c.name == "base64" && c.has("-d -D --decode") && err == nil && len(operands) == 0 {
			return c.stdin.with(string(text))
		}
		return value{text: unknown, fetched: c.stdin.fetched, decoded: true, exposes: c.stdin.exposes, leaks: blurred(c.stdin.leaks)}
	case "printenv":
		return s.printEnvironment(operands)
	case "docker", "podman", "nerdctl":
		if (c.word(0) == "ps" || c.word(0) == "container" && c.word(1) == "ls") && !c.has("-f --filter") {
			return value{text: allContainers}
		}
	case "ps":
		if listsEnvironments(c) {
			// A process has all its variables on one line, which no search takes apart.
			return s.printEnvironment(nil).filtered()
		}
	case "pwd":
		return value{text: s.dir}
	case "mktemp":
		return value{text: "/tmp/tmp.rein"}
	case "which":
		return joined(operands)
	case "du":
		return s.selecting(operands, nil)
	case "mkfifo":
		for _, pipe := range operands {
			s.remember(pipe, s.keyboard())
		}
	case "jq", "yq":
		if program := (command{args: operands}).word(0); oneOf("env $ENV", program) {
			return s.printEnvironment(nil)
		} else if matchesOne("env.* $ENV.*", program) {
			return s.printEnvironment([]value{{text: program[strings.IndexByte(program, '.')+1:]}})
		}
	case "dirname", "realpath", "readlink":
		if len(operands) == 1 && operands[0].picks != nil && c.name != "dirname" {
			return operands[0]
		}
		if len(operands) == 1 && operands[0].known() && !operands[0].glob {
			if c.name == "dirname" {
				return value{text: filepath.Dir(operands[0].text)}
			}
			return value{text: s.absolute(operands[0].text)}
		}
	case "ls":
		return s.listing(c, operands)
	case "grep", "rg":
		if c.has("-l -L --files-with-matches --files") {
			return s.selecting(operands[min(1, len(operands)):], nil)
		}
	}
	if consumes(c) {
		return unknownValue
	}
	out := c.stdin.filtered()
	out.rewrite = rewriteBy(c)
	out.typed = c.stdin.typed && oneOf(lineKeepers+" grep egrep sed awk tr cut dd", c.name)
	if oneOf("sed tr head tail envsubst iconv pv zcat gzcat gzip gunzip dos2unix", c.name) {
		out.source, out.altered = c.stdin.source, true
	}
	return out
}

func printf(args []value) (out value) {
	if len(args) == 0 {
		return out
	}
	format := strings.Split(interpretEscapes(args[0].text), "%s")
	for args = args[1:]; ; {
		for i, part := range format {
			if i > 0 && len(args) > 0 {
				out, args = out.plus(args[0]), args[1:]
			}
			out = out.plus(value{text: part})
		}
		if len(args) == 0 || len(format) == 1 || len(out.text) > 1<<16 {
			return out.plus(joined(args))
		}
	}
}

// content returns what a file holds, if the call itself put it there.
func (s *scope) content(file value) value {
	if file.stream != nil {
		return *file.stream
	}
	if file.text == os.DevNull {
		return value{}
	}
	if file.text == "/dev/tty" {
		return s.keyboard()
	}
	path := s.absolute(file.text)
	if v, ok := s.files[path]; ok {
		return v
	}
	if s.place != here || strings.Contains(path, unknown) {
		return unknownValue
	}
	return value{text: unknown, source: []string{path}}
}

// scriptIn is content, for a file that may be the command's own input.
func (s *scope) scriptIn(file, stdin value) value {
	if isStandardInput(file.text) {
		return stdin
	}
	return s.content(file)
}

func isStandardInput(path string) bool { return oneOf("- /dev/stdin /dev/fd/0 /proc/self/fd/0", path) }

func (s *scope) remember(file, content value) {
	if file.known() && !strings.HasPrefix(file.text, "/dev/") {
		s.files[s.absolute(file.text)] = content.copied()
	}
}
