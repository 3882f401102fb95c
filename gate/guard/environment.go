package guard

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// isSecretVariable goes by a name that leaves no doubt, since the agent's shell may have variables that the guard has not.
func isSecretVariable(name string) bool {
	return matchesOne("*_TOKEN *_SECRET *SECRET_KEY *PASSWORD *API_KEY *_ACCESS_KEY *PRIVATE_KEY", name)
}

func namesSecret(name string) bool {
	words := splitName(name)
	says := func(list string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return matchesOne(list, word) })
	}
	return says("*token *secret *password *passwd passphrase pass key apikey credentials pat jwt dsn cookie webhook") &&
		!says("public publishable gpg") && !oneOf("id file path dir name type endpoint", words[len(words)-1])
}

// tokenStarts are how the tokens of well-known services begin.
const tokenStarts = "ghp_* gho_* ghs_* ghu_* github_pat_* glpat-* xoxb-* xoxp-* sk-* sk_live_* rk_live_* npm_* hf_* pypi-* AIza* eyJ* -----BEGIN*"

// holdsSecret goes by a variable's name and its value.
func holdsSecret(name, setting string) bool {
	switch {
	case passwordIn(setting) != "":
		return hostOf(setting) != ""
	case len(setting) >= 30 && matchesOne(tokenStarts, setting):
		return true
	case strings.HasPrefix(setting, "/") && strings.Count(setting, "/") > 1 && !isSecretVariable(name):
		return false
	case isSecretVariable(name):
		return len(setting) >= 6
	default:
		return len(setting) >= 8 && strings.Trim(setting, "0123456789") != "" && namesSecret(name)
	}
}

// secretIn returns the value of a variable that holds a secret. The setting is "" where it is not known.
func secretIn(setting string) value {
	if setting == "" {
		setting = standIn
	}
	return value{text: unknown, exposes: secret, leaks: []leak{leakOf(setting, setting)}}
}

// loadSecrets follows a secret file that is sourced into the shell.
func (s *scope) loadSecrets(file value) {
	s.secretsLoaded = file.text
	s.trace(secretValue)
	for _, l := range s.leaksOf(s.absolute(file.text)) {
		name, setting, _ := strings.Cut(strings.TrimPrefix(l.line, "export "), "=")
		if setting = strings.Trim(setting, `"'`); holdsSecret(name, setting) {
			s.vars[name] = []value{secretIn(setting)}
		}
	}
}

// printEnvironment returns what printing the named variables, or all, shows.
func (s *scope) printEnvironment(names []value) value {
	if len(names) > 0 {
		var out value
		for _, name := range names {
			out = out.plus(joined(s.variable(name.text)))
		}
		return out
	}
	out := value{text: unknown, exposes: environment}
	add := func(l leak) {
		l.exact = true
		out.leaks = joinLeaks(out.leaks, []leak{l})
	}
	for _, variable := range s.Env {
		name, setting, _ := strings.Cut(variable, "=")
		if _, changed := s.vars[name]; s.place == here && !s.emptied && !changed && holdsSecret(name, setting) {
			add(leakOf(variable, setting))
		}
	}
	for name := range s.exported {
		if joined(s.vars[name]).exposes == secret {
			add(leak{line: name + "=" + standIn, secret: standIn})
		}
	}
	if s.secretsLoaded != "" && !s.emptied {
		out.leaks = joinLeaks(out.leaks, s.flagRead(s.secretsLoaded, s.leaksOf(s.absolute(s.secretsLoaded))))
	}
	return out
}

// declare follows export, declare and their like, which print variables if they set none.
func (s *scope) declare(c *syntax.DeclClause) value {
	var flags command
	var names []value
	for _, a := range c.Args {
		s.assign(a, true)
		if a.Name != nil {
			names = append(names, value{text: a.Name.Value})
		} else if word := s.declared(a.Value); isFlag(word.text) {
			flags.args = append(flags.args, word)
		} else {
			names = append(names, word)
		}
	}
	if flags.has("-n") || slices.ContainsFunc(names, func(word value) bool { return word.text == "+x" }) {
		s.unsets(names)
	}
	prints := len(names) == 0 || flags.has("-p")
	if !prints || flags.has("-f -F") || !oneOf("export declare typeset", c.Variant.Value) {
		return value{}
	}
	return s.printEnvironment(names)
}

// declared expands a word of a declaration. A secret file that is read for it, as in
// export $(cat .env), is loaded and not shown.
func (s *scope) declared(w *syntax.Word) value {
	before := len(s.findings)
	word := s.single(w)
	for i := before; i < len(s.findings); i++ {
		if read := &s.findings[i]; read.rule == readSecret && len(word.leaks) > 0 {
			read.withdrawn, s.secretsLoaded = true, read.files[0]
		}
	}
	return word
}

// partOf follows ${name:0:4}, ${name/a/b} and ${!name}, of which only what they expose is known.
func (s *scope) partOf(p *syntax.ParamExp) value {
	if p.Param == nil || p.Length || p.Names != 0 {
		return unknownValue
	}
	whole := joined(s.variable(p.Param.Value))
	if p.Excl && p.Exp != nil && (p.Exp.Op == syntax.AlternateUnset || p.Exp.Op == syntax.AlternateUnsetOrNull) {
		return unknownValue
	}
	if p.Repl != nil && p.Repl.All && p.Repl.Orig != nil && p.Repl.Orig.Lit() == "?" {
		return unknownValue
	}
	if p.Excl {
		return joined(s.variable(whole.text)).filtered()
	}
	if p.Slice != nil && (isShort(p.Slice.Length) || isNegative(p.Slice.Offset)) {
		return unknownValue
	}
	return edited(whole, deleting(p.Repl))
}

func isShort(length syntax.ArithmExpr) bool {
	word, ok := length.(*syntax.Word)
	if !ok {
		return false
	}
	n, err := strconv.Atoi(word.Lit())
	return err == nil && n <= 20
}

func isNegative(offset syntax.ArithmExpr) bool {
	if inner, ok := offset.(*syntax.ParenArithm); ok {
		offset = inner.X
	}
	sign, ok := offset.(*syntax.UnaryArithm)
	return ok && sign.Op == syntax.Minus && isShort(sign.X)
}
