package affected

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/internal/text"
)

type runner int

const (
	goTest runner = iota
	pytest
	jest
	vitest
)

// A call is one run of a test runner.
type call struct {
	runner runner
	head   string // shell text: the variables, the launchers and the runner's name
	args   []string
}

func (c call) with(args ...string) string {
	words := []string{c.head}
	for _, arg := range args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	if flag, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(flag, "-") {
		return text.Shell(flag) + "=" + text.Shell(value)
	}
	return text.Shell(word)
}

var runners = []struct {
	program string
	runner  runner
}{{"go", goTest}, {"pytest", pytest}, {"py.test", pytest}, {"jest", jest}, {"jest.js", jest}, {"vitest", vitest}}

// launchers run the program that follows them, in the same folder.
var launchers = []string{
	"uv run", "poetry run", "pdm run", "pipenv run", "python -m", "coverage run -m", "env", "cross-env",
	"npx", "bunx", "npm exec", "pnpm exec", "yarn exec", "pnpm", "yarn", "node",
}

// launcherFlags take no value and leave the folder as it is.
var launcherFlags = []string{
	"--", "--frozen", "--locked", "--no-sync", "--offline", "--all-extras", "--all-groups", "--dev", "-q", "--quiet",
	"--no", "--no-install", "--yes", "--experimental-vm-modules",
}

const maxScriptDepth = 5

func (t tree) recognise(command string) (call, error) {
	var head []string
	for range maxScriptDepth {
		variables, words, err := parseSimple(command)
		if err != nil {
			return call{}, err
		}
		head = append(head, variables...)
		if command, err = t.script(words); err != nil {
			return call{}, err
		} else if command != "" {
			continue
		}
		at := skipLaunchers(words)
		for _, r := range runners {
			if at < len(words) && path.Base(words[at]) == r.program {
				for _, word := range words[:at+1] {
					head = append(head, quote(word))
				}
				return call{r.runner, strings.Join(head, " "), words[at+1:]}, nil
			}
		}
		return call{}, doubtf("%s is not go test, pytest, jest or vitest", strings.Join(words[:min(at+1, len(words))], " "))
	}
	return call{}, doubt("the scripts of package.json call each other too deeply")
}

// skipLaunchers returns the index of the program that finally runs.
func skipLaunchers(words []string) (at int) {
	for at < len(words) {
		rest := slices.Clone(words[at:min(at+3, len(words))])
		if strings.TrimRight(path.Base(rest[0]), "0123456789.") == "python" {
			rest[0] = "python"
		}
		i := slices.IndexFunc(launchers, func(l string) bool { return strings.HasPrefix(strings.Join(rest, " ")+" ", l+" ") })
		switch {
		case i >= 0:
			at += len(strings.Fields(launchers[i]))
		case at > 0 && (slices.Contains(launcherFlags, rest[0]) || rest[0] != "" && rest[0][0] != '-' && strings.Contains(rest[0], "=")):
			at++
		case at > 0 && slices.Contains([]string{"--extra", "--group", "--with"}, rest[0]):
			at += 2
		default:
			return at
		}
	}
	return at
}

// script returns the package.json script that the words run, or "".
func (t tree) script(words []string) (string, error) {
	manager := words[0]
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		return "", nil
	}
	rest := slices.DeleteFunc(slices.Clone(words[1:]), func(w string) bool { return w == "--silent" })
	if len(rest) > 0 && (rest[0] == "run" || rest[0] == "run-script") {
		rest = rest[1:]
	} else if manager == "bun" {
		return "", nil // bun test is a runner of its own
	}
	manifest, err := t.manifest(path.Join(t.Dir, "package.json"))
	if err != nil || len(rest) == 0 || manifest.Scripts[rest[0]] == "" {
		return "", err
	}
	name, args := rest[0], rest[1:]
	switch {
	case manifest.Scripts["pre"+name] != "" || manifest.Scripts["post"+name] != "":
		return "", doubtf("package.json runs more before or after the script %s", name)
	case slices.ContainsFunc(upward(t.Dir), func(dir string) bool { return t.exists(path.Join(dir, ".pnp.cjs")) }):
		return "", doubt("with Plug'n'Play, only yarn can start the script")
	case len(args) > 0 && args[0] == "--":
		args = args[1:]
	case len(args) > 0 && manager == "npm":
		return "", doubtf("npm takes %s for itself", args[0])
	}
	return call{head: strings.TrimSpace(manifest.Scripts[name])}.with(args...), nil
}

type manifest struct {
	Scripts map[string]string `json:"scripts"`
	Jest    json.RawMessage   `json:"jest"`
}

func (t tree) manifest(file string) (m manifest, err error) {
	source, err := t.read(file)
	if err == nil && json.Unmarshal([]byte(source), &m) != nil {
		err = doubtf("%s is not a valid manifest", file)
	}
	return m, err
}

// parseSimple splits a lone command into its assignments, as shell text, and
// at least one word.
func parseSimple(command string) (variables, words []string, err error) {
	const compound = doubt("the command is a script, not one call of a test runner")
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return nil, nil, compound
	}
	stmt := file.Stmts[0]
	simple, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(simple.Args) == 0 || stmt.Negated || stmt.Background || len(stmt.Redirs) > 0 {
		return nil, nil, compound
	}
	source := func(n syntax.Node) string { return command[n.Pos().Offset():n.End().Offset()] }
	for _, assign := range simple.Assigns {
		variables = append(variables, source(assign))
	}
	for _, arg := range simple.Args {
		word, ok := literal(arg.Parts, `*?[{~\`)
		if !ok {
			return nil, nil, doubtf("only the shell knows what %s stands for", source(arg))
		}
		words = append(words, word)
	}
	return variables, words, nil
}

// literal returns a word's value, unless the shell would expand it.
func literal(parts []syntax.WordPart, special string) (string, bool) {
	var word strings.Builder
	for _, part := range parts {
		value, ok := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			value, ok = part.Value, !strings.ContainsAny(part.Value, special)
		case *syntax.SglQuoted:
			value, ok = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			value, ok = literal(part.Parts, `\`)
		}
		if !ok {
			return "", false
		}
		word.WriteString(value)
	}
	return word.String(), true
}
