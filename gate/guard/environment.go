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
		if _, changed := s.vars[name]; s.place == here && !changed && holdsSecret(name, setting) {
			add(leakOf(variable, setting))
		}
	}
	for name := range s.exported {
		if joined(s.vars[name]).exposes == secret {
			add(leak{line: name + "=" + standIn, secret: standIn})
		}
	}
	if s.secretsLoaded != "" {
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
		} else if word := s.single(a.Value); isFlag(word.text) {
			flags.args = append(flags.args, word)
		} else {
			names = append(names, word)
		}
	}
	prints := len(names) == 0 || flags.has("-p")
	if !prints || flags.has("-f -F") || !oneOf("export declare typeset", c.Variant.Value) {
		return value{}
	}
	return s.printEnvironment(names)
}

// partOf follows ${name:0:4}, ${name/a/b} and ${!name}, of which only what they expose is known.
func (s *scope) partOf(p *syntax.ParamExp) value {
	if p.Param == nil || p.Length || p.Names != 0 {
		return unknownValue
	}
	whole := joined(s.variable(p.Param.Value))
	if p.Excl {
		return joined(s.variable(whole.text)).filtered()
	}
	if p.Slice != nil && (isShort(p.Slice.Length) || isNegative(p.Slice.Offset)) {
		return unknownValue
	}
	return whole.filtered()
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

const (
	printers     = "print pprint println puts pp p log dir info say echo var_dump print_r write"
	environments = "environ getenv ENV $ENV $_ENV ENVIRON"
)

// printedVariables returns what a one-liner prints of the environment. With all, it prints its own value.
func (r reading) printedVariables(all bool) (out value) {
	printing, depth := all, 0
	for i, t := range r.tokens {
		switch {
		case t.quote != 0:
			if printing && strings.Contains(t.text, "{") && (r.at(i-1) == "f" || t.quote == '`' || strings.Contains(t.text, "#{")) {
				_, code, _ := strings.Cut(t.text, "{")
				out = out.plus(reading{scope: r.scope, tokens: tokenize(code, "")}.printedVariables(true))
			}
		case oneOf(printers, t.text) && !oneOf("= . ,", r.at(i+1)) && (t.text != "write" || r.at(i-2) == "stdout"):
			printing, depth = true, 0
		case t.text == "(":
			depth++
		case t.text == ")":
			depth--
		case (t.text == ";" || t.text == "\n") && depth <= 0:
			printing = all
		case oneOf(environments, t.text) || (t.text == "env" && oneOf("process Bun Deno", r.at(i-2))):
			if (printing || r.printsEach(i)) && r.afford(pathCost) {
				out = out.plus(r.variableAt(i))
			}
		}
	}
	return out.filtered()
}

// printsEach knows a loop that prints every variable with its value.
func (r reading) printsEach(i int) bool {
	if !oneOf("items values each", r.at(i+2)) {
		return false
	}
	rest := r.tokens[i:min(i+30, len(r.tokens))]
	says := func(words string) bool {
		return slices.ContainsFunc(rest, func(t token) bool { return t.quote == 0 && oneOf(words, t.text) })
	}
	return says("print puts") && !says("if")
}

// variableAt returns what a use of the environment shows: one variable, all, or only whether one is set.
func (r reading) variableAt(i int) value {
	start := i
	if r.at(i-1) == "." {
		start -= 2
	}
	onlyTested := oneOf("! if typeof =", r.at(start-1)) || (r.at(start-1) == "in" && !r.printsEach(i)) ||
		(r.at(start-1) == "(" && oneOf("bool Boolean len strlen isset empty keys sorted list", r.at(start-2)))
	if onlyTested || oneOf("keys key has_key include size", r.at(i+2)) {
		return value{}
	}
	at := i + 2
	if oneOf("get fetch", r.at(at)) {
		at += 2
	}
	wholeEnvironment := !oneOf(". [ ( {", r.at(i+1)) || at >= len(r.tokens) || oneOf(") items values each copy to_h inspect toObject", r.at(at))
	if wholeEnvironment {
		return r.printEnvironment(nil)
	}
	for next := at + 1; next < at+6; next++ {
		if oneOf("is ? = ! : length nil empty startswith startsWith slice substring", r.at(next)) {
			return value{}
		}
	}
	return joined(r.variable(r.tokens[at].text))
}
