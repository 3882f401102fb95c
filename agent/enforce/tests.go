package enforce

import (
	"path"
	"slices"
	"strings"

	"rein/detect"
	"rein/gate"
	"rein/internal/words"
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
func calls(command string) (all []string) {
	for _, call := range words.Calls(command) {
		switch call = launched(call); {
		case len(call) > 2 && slices.Contains([]string{"sh", "bash", "zsh"}, call[0]) && strings.HasSuffix(call[1], "c"):
			all = append(all, calls(call[2])...)
		case len(call) > 0:
			all = append(all, strings.Join(call, " "))
		}
	}
	return all
}

func launched(call []string) []string {
	for len(call) > 0 {
		call[0] = path.Base(call[0])
		switch {
		case slices.Contains(launchers, call[0]), strings.Contains(call[0], "="), call[0][0] == '-':
			call = call[1:]
		case len(call) > 1 && (call[0] == "timeout" || slices.Contains(launchers, call[0]+" "+call[1])):
			call = call[2:]
		default:
			return call
		}
	}
	return nil
}
