package guard

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/disk"
	"rein/internal/text"
)

// maxList is the most bytes of a list of files that are read from the disk.
const maxList = 256 << 10

// loaded returns the text of a value that is one file on disk, as it is.
func (s *scope) loaded(v value) value {
	if v.text != unknown || len(v.source) != 1 || v.altered || !s.afford(pathCost) {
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
	v = s.loaded(v)
	if !v.known() {
		return []value{v}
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
	if c.name != "read" {
		_, names := c.parse("-d -n -O -s -u -C -c")
		name := append(names, value{text: "MAPFILE"})[0].text
		s.vars[name] = []value{c.stdin.line()}
		if c.stdin.known() {
			s.vars[name] = s.lines(c.stdin)
		}
		return
	}
	const valued = "-a -d -i -n -N -p -t -u"
	_, names := c.parse(valued)
	line := c.stdin.line()
	if first, _, _ := strings.Cut(strings.TrimSpace(c.stdin.text), "\n"); c.stdin.known() && first == strings.TrimSpace(c.stdin.text) && first != "" {
		line = c.stdin.with(first)
	}
	for _, array := range c.values("-a") {
		s.vars[array.text] = line.split()
	}
	if len(names) == 0 {
		names = []value{{text: "REPLY"}}
	}
	if len(names) > 1 && line.known() {
		line = c.stdin.line()
	}
	for _, name := range names {
		s.vars[name.text] = []value{line}
	}
	// Where a setting is split at its equals sign, only the part after it is secret.
	if len(names) > 1 && joined(s.vars["IFS"]).text == "=" && len(c.stdin.leaks) > 0 && c.stdin.leaks[0].line != "" {
		s.vars[names[0].text] = []value{unknownValue}
		if c.stdin.exposes == environment {
			return
		}
		if last := names[len(names)-1].text; last != "" {
			s.vars[last] = []value{secretValue}
		}
		s.withdraw(c.stdin.leaks, nil)
	}
}

// line is any one line of a value.
func (v value) line() value {
	line := v.filtered()
	line.source, line.altered, line.typed = v.source, v.altered, v.typed
	return line
}
