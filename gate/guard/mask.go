package guard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A lineEdit is what a filter prints for a line. It reports whether the filter's pattern took the line.
type lineEdit func(line string) (printed string, taken bool)

const (
	greps = "grep egrep fgrep rg"
	// lineKeepers print lines as they come, if not all of them.
	lineKeepers = "sort uniq head tail tac less more column"
)

// sift returns a filter's output with the secrets that really come out of it. A masked
// listing of a secret file is thereby not taken for a read.
func (s *scope) sift(c command, out value) value {
	before := c.stdin.leaks
	if c.stdin.exposes == environment {
		out.masked = c.stdin.masked || hidesValues(c)
	}
	if len(before) == 0 || !s.afford(len(before)+pathCost) {
		return out
	}
	var after []leak
	if !showsNoValues(c) {
		edit := editOf(c)
		if edit == nil {
			return out
		}
		after = survivors(before, edit)
	}
	s.withdraw(before, after)
	out.leaks = after
	if len(after) == 0 && out.exposes == secret {
		out.exposes = nothing
	}
	return out
}

// hidesValues reports whether a filter takes the value out of any line of the environment.
func hidesValues(c command) bool {
	edit := editOf(c)
	return edit != nil && len(survivors([]leak{{line: "API_KEY=" + standIn, secret: standIn}}, edit)) == 0
}

func survivors(leaks []leak, edit lineEdit) (left []leak) {
	// A pattern that takes none of a file's lines may be meant for one that the guard has not seen.
	tookAny := slices.ContainsFunc(leaks, func(l leak) bool {
		_, taken := edit(l.line)
		return l.line != "" && taken
	})
	for _, l := range leaks {
		printed, _ := edit(l.line)
		switch {
		case l.line == "", !tookAny && !l.exact:
			left = append(left, l)
		case l.comesOut(printed):
			l.line = printed
			left = append(left, l)
		}
	}
	return left
}

// showsNoValues reports whether a program only counts its input, or lists the names in it.
func showsNoValues(c command) bool {
	if oneOf("jq yq", c.name) {
		_, operands := c.parse("-o")
		program := strings.ReplaceAll(command{args: operands}.word(0), " ", "")
		last := program[strings.LastIndexByte(program, '|')+1:]
		return !strings.Contains(program, ",") && matchesOne(`keys keys[] keys_unsorted keys_unsorted[] paths length type has(* map_values("* map_values(length)`, last) &&
			!strings.ContainsAny(last, `+\`)
	}
	if oneOf("awk gawk mawk", c.name) {
		return oneOf("{printlength} {printlength($0)}", strings.ReplaceAll(c.word(0), " ", ""))
	}
	// The first line of a key says only what kind it is.
	if c.name == "head" && (c.word(0) == "-1" || joined(c.values("-n")).text == "1") {
		return len(c.stdin.leaks) > 0 && !slices.ContainsFunc(c.stdin.leaks, func(l leak) bool { return !l.inKey })
	}
	return matchesOne("wc *sum md5", c.name) || (oneOf(greps, c.name) && c.has("-q -c --quiet --count"))
}

// editOf returns nil for a filter that is not understood.
func editOf(c command) lineEdit {
	switch {
	case oneOf(greps, c.name):
		return grepEdit(c)
	case oneOf("sed gsed perl", c.name):
		return sedEdit(c)
	case oneOf("awk gawk mawk", c.name):
		return awkEdit(c)
	case c.name == "cut":
		return cutEdit(joined(c.values("-d --delimiter")).text, joined(c.values("-f --fields")).text, joined(c.values("-c -b")).text, c)
	case c.name == "head" && c.has("-c") && len(c.stdin.leaks) == 1 && c.stdin.exposes == secret:
		return cutEdit("", "", "1-"+joined(c.values("-c")).text, c)
	case oneOf(lineKeepers, c.name) && !c.has("-o -s --output"):
		return unchanged
	case c.name == "tr" && c.word(0) == "-d" && oneOf(`\r " '`, c.word(1)):
		return unchanged
	default:
		return nil
	}
}

// namesOnly is the mask that keeps of each setting only its name.
func namesOnly(line string) (string, bool) {
	name, _, _ := strings.Cut(line, "=")
	return name, true
}

func unchanged(line string) (string, bool) { return line, true }

func cutEdit(separator, fields, columns string, c command) lineEdit {
	if c.has("--complement") {
		return nil
	}
	if fields == "1" && separator != "" {
		return func(line string) (string, bool) {
			name, _, _ := strings.Cut(line, separator)
			return name, true
		}
	}
	n, err := strconv.Atoi(strings.TrimPrefix(strings.TrimPrefix(columns, "1"), "-"))
	if err != nil || n < 0 || !matchesOne("1-* -*", columns) {
		return nil
	}
	return func(line string) (string, bool) { return line[:min(n, len(line))], true }
}

func grepEdit(c command) lineEdit {
	_, operands := c.parse("-e -f -A -B -C -m -g -t -r --regexp")
	if c.name != "rg" {
		_, operands = c.parse("-e -f -A -B -C -m --regexp")
	}
	patterns := c.values("-e --regexp")
	if len(patterns) == 0 {
		patterns = operands[:min(1, len(operands))]
	}
	onlyMatches := c.has("-o --only-matching") && !c.has("-v")
	givesContext := slices.ContainsFunc(c.args, func(v value) bool { return isFlag(v.text) && strings.Trim(v.text[1:], "0123456789") == "" })
	if givesContext || c.has("-A -B -C -f -z --context --after-context --before-context --passthru") {
		return unchanged
	}
	var alternatives []string
	for _, pattern := range patterns {
		switch {
		case c.name == "fgrep" || c.has("-F"):
			alternatives = append(alternatives, regexp.QuoteMeta(pattern.text))
		case c.name == "grep" && !c.has("-E -P --extended-regexp"):
			alternatives = append(alternatives, fromBasic(pattern.text))
		default:
			alternatives = append(alternatives, strings.ReplaceAll(pattern.text, "(?==)", "="))
		}
	}
	re := compile(strings.Join(alternatives, "|"), c.has("-i --ignore-case"))
	if re == nil {
		return unchanged
	}
	inverted := c.has("-v --invert-match")
	return func(line string) (string, bool) {
		switch {
		case re.MatchString(line) == inverted:
			return "", false
		case onlyMatches:
			return strings.Join(re.FindAllString(line, -1), ""), true
		default:
			return line, true
		}
	}
}

// compile returns nil for a pattern that cannot be tried.
func compile(pattern string, anyCase bool) *regexp.Regexp {
	if len(pattern) > 1000 || strings.Contains(pattern, unknown) {
		return nil
	}
	if anyCase {
		pattern = "(?i)" + pattern
	}
	re, _ := regexp.Compile(pattern)
	return re
}

// fromBasic rewrites a basic regular expression, in which a backslash makes a bracket special, as an extended one.
func fromBasic(pattern string) string {
	var pairs []string
	for mark := range strings.SplitSeq("(){}+?|", "") {
		pairs = append(pairs, `\`+mark, mark, mark, `\`+mark)
	}
	return strings.NewReplacer(append(pairs, `\\`, `\\`)...).Replace(pattern)
}

// awkEdit knows a program that prints only the first field, and one that replaces the rest before it prints.
func awkEdit(c command) lineEdit {
	_, operands := c.parse("-F -v")
	program := strings.ReplaceAll(command{args: operands}.word(0), " ", "")
	if pattern, isSearch := strings.CutPrefix(command{args: operands}.word(0), "/"); isSearch {
		if pattern, rest := upTo(pattern, '/'); rest == "" {
			return grepEdit(command{name: "egrep", args: []value{{text: "-e"}, {text: pattern}}})
		}
	}
	separator := joined(c.values("-F")).text
	if strings.Contains(program, `FS="="`) {
		separator = "="
	}
	separator = strings.Trim(separator, " *[]")
	replaces := regexp.MustCompile(`^(?:/=/)?\{g?sub\(/([^/]*)/,"([^"&]*)"\)(?:;print(?:\$0)?;?\}|\}1)$`)
	if m := replaces.FindStringSubmatch(program); m != nil && compile(m[1], false) != nil {
		return substitution{pattern: compile(m[1], false)}.apply
	}
	if separator == "" {
		return nil
	}
	blanksSecond := regexp.MustCompile(`^(?:BEGIN\{[^}]*\})?\{\$2="[^"]*"(?:;print(?:\$0)?;?\}|\}1)$`)
	if blanksSecond.MatchString(program) {
		return substitution{pattern: regexp.MustCompile(regexp.QuoteMeta(separator) + "[^" + regexp.QuoteMeta(separator) + "]*")}.apply
	}
	// A string, a pattern, a length and a test show no value.
	harmless := regexp.MustCompile(`"[^"]*"|/[^/]*/|length\(\$\w+\)|if\(\$\d\)|\$\d(?:==|!=|\?|!?~)|\$1\b`)
	rest := harmless.ReplaceAllString(program, "_")
	printsLine := !strings.HasSuffix(rest, "}") || strings.Contains(rest, "print}") || strings.Contains(rest, "print;")
	if printsLine || strings.Contains(rest, "$") {
		return nil
	}
	return cutEdit(separator, "1", "", command{})
}
