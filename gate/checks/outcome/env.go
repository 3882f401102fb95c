package outcome

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
)

// selectors are variables that can make a runner run fewer tests, or none.
var selectors = []string{
	"PYTEST_ADDOPTS",                         // -k fast
	"MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES", // -n
	"MAKELEVEL",             // makes the top make speak as a sub-make
	"NODE_TEST_CONTEXT",     // makes node --test run no file
	"npm_config_if_present", // passes a script that does not exist
}

// Flags that select tests, or hide them.
var (
	goSelectors   = []string{"run", "skip", "short", "list", "v", "n", "c"}
	nodeSelectors = []string{"--test-name-pattern", "--test-skip-pattern", "--test-shard", "--test-only", "--watch"}
)

// Env returns the environment for a command that runs tests in dir: the given
// one, changed so that no ambient variable selects fewer tests than the command does.
func Env(dir string, env []string) []string {
	env = MakeEnv(env)
	// Buffered, what a Python test prints would come after its runner's summary.
	set := []string{"PYTHONUNBUFFERED=1"}
	if flags := goFlags(dir, env); slices.ContainsFunc(flags, selectsGoTests) {
		// Go takes an empty variable for none, and would read the saved flags.
		set = append(set, "GOFLAGS="+cmp.Or(strings.Join(slices.DeleteFunc(flags, selectsGoTests), " "), "-test.v=false"))
	}
	if options := getenv(env, "NODE_OPTIONS"); options != "" {
		set = append(set, "NODE_OPTIONS="+nodeOptions(options))
	}
	return append(slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(selectors, name) || getenv(set, name) != "" || name == "NODE_OPTIONS"
	}), set...)
}

// MakeEnv returns the environment for any check: no ambient variable keeps make
// from doing its work, or from saying so in words that a Reader knows.
func MakeEnv(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"MAKEFLAGS", "GNUMAKEFLAGS", "MAKEFILES", "MAKELEVEL"}, name)
	})
	if translated(env) {
		// Unlike LC_ALL, this leaves encoding, sorting and numbers as they are.
		env = append(env, "LANGUAGE=en")
	}
	return env
}

func getenv(env []string, name string) string {
	for _, v := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

func translated(env []string) bool {
	locale := cmp.Or(getenv(env, "LANGUAGE"), getenv(env, "LC_ALL"), getenv(env, "LC_MESSAGES"), getenv(env, "LANG"), "C")
	return locale != "C" && !prefixes{"C.", "POSIX", "en"}.start(locale)
}

// goFlags returns the user's flags.
func goFlags(dir string, env []string) []string {
	flags := getenv(env, "GOFLAGS")
	if flags == "" {
		saved, _ := os.ReadFile(goEnvFile(dir, env))
		flags = getenv(strings.Split(string(saved), "\n"), "GOFLAGS")
	}
	return optionsIn(flags)
}

func selectsGoTests(flag string) bool {
	name, value, _ := strings.Cut(strings.Trim(flag, `"'`), "=")
	name = strings.TrimPrefix(strings.TrimLeft(name, "-"), "test.")
	return slices.Contains(goSelectors, name) || (name == "count" && value == "0")
}

// goEnvFile is where go env -w writes.
func goEnvFile(dir string, env []string) string {
	switch file := getenv(env, "GOENV"); {
	case file == "off":
		return ""
	case filepath.IsAbs(file):
		return file
	case file != "":
		return filepath.Join(dir, file)
	case runtime.GOOS == "darwin":
		return filepath.Join(getenv(env, "HOME"), "Library/Application Support/go/env")
	}
	return filepath.Join(cmp.Or(getenv(env, "XDG_CONFIG_HOME"), filepath.Join(getenv(env, "HOME"), ".config")), "go/env")
}

func nodeOptions(options string) string {
	var kept []string
	for all := optionsIn(options); len(all) > 0; all = all[1:] {
		name, _, joined := strings.Cut(all[0], "=")
		switch {
		case !slices.Contains(nodeSelectors, name):
			kept = append(kept, all[0])
		case !joined && len(all) > 1 && all[1][0] != '-':
			all = all[1:]
		}
	}
	return strings.Join(kept, " ")
}

// optionsIn splits at spaces outside quotes, and keeps the quotes.
func optionsIn(text string) []string {
	var quote rune
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return quote == 0 && unicode.IsSpace(r)
	})
}
