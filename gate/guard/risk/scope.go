package risk

import (
	"path"
	"slices"
	"strings"

	"rein/gate"
)

// Place notes which of a step's files lie within a definition of done's scope, and
// how far outside the others are. Docs, tests, translations and lock files go with any work.
func (s *Step) Place(task string, patterns []string, policy gate.Policy) {
	var scope gate.Paths
	for _, written := range patterns {
		var p gate.Pattern
		if p.UnmarshalText([]byte(written)) == nil {
			scope = append(scope, p)
		}
	}
	if s.Task = task; len(scope) == 0 {
		return
	}
	for _, file := range slices.Concat(s.Writes, s.Deletes) {
		switch top, _, nested := strings.Cut(file, "/"); {
		case isOutside(file) || strings.ContainsAny(file, " (") || strings.HasPrefix(file, "mcp__"):
		case scope.Match(file) || scope.Match(file+"/x"):
			s.Inside++
		case !policy.IsSource(file) || goesWithAnyWork(file):
		case policy.IsSensitive(file) && policy.Profile != gate.Strict:
			s.Strays = append(s.Strays, Stray{file, 4})
		case nested && slices.ContainsFunc(patterns, func(p string) bool { return strings.HasPrefix(strings.TrimLeft(p, "./"), top+"/") }):
			s.Strays = append(s.Strays, Stray{file, 1})
		default:
			s.Strays = append(s.Strays, Stray{file, 2})
		}
	}
}

func goesWithAnyWork(file string) bool {
	name := strings.ToLower(path.Base(file))
	holds := func(part string) bool { return strings.Contains(name, part) }
	return strings.HasPrefix(name, "test_") || slices.ContainsFunc([]string{"_test.", ".test.", ".spec.", "_spec.", ".lock", "-lock.", "go.sum", ".log", ".snap"}, holds) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
			return slices.Contains([]string{"test", "tests", "__tests__", "testdata", "spec", "fixtures", "dist", "build", "target", "tmp", "node_modules",
				"locales", "locale", "i18n", "translations", "assets"}, folder)
		})
}
