package session

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"rein/detect"
	"rein/gate"
)

// testRunners are the words that a test command starts with.
var testRunners = []string{
	"go test", "gotestsum", "cargo test", "cargo nextest",
	"pytest", "unittest", "tox", "nox",
	"jest", "vitest", "mocha", "node --test", "playwright test",
	"npm test", "npm t", "pnpm test", "yarn test", "bun test", "npm run test", "pnpm run test", "yarn run test", "bun run test",
	"make test", "just test", "task test", "mise run test",
}

// launchers start the command that follows them.
var launchers = []string{"env", "time", "nice", "exec", "command", "npx", "bunx", "uv run", "poetry run", "pnpm exec", "python -m", "python3 -m"}

// runsTests reports whether a shell command starts a test runner. Such words as an
// argument, a pattern or a message do not.
func runsTests(command string, checks gate.Checks) bool {
	runners := slices.Clone(testRunners)
	for _, n := range checks.Needs([]detect.Slot{detect.Test, detect.Integration}, func(gate.Folder) bool { return true }) {
		if own := calls(n.Command); len(own) == 1 {
			runners = append(runners, own[0])
		}
	}
	return slices.ContainsFunc(calls(command), func(call string) bool {
		return slices.ContainsFunc(runners, func(runner string) bool {
			rest, ok := strings.CutPrefix(call, runner)
			return ok && (rest == "" || rest[0] == ' ' || rest[0] == ':')
		})
	})
}

// calls returns each simple command's words, without what merely launches it.
func calls(command string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	var all []string
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, literal(word))
		}
		switch words = launched(words); {
		case len(words) > 2 && slices.Contains([]string{"sh", "bash", "zsh"}, words[0]) && strings.HasSuffix(words[1], "c"):
			all = append(all, calls(words[2])...)
		case len(words) > 0:
			all = append(all, strings.Join(words, " "))
		}
	}
	return all
}

func launched(words []string) []string {
	for len(words) > 0 {
		words[0] = path.Base(words[0])
		switch {
		case slices.Contains(launchers, words[0]), strings.Contains(words[0], "="), words[0][0] == '-':
			words = words[1:]
		case len(words) > 1 && (words[0] == "timeout" || slices.Contains(launchers, words[0]+" "+words[1])):
			words = words[2:]
		default:
			return words
		}
	}
	return nil
}

// literal returns a word's text without its quotes or expansions.
func literal(word *syntax.Word) string {
	var b strings.Builder
	for node := range syntax.Preorder(word) {
		switch part := node.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		}
	}
	return b.String()
}
