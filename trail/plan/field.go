package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/xrash/smetrics"
	"mvdan.cc/sh/v3/syntax"

	"rein/internal/markdown"
)

type fieldKind int

const (
	noField fieldKind = iota
	remark
	dependsOn
	humanReview
	verification
	acceptance
	area
	repo
	gateConfig
	covers
)

func fieldNamed(label string) fieldKind {
	switch label {
	case "type":
		return remark
	case "depends on", "depends", "dependencies", "blocked by":
		return dependsOn
	case "human review":
		return humanReview
	case "verification", "verify":
		return verification
	case "acceptance", "acceptance criteria":
		return acceptance
	case "area":
		return area
	case "repo", "repository":
		return repo
	case "gate config":
		return gateConfig
	case "covers":
		return covers
	}
	return noField
}

// misspelt returns the field that an item's label is a slip of the hand for, or "".
func misspelt(item string) string {
	label, _, labelled := cutLabel(item)
	for _, name := range []string{"Depends on", "Human review", "Verification", "Acceptance", "Gate config"} {
		if labelled && len(label) < 20 && smetrics.WagnerFischer(label, strings.ToLower(name), 1, 1, 1) <= 2 {
			return name
		}
	}
	return ""
}

// plain reduces a label or a heading to its words, in lower case.
func plain(label string) string {
	gap := true
	return strings.TrimSuffix(strings.Map(func(r rune) rune {
		was := gap
		if gap = !unicode.IsLetter(r); !gap {
			return unicode.ToLower(r)
		} else if was {
			return -1
		}
		return ' '
	}, label), " ")
}

// cutLabel splits "Label: value", whose label may be bold with or without its colon.
func cutLabel(item string) (label, value string, ok bool) {
	label, value, ok = strings.Cut(item, ":")
	if !ok || len(label) > 32 {
		return "", item, false
	}
	if emphasis := label[:len(label)-len(strings.TrimLeft(label, "*_"))]; !strings.HasSuffix(label, emphasis) {
		value = strings.TrimPrefix(value, emphasis)
	}
	return plain(label), strings.TrimSpace(value), true
}

func cutField(item string) (fieldKind, string) {
	label, value, ok := cutLabel(item)
	if !ok && len(item) <= 32 && strings.HasPrefix(item, "**") && fieldNamed(plain(item)) == acceptance {
		return acceptance, ""
	}
	return fieldNamed(label), value
}

// A field is a labelled line, and what is under it.
type field struct {
	kind         fieldKind
	line, indent int
	isItem       bool
	values       [][]string // the lines of its own value, and of each item under it
	code         [][]string // the lines of each code block
	codeLine     int
}

func (f *field) add(text string, isNew bool) {
	if isNew || len(f.values) == 0 {
		f.values = append(f.values, nil)
	}
	last := &f.values[len(f.values)-1]
	*last = append(*last, text)
}

func (f *field) addCode(blockLine int, line string) {
	if blockLine != f.codeLine {
		f.code, f.codeLine = append(f.code, nil), blockLine
	}
	last := &f.code[len(f.code)-1]
	*last = append(*last, strings.TrimPrefix(strings.TrimSpace(line), "$ "))
}

func (f *field) fill(t *Task) {
	for _, lines := range f.values {
		value := strings.TrimSpace(strings.ReplaceAll(strings.Join(lines, " "), "\u00a0", " "))
		if f.kind == acceptance && value != "" {
			t.Acceptance = append(t.Acceptance, value)
		} else if !isNo(value) || f.kind == verification && strings.HasPrefix(value, "`false`") {
			f.set(t, value)
		}
	}
	// Under a command, a code block is its expected output.
	if f.kind != verification || len(t.Verification) > 0 {
		return
	}
	for _, lines := range f.code {
		if script := strings.TrimSpace(strings.Join(lines, "\n")); script != "" && !t.prose {
			t.Verification, t.lines.verification = append(t.Verification, strict(script)), f.line
		}
	}
}

// strict makes each line of a script count. Under -e alone, a shell goes on after
// a failed "a && b" or "! a".
func strict(script string) string {
	if len(script) > maxParsed || !strings.ContainsAny(script, "&!") {
		return script
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	exit := &syntax.Stmt{Cmd: &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: "exit"}}}}}}
	changed := false
	for _, s := range file.Stmts[:max(0, len(file.Stmts)-1)] {
		if list, ok := s.Cmd.(*syntax.BinaryCmd); !s.Background && (s.Negated || ok && (list.Op == syntax.AndStmt || list.Op == syntax.OrStmt)) {
			line := *s
			*s, changed = syntax.Stmt{Position: s.Position, Cmd: &syntax.BinaryCmd{Op: syntax.OrStmt, X: &line, Y: exit}}, true
		}
	}
	var b strings.Builder
	if !changed || syntax.NewPrinter().Print(&b, file) != nil {
		return script
	}
	return strings.TrimSpace(b.String())
}

func (f *field) set(t *Task, value string) {
	switch f.kind {
	case dependsOn:
		t.DependsOn, t.lines.dependsOn = append(t.DependsOn, ids(value)...), f.line
	case covers:
		t.Covers, t.lines.covers = append(t.Covers, ids(value)...), f.line
	case humanReview:
		t.HumanReview = true
	case verification:
		found := commands(value)
		t.Verification, t.lines.verification, t.prose = append(t.Verification, found...), f.line, t.prose || len(found) == 0
	case area:
		t.Area = append(t.Area, paths(value)...)
	case repo:
		t.Repo, t.lines.repo = markdown.Unquote(value), f.line
	case gateConfig:
		if word := strings.ToLower(strings.Trim(value, decoration)); word == "true" || word == "yes" {
			value = "*"
		}
		t.GateConfig = append(t.GateConfig, paths(value)...)
	default:
	}
}

// isNo reports whether a value says "nothing", perhaps with a remark.
func isNo(value string) bool {
	word := strings.ToLower(strings.Trim(withoutRemark(value), decoration+" "))
	return !strings.Contains(value, "*") && strings.Trim(value, "-–—[] ") == "" ||
		slices.Contains([]string{"none", "no", "false", "n/a", "nothing", "not required"}, word)
}

// withoutRemark drops what is in parentheses or after a dash.
func withoutRemark(value string) string {
	for _, dash := range []string{" - ", " – ", " — ", "<!--"} {
		value, _, _ = strings.Cut(value, dash)
	}
	if strings.HasPrefix(value, "(") {
		return value
	}
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return ' '
	}, value)
}

func ids(value string) (all []string) {
	for word := range strings.FieldsFuncSeq(withoutRemark(value), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;/&+", r) }) {
		word = strings.Trim(word, decoration+`#"'`)
		if !slices.Contains([]string{"", "and", "task", "tasks"}, strings.ToLower(word)) {
			all = append(all, word)
		}
	}
	return all
}

// paths are a value's code spans if it has any, or else its parts between commas.
func paths(value string) (all []string) {
	parts := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ';' })
	if strings.Count(value, "`") > 1 && strings.Count(value, "`") >= 2*len(parts) {
		parts = nil
		for i, part := range strings.Split(value, "`") {
			if i%2 == 1 {
				parts = append(parts, part)
			}
		}
	}
	for _, part := range parts {
		if part = markdown.Unquote(part); part != "" {
			all = append(all, part)
		}
	}
	return all
}

// commands returns the code spans that a value starts with, as in "Run `a` and `b`
// (slow)". Code in the middle of a sentence is a name, and is never run.
func commands(value string) (all []string) {
	for {
		start := strings.IndexByte(value, '`')
		if start < 0 || !slices.Contains([]string{"", "run", "and", "then", "and then", "passes and"}, plain(value[:start])) ||
			len(all) > 0 && strings.ContainsAny(value[:start], "(—–→>=:-") {
			return all
		}
		code, rest, ok := markdown.CutSpan(value[start:])
		// "`config.toml` has the key" is a sentence too.
		remark, _, _ := strings.Cut(rest, "`")
		next, _, _ := strings.Cut(plain(withoutRemark(remark)), " ")
		if !ok || code == "" || !strings.Contains(code, " ") && !slices.Contains([]string{"", "and", "then", "passes", "succeeds", "exits"}, next) {
			return all
		}
		all, value = append(all, code), rest
	}
}
