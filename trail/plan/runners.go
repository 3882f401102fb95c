package plan

import (
	"path"
	"slices"
	"strings"

	"rein/internal/words"
)

// A namedTest is a test that a command asks for.
type namedTest struct {
	shown  string
	file   string   // its path, if the command gives one
	names  []string // a task that mentions one of these promises it
	exists func(*sources) bool
}

// maxParsed is the longest command that is parsed, which bounds the parser's depth.
const maxParsed = 16 << 10

// testsNamed reads a command line. It leaves out what it cannot be sure of: words
// that the shell works out, and commands that run somewhere else.
func testsNamed(command string) (all []namedTest) {
	if len(command) > maxParsed {
		return nil
	}
	for _, call := range words.Calls(command) {
		if leaves(call) {
			break
		}
		all = append(all, testsOf(call)...)
	}
	return all
}

func isLocal(name string) bool {
	return name != "" && !strings.ContainsAny(name, `$*?{[\~=`) && name[0] != '/' && name[0] != '-' && !strings.Contains(name, "../") && name != ".."
}

func leaves(call []string) bool {
	return slices.Contains([]string{"ssh", "docker", "podman", "kubectl"}, call[0]) ||
		(call[0] == "cd" || call[0] == "pushd") && !isLocal(call[len(call)-1])
}

// testsOf finds a runner anywhere in a call, as after "uv run" or "npx".
func testsOf(call []string) []namedTest {
	for i, word := range call {
		args := call[i+1:]
		testing := len(args) > 0 && args[0] == "test"
		switch runner := path.Base(word); {
		case runner == "echo", runner == "grep":
			return nil
		case runner == "unittest" && slices.Contains(args, "discover"):
			return keywordTest(args)
		case runner == "pytest", runner == "unittest":
			return append(pythonTests(operands(args), runner == "unittest"), keywordTest(args)...)
		case runner == "go" && testing:
			return goTests(args[1:])
		case runner == "cargo" && testing:
			return cargoTests(args[1:])
		case runner == "jest", runner == "vitest", runner == "mocha", runner == "node" && slices.Contains(args, "--test"),
			slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "playwright"}, runner) && slices.Contains(args, "test"):
			return scriptTests(operands(args))
		}
	}
	return nil
}

// operands drops options, and each word that may be an option's value.
func operands(args []string) (all []string) {
	switches := []string{"--", "-q", "-qq", "-v", "-vv", "-x", "-xvs", "-s", "-b", "-race", "-short", "--test", "--run", "--runInBand", "--release", "--lib", "--workspace", "--quiet", "--verbose"}
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !slices.Contains(switches, args[i-1])
		if arg, _, _ = strings.Cut(arg, "["); !isValue && isLocal(arg) && (len(arg) == len(args[i]) || strings.Contains(arg, "::")) {
			all = append(all, arg)
		}
	}
	return all
}

func option(args []string, name string) string {
	for i, arg := range args {
		if flag, value, ok := strings.Cut(arg, "="); flag != "-"+name && flag != "--"+name {
			continue
		} else if ok {
			return value
		} else if i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// pythonTests reads tests/test_cart.py::Cart::test_tax and tests.test_cart.Cart.test_tax.
func pythonTests(args []string, dotted bool) (all []namedTest) {
	for _, arg := range args {
		parts := strings.Split(arg, "::")
		file, inner := parts[0], parts[1:]
		if !strings.HasSuffix(file, ".py") {
			parts = strings.Split(arg, ".")
			i := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "test_") || strings.HasSuffix(part, "_test") })
			if !dotted || i < 0 || strings.Contains(arg, "/") {
				continue
			}
			file, inner = path.Join(parts[:i+1]...)+".py", parts[i+1:]
		}
		names := []string{stem(file)}
		if len(inner) > 0 {
			names = []string{inner[len(inner)-1], stem(file)}
		}
		all = append(all, namedTest{arg, file, names, func(s *sources) bool {
			// In a dotted name, any part may be a package, a module, a class or a method.
			return (s.has(file) || dotted && (s.hasStem(stem(file)) || len(inner) == 0 && s.mentions(".py", "def "+stem(file)+"("))) &&
				!slices.ContainsFunc(inner, func(name string) bool { return !s.hasStem(name) && !s.mentions(".py", name) })
		}})
	}
	return all
}

// keywordTest reads "-k test_tax". Any other keyword may match a parameter's id,
// which no source shows.
func keywordTest(args []string) []namedTest {
	keyword := option(args, "k")
	name := strings.ToLower(keyword)
	if !strings.HasPrefix(name, "test") || strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) }) {
		return nil
	}
	holds := func(text string) bool { return strings.Contains(strings.ToLower(text), name) }
	return []namedTest{{"-k " + keyword, "", []string{keyword}, func(s *sources) bool {
		return s.mentions(".py", keyword) || holds(s.text(".py")) || slices.ContainsFunc(s.files(), holds)
	}}}
}

// goTests reads "go test ./cart/... -run TestTax".
func goTests(args []string) (all []namedTest) {
	selector, _, _ := strings.Cut(option(args, "run"), "/")
	names := strings.FieldsFunc(selector, func(r rune) bool { return !isWordRune(r) })
	// A task that promises a test also promises its package.
	for _, arg := range operands(args) {
		if dir := path.Clean(strings.TrimSuffix(arg, "/...")); strings.HasPrefix(arg, "./") && dir != "." && !strings.Contains(dir, "...") {
			all = append(all, namedTest{arg, dir, append([]string{path.Base(dir)}, names...), func(s *sources) bool { return s.has(dir) }})
		}
	}
	if len(names) == 0 || strings.Contains(selector, words.Unknown) || option(args, "bench") != "" || option(args, "fuzz") != "" || option(args, "C") != "" {
		return all
	}
	for _, name := range names {
		if file, ok := strings.CutPrefix(name, "Test"); ok && file != "" {
			names = append(names, file+"_test.go")
		}
	}
	return append(all, namedTest{"-run " + selector, "", names, func(s *sources) bool { return s.hasGoTest(selector) }})
}

// cargoTests reads "cargo test --test cart tax::adds".
func cargoTests(args []string) (all []namedTest) {
	if option(args, "manifest-path") != "" {
		return nil
	}
	named := operands(args)
	if target := option(args, "test"); isLocal(target) && !slices.Contains(named, target) {
		named = append(named, target)
	}
	for _, arg := range named {
		name := arg[strings.LastIndexByte(strings.TrimRight(arg, ":"), ':')+1:]
		name = strings.TrimRight(name, ":")
		all = append(all, namedTest{arg, "", []string{name}, func(s *sources) bool {
			return s.hasStem(name) || s.mentions(".rs", name) || s.mentions("Cargo.toml", name)
		}})
	}
	return all
}

// scriptTests reads "vitest run src/cart.test.ts". The file may be built from
// another of the same stem, or be the end of a longer name.
func scriptTests(args []string) (all []namedTest) {
	for _, arg := range args {
		file, _, _ := strings.Cut(arg, ":")
		if name := stem(file); strings.HasSuffix(name, ".test") || strings.HasSuffix(name, ".spec") || strings.HasSuffix(name, "_test") {
			all = append(all, namedTest{arg, file, []string{name}, func(s *sources) bool {
				return s.hasStem(name) || slices.ContainsFunc(s.files(), func(f string) bool { return strings.HasSuffix(stem(f), name) })
			}})
		}
	}
	return all
}
