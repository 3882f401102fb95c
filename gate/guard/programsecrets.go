package guard

import (
	"slices"
	"strings"
)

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

// listsOnlyNames knows a short one-liner whose one output is the names in a file of settings.
func (r reading) listsOnlyNames() bool {
	if len(r.tokens) > 100 {
		return false
	}
	var spelled strings.Builder
	prints := 0
	for _, t := range r.tokens {
		spelled.WriteString(t.text)
		if t.quote == 0 && oneOf(printers, t.text) && t.text != "p" {
			prints++
		}
	}
	code := spelled.String()
	takesNames := matchesOne("*split(=)[0]* *split(=,1)[0]* *partition(=)[0]* *.keys()* *Object.keys(*", code)
	return prints <= 1 && takesNames && !matchesOne("*[1]* *[2]* *items(* *.values(* *entries(* *http* *write*", code)
}

// takesOnlyKeys reports whether the call at i reads settings into a dictionary of which only the keys are used, as in list(dotenv_values(f)).
func (r reading) takesOnlyKeys(i int) bool {
	start := i
	if r.before(i) == "dotenv" {
		start -= 2
	}
	isWholeArgument := r.at(start-1) == "(" && r.at(i+3) == ")" && r.at(i+4) == ")"
	return r.at(i) == "dotenv_values" && isWholeArgument && oneOf("list sorted set tuple len", r.at(start-2))
}
