package guard

import (
	"cmp"
	"slices"
	"strings"
)

func (s *scope) xargs(c command) value {
	const valued = "-I -J -R -S -n -P -L -d -s -E -a --max-args --max-procs --delimiter --arg-file"
	rest := c.afterFlags(valued)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	input := c.stdin
	for _, file := range own.values("-a --arg-file") {
		input = s.input(file)
	}
	marker := "{}"
	for _, option := range own.args {
		for _, start := range []string{"-i", "--replace="} {
			if given, ok := strings.CutPrefix(option.text, start); ok && given != "" {
				marker = given
			}
		}
	}
	if given := own.values("-I -J"); len(given) > 0 && given[0].text != "" {
		marker = given[0].text
	}
	if len(rest) == 0 {
		return input.filtered()
	}
	return s.forEach(rest, marker, s.items(input), unknownValue)
}

// items returns the words of a list, or one value for all of them.
func (s *scope) items(list value) []value {
	list = list.copied()
	items := list.split()
	switch {
	case len(items) > 200 && list.known():
		return []value{s.anyOf(items)}
	case len(items) > 200 || len(items) == 0:
		return []value{list.line()}
	default:
		return items
	}
}

// parallel follows GNU parallel, whose command is shell code. With no command, each item is one.
func (s *scope) parallel(c command) value {
	const valued = "-I -j -P -n -N -L -d -a -S --jobs --max-args --delimiter --arg-file --colsep --joblog --timeout --halt --results"
	rest := c.afterFlags(valued)
	own := command{args: c.args[:len(c.args)-len(rest)]}
	items := s.lines(c.stdin)
	for _, file := range own.values("-a --arg-file") {
		items = s.lines(s.content(file))
	}
	isMark := func(v value) bool { return strings.HasPrefix(v.text, ":::") }
	if i := slices.IndexFunc(rest, isMark); i >= 0 {
		items = slices.DeleteFunc(slices.Clone(rest[i:]), isMark)
		if rest[i].text == "::::" && len(items) > 0 {
			items = s.lines(s.content(items[0]))
		}
		rest = rest[:i]
	}
	if own.has("--dry-run") {
		return unknownValue
	}
	if len(rest) == 0 {
		return s.scripts(items)
	}
	marker := cmp.Or(joined(own.values("-I")).text, "{}")
	if len(rest) == 1 && strings.Contains(rest[0].text, " ") {
		code := rest[0]
		if !strings.Contains(code.text, marker) {
			code.text += " " + marker
		}
		rest = []value{{text: "sh"}, {text: "-c"}, code}
	}
	return s.forEach(rest, marker, items, unknownValue)
}

// forEach runs a command with the items in place of the marker, or after its words.
func (s *scope) forEach(args []value, marker string, items []value, stdin value) (out value) {
	if !slices.ContainsFunc(args, func(v value) bool { return strings.Contains(v.text, marker) }) {
		return s.subshell().run(slices.Concat(args, items), stdin).perhaps()
	}
	for _, item := range items {
		sub, filled := s.subshell(), slices.Clone(args)
		// Inside shell code, the item goes by a name that keeps what is known of it.
		sub.vars[strings.Trim(unknownVariable, "${}")] = []value{item}
		for i, arg := range filled {
			if before, after, ok := strings.Cut(arg.text, marker); ok {
				filled[i] = value{text: before}.plus(item).plus(value{text: strings.ReplaceAll(after, marker, item.text)})
			}
		}
		out = out.plus(sub.run(filled, stdin))
	}
	return out.perhaps()
}
