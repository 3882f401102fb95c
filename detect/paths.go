package detect

import (
	"path"
	"slices"
	"strings"

	"rein/detect/tasks"
	"rein/internal/generated"
)

// Matters reports whether Find needs to be told that a file exists. It asks for
// other files, such as a Makefile's includes, by name.
func Matters(file string) bool {
	name := base(file)
	extension := name[strings.LastIndexByte(name, '.')+1:]
	if extension == "go" || extension == "rs" || markerOf(name) != "" {
		return true
	}
	switch extension {
	case "toml", "mk", "lock", "lockb", "bazel", "BUILD", "cmake", "feature":
		return true
	case "java", "kt", "scala", "groovy", "rb", "php", "exs":
		return containsAny(file, "test", "Test", "spec")
	case "py":
		return isPythonTest(name) || name == "setup.py" || name == "conftest.py" || name == "__init__.py" || name == "manage.py"
	case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
		return isNodeTest(name) || containsAny(name, ".config.", "-config.", "_test.") || strings.Contains(file, "__tests__/")
	case "txt":
		return strings.Contains(name, "requirements") || base(folder(file)) == "requirements"
	case "yml", "yaml":
		return strings.HasPrefix(name, "pnpm-") || strings.HasPrefix(name, ".golangci.") || tasks.IsTaskfile(name)
	case "json":
		return oneOf("package-lock.json npm-shrinkwrap.json packages.lock.json", name) ||
			oneOf("tsconfig.json pyrightconfig.json .golangci.json project.json", name)
	case "ini", "cfg", "mod", "work", "hcl", "opentofu-version", "Pipfile", "Makefile", "makefile", "GNUmakefile":
		return true
	}
	return name == "index.html" || tasks.IsJustfile(name) || strings.Contains(file, "mise-tasks/") || strings.Contains(file, "mise/tasks/")
}

func base(file string) string { return file[strings.LastIndexByte(file, '/')+1:] }

// folder is path.Dir for a path that is already clean.
func folder(file string) string {
	if i := strings.LastIndexByte(file, '/'); i >= 0 {
		return file[:i]
	}
	return "."
}

// relative is the path from dir to a file within it.
func relative(dir, file string) string {
	switch dir {
	case file:
		return "."
	case ".":
		return file
	}
	return file[len(dir)+1:]
}

// passes reports whether a folder on the way from dir to sub is of some kind.
func passes(dir, sub string, kind func(name string) bool) bool {
	for ; sub != dir && sub != "."; sub = folder(sub) {
		if kind(base(sub)) {
			return true
		}
	}
	return false
}

// isForeign reports whether a folder holds data or other people's code.
func isForeign(name string) bool {
	switch strings.ToLower(name) {
	case "testdata", "test-data", "test_data", "fixture", "fixtures", "test-fixtures", "vendor", "vendored", "third_party", "third-party":
		return true
	}
	return name[0] == '.' || name[0] == '_' || generated.IsFolder(strings.ToLower(name), generated.Packages, generated.Environment)
}

// isAside reports whether the manifests in a folder are not those of projects to check.
func isAside(name string) bool {
	switch strings.ToLower(name) {
	case "example", "examples", "sample", "samples", "template", "templates", "dist", "cdk.out":
		return true
	}
	return isForeign(name)
}

func isTestFolder(name string) bool { return oneOf("test tests spec", strings.ToLower(name)) }

// selects reports whether a workspace's patterns choose a member. "**" is any
// number of folders, and a pattern that starts with "!" takes members away.
func selects(patterns []string, member string) bool {
	chosen := false
	for _, p := range patterns {
		p, excludes := strings.CutPrefix(p, "!")
		if matches(strings.Split(path.Clean(p), "/"), strings.Split(member, "/")) {
			if excludes {
				return false
			}
			chosen = true
		}
	}
	return chosen
}

func matches(pattern, names []string) bool {
	reached := make([]bool, len(names)+1) // by the pattern so far, for each number of names
	reached[0] = true
	for _, p := range pattern {
		if p == "**" {
			for i := range names {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, name := range slices.Backward(names) {
			ok, _ := path.Match(p, name)
			reached[i+1] = reached[i] && ok
		}
		reached[0] = false
	}
	return reached[len(names)]
}

// quote makes text from a file into one word of a shell command.
func quote(word string) string {
	if word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
