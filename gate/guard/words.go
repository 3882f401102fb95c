package guard

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands, in a value's text, for a part that only running would show.
const unknown = "\x00"

// A value is a word, or what a command prints.
type value struct {
	text    string
	glob    bool // it has wildcards that the shell will expand
	fetched bool // it comes from the network
	decoded bool // it was unpacked from text that could not be followed
	exposes exposure
	stored  bool                   // it is a file as git has it
	picks   *selection             // it names these files
	stream  *value                 // it is the path of <(…), which holds this
	leaks   []leak                 // its lines that hold secrets
	source  []string               // it is the content of these files on disk
	altered bool                   // but a filter has changed that content
	rewrite *rewrite               // it is made of another value's lines
	patch   func(file string) bool // it is a patch that brings these files back
	typed   bool                   // the agent will type it later, unseen
	masked  bool                   // a filter has taken the values out of its lines
	eachOf  bool                   // it is a folder, and then each name of a listing
}

var unknownValue = value{text: unknown}

func (v value) known() bool { return !strings.Contains(v.text, unknown) }

// maxText keeps a loop that doubles a variable from using up memory.
const maxText = 2 * MaxCommand

func (v value) plus(w value) value {
	switch {
	case v.text == "" && v.picks == nil:
		w.fetched, w.glob = w.fetched || v.fetched, w.glob || v.glob
		return w
	case w.text == "":
		return v
	case len(v.text)+len(w.text) > maxText || len(v.text) > 4096 && !v.known():
		w.text, v.text = "", unknown
	}
	sum := value{text: v.text + w.text, glob: v.glob || w.glob, fetched: v.fetched || w.fetched, decoded: v.decoded || w.decoded, exposes: max(v.exposes, w.exposes)}
	sum.leaks, sum.typed = joinLeaks(v.leaks, w.leaks), v.typed || w.typed
	sum.eachOf = v.eachOf || (w.picks != nil && strings.HasSuffix(v.text, "/"))
	if len(v.source)+len(w.source) <= maxMatches {
		sum.source, sum.altered = slices.Concat(v.source, w.source), true
	}
	if w.text == "\n" {
		sum.picks, sum.stored, sum.altered, sum.rewrite = v.picks, v.stored, v.altered, v.rewrite
	}
	if strings.HasPrefix(w.text, "/") && w.known() {
		sum.picks = v.picks // something inside each of them
	}
	return sum
}

// with returns other text from the same source.
func (v value) with(text string) value {
	v.text = text
	return v
}

// filtered is what a program that is not known makes of its input.
func (v value) filtered() value {
	return value{text: unknown, fetched: v.fetched, decoded: v.decoded, exposes: v.exposes, leaks: blurred(v.leaks), picks: v.picks, stored: v.stored}
}

// perhaps is the output of commands that may run, or run again. Only its text is lost.
func (v value) perhaps() value {
	v.text, v.altered, v.stored = unknown, true, false
	v.rewrite, v.patch = nil, nil
	return v
}

func (v value) split() []value {
	var fields []value
	for text := range strings.FieldsSeq(v.text) {
		field := v.with(text)
		field.glob = v.glob || strings.ContainsAny(text, "*?")
		fields = append(fields, field)
	}
	return fields
}

func joined(values []value) value {
	switch half := len(values) / 2; len(values) {
	case 0:
		return value{}
	case 1:
		return values[0]
	default:
		return joined(values[:half]).plus(value{text: " "}).plus(joined(values[half:]))
	}
}

func (j *judge) getenv(name string) string {
	for _, v := range slices.Backward(j.Env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// single expands a word that is not split.
func (s *scope) single(w *syntax.Word) value {
	if w == nil {
		return value{}
	}
	return joined(s.expand(w, false))
}

func (s *scope) fields(words []*syntax.Word) []value {
	var all []value
	for _, w := range words {
		values := s.expand(w, true)
		if !s.afford(len(values)) {
			return nil
		}
		all = append(all, values...)
	}
	return all
}

func (s *scope) expand(w *syntax.Word, split bool) []value {
	var done []value
	var current value
	started, braces := false, false
	add := func(values []value) {
		if len(values) > 1 && !s.afford(len(values)) {
			return
		}
		for i, v := range values {
			if i > 0 {
				done, current = append(done, current), value{}
			}
			current, started = current.plus(v), true
		}
	}
	for i, part := range w.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			braces = braces || strings.Contains(p.Value, "{")
			add([]value{s.literal(p.Value, i == 0)})
		case *syntax.SglQuoted:
			add([]value{singleQuoted(p)})
		case *syntax.DblQuoted:
			if all, ok := onlyPart(p).(*syntax.ParamExp); ok {
				add(s.parameter(all))
			} else {
				add([]value{s.quoted(p.Parts)})
			}
		case *syntax.ProcSubst:
			out := s.substitute(p.Stmts)
			add([]value{{text: "/dev/fd/63", stream: &out}})
		default:
			if v := s.dynamic(part); split {
				add(v.split())
			} else {
				add([]value{v})
			}
		}
	}
	if !started {
		return done
	}
	if braces && split {
		return append(done, expandBraces(current, 64)...)
	}
	return append(done, current)
}

func onlyPart(q *syntax.DblQuoted) syntax.WordPart {
	if len(q.Parts) != 1 {
		return nil
	}
	return q.Parts[0]
}

func (s *scope) literal(text string, first bool) value {
	if name, rest, ok := strings.Cut(text, "=~"); first && ok && !strings.Contains(name, "/") {
		return value{text: name + "="}.plus(s.literal("~"+rest, true))
	}
	v := value{glob: strings.ContainsAny(text, "*?") || strings.Contains(text, "[") && len(text) > 2}
	if user, _, _ := strings.Cut(text, "/"); first && strings.HasPrefix(user, "~") {
		v.text, text = s.homeOf(user[1:]), text[len(user):]
	}
	return v.plus(value{text: unescape(text, "")})
}

func (s *scope) homeOf(user string) string {
	switch {
	case user == "+":
		return s.dir
	case user == "root":
		return "/root"
	case user != "":
		return "/home/" + user
	case s.place != here:
		return "/home/user"
	default:
		return s.home
	}
}

// unescape drops the backslash before the given characters, or before any.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (special == "" || strings.IndexByte(special, text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func singleQuoted(q *syntax.SglQuoted) value {
	if !q.Dollar {
		return value{text: q.Value}
	}
	return value{text: interpretEscapes(q.Value)}
}

// interpretEscapes reads \n, \x41 and their like, as $'…' and printf do.
func interpretEscapes(text string) string {
	var b strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, 0)
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		b.WriteRune(r)
		text = rest
	}
	return b.String()
}

func (s *scope) quoted(parts []syntax.WordPart) value {
	var text strings.Builder
	var all value
	for _, part := range parts {
		v := value{}
		if lit, ok := part.(*syntax.Lit); ok {
			v.text = unescape(lit.Value, "$`\"\\")
		} else {
			v = s.dynamic(part)
		}
		if len(parts) < 16 {
			all = all.plus(v)
			continue
		}
		all.fetched, all.exposes, all.leaks = all.fetched || v.fetched, max(all.exposes, v.exposes), joinLeaks(all.leaks, v.leaks)
		if text.Len() < maxText {
			text.WriteString(v.text)
		}
	}
	all.text += text.String()
	return all
}

func (s *scope) dynamic(part syntax.WordPart) value {
	switch p := part.(type) {
	case *syntax.ParamExp:
		return joined(s.parameter(p))
	case *syntax.CmdSubst:
		return s.substitute(p.Stmts)
	case *syntax.ExtGlob:
		return value{text: "*", glob: true}
	default:
		s.substitutions(part)
		return unknownValue
	}
}

func (s *scope) parameter(p *syntax.ParamExp) []value {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Repl != nil {
		s.substitutions(p)
		return []value{s.partOf(p)}
	}
	values := s.variable(p.Param.Value)
	if p.Exp == nil {
		return values
	}
	fallback := s.single(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if _, set := s.vars[p.Param.Value]; !set && !joined(values).known() && joined(values).exposes == nothing {
			return []value{fallback}
		}
		return values
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		return []value{fallback.filtered()}
	default:
		part := edited(joined(values), trimming(p.Exp.Op, fallback))
		if p.Exp.Op == syntax.RemLargeSuffix && fallback.text == "=*" && len(survivors(joined(values).leaks, namesOnly)) == 0 {
			part.exposes, part.leaks = nothing, nil
		}
		return []value{part}
	}
}

func (s *scope) variable(name string) []value {
	if values, ok := s.vars[name]; ok {
		return values
	}
	n, err := strconv.Atoi(name)
	switch {
	case (name == "@" || name == "*") && s.params != nil:
		return s.params
	case err == nil && n > 0 && n <= len(s.params):
		return s.params[n-1 : n]
	case name == "HOME":
		return []value{{text: s.homeOf("")}}
	case name == "PWD":
		return []value{{text: s.dir}}
	case name == "OLDPWD":
		return []value{{text: s.oldDir}}
	case isSecretVariable(name), s.place == here && holdsSecret(name, s.getenv(name)):
		return []value{secretIn(s.getenv(name))}
	case s.place == here && s.getenv(name) != "":
		return []value{{text: s.getenv(name)}}
	case oneOf("SHELL BASH 0", name):
		return []value{{text: "sh"}}
	case name == "TMPDIR":
		return []value{{text: "/tmp"}}
	default:
		return []value{unknownValue}
	}
}

// expandBraces turns a{b,c} into ab and ac, up to about that many words.
func expandBraces(v value, most int) []value {
	end := strings.Index(v.text, "}")
	start := strings.LastIndex(v.text[:max(end, 0)], "{")
	if start < 0 || !strings.Contains(v.text[start:end], ",") {
		return []value{v}
	}
	choices := strings.Split(v.text[start+1:end], ",")
	if len(choices) > most {
		return []value{{text: v.text[:start] + "*", glob: true}}
	}
	var all []value
	for _, choice := range choices {
		all = append(all, expandBraces(v.with(v.text[:start]+choice+v.text[end+1:]), most/len(choices))...)
	}
	return all
}
