package guard

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/disk"
	"rein/internal/text"
)

// maxList is the most bytes of a list of files that are read from the disk.
const maxList = 256 << 10

// loaded returns the text of a value that is one file on disk, as it is or as filters have rewritten it.
func (s *scope) loaded(v value) value {
	if strings.TrimSuffix(v.text, "\n") != unknown {
		return v
	}
	if v.rewrite != nil {
		return s.rewritten(v.rewrite)
	}
	if len(v.source) != 1 || v.altered || !s.afford(pathCost) {
		return v
	}
	content := disk.Start(v.source[0], maxList)
	if content == "" || len(content) == maxList {
		return unknownValue
	}
	return value{text: strings.ReplaceAll(text.Decode([]byte(content)), "\x00", "\n")}
}

// lines returns the lines of a value that are not empty, or the value itself if they cannot be told.
func (s *scope) lines(v value) (lines []value) {
	whole := v
	if v = s.loaded(v); !v.known() {
		return []value{whole}
	}
	for line := range strings.Lines(v.text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, v.with(line))
		}
	}
	return lines
}

// while runs a loop once for each line of its input, where those are known.
func (s *scope) while(c *syntax.WhileClause, stdin value) (out value) {
	inputs := []value{stdin}
	if lines := strings.Count(stdin.text, "\n"); stdin.known() && lines > 0 && lines <= maxMatches {
		inputs = s.lines(stdin)
	}
	if len(inputs) == 0 {
		inputs = []value{stdin}
	}
	for _, input := range inputs {
		out = out.plus(s.list(slices.Concat(c.Cond, c.Do), input))
	}
	return out
}

// readInto follows read, mapfile and readarray.
func (s *scope) readInto(c command) {
	input := s.openedAs(joined(c.values("-u")).text, c.stdin)
	if c.name != "read" {
		_, names := c.parse("-d -n -O -s -u -C -c")
		name := cmp.Or(command{args: names}.word(0), "MAPFILE")
		s.vars[name] = []value{input.line()}
		if input.known() {
			s.vars[name] = s.lines(input)
		}
		return
	}
	_, names := c.parse("-a -d -i -n -N -p -t -u")
	line := input.line()
	if lines := strings.TrimSpace(input.text); input.known() && lines != "" && !strings.Contains(lines, "\n") && len(names) < 2 {
		line = input.with(lines)
	}
	for _, array := range c.values("-a") {
		s.vars[array.text] = line.split()
	}
	if len(names) == 0 {
		names = []value{{text: "REPLY"}}
	}
	areSettings := len(input.leaks) > 0 && len(survivors(input.leaks, namesOnly)) == 0
	if areSettings {
		// From here on the variable is the secret, and what becomes of it decides.
		s.passOn(input.leaks)
		line = value{text: unknown, exposes: secret, leaks: input.copied().leaks}
	}
	for _, name := range names {
		s.vars[name.text] = []value{line}
	}
	if areSettings && len(names) > 1 && joined(s.vars["IFS"]).text == "=" {
		s.vars[names[0].text], s.vars[names[1].text] = []value{unknownValue}, []value{secretValue}
	}
}

// line is any one line of a value.
func (v value) line() value {
	line := v.filtered()
	line.source, line.altered, line.typed, line.rewrite = v.source, v.altered, v.typed, v.rewrite
	return line
}

// descriptor is the name under which the content of an open file is kept among the variables.
func descriptor(number string) string { return "<&" + number }

func (s *scope) openedAs(number string, otherwise value) value {
	if content, open := s.vars[descriptor(number)]; open {
		return joined(content)
	}
	return otherwise
}

func (s *scope) loop(c *syntax.ForClause, stdin value) (out value) {
	iter, ok := c.Loop.(*syntax.WordIter)
	if !ok || iter.Name == nil {
		return s.list(c.Do, stdin)
	}
	items := s.fields(iter.Items)
	if slices.ContainsFunc(items, func(v value) bool { return v.glob }) && movesFiles(c) {
		items = s.expanded(items)
	}
	if len(items) == 0 || len(items) > 200 {
		items = []value{s.anyOf(items)}
	}
	for _, item := range items {
		s.vars[iter.Name.Value] = []value{item}
		out = out.plus(s.list(c.Do, stdin))
	}
	return out
}

// movesFiles reports whether a loop runs mv, for which it matters that a wildcard's files come one by one.
func movesFiles(loop *syntax.ForClause) bool {
	for node := range syntax.Preorder(loop) {
		if word, ok := node.(*syntax.Lit); ok && programName(word.Value) == "mv" {
			return true
		}
	}
	return false
}

// anyOf stands for each of too many words.
func (s *scope) anyOf(words []value) value {
	if len(words) == 0 || len(words) > maxMatches || !joined(words).known() {
		return unknownValue
	}
	return s.selecting(words, nil)
}
