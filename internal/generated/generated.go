// Package generated knows what a build or an install makes again.
package generated

import (
	"path"
	"slices"
	"strings"
)

// folders and files are patterns for one name. They are words in a string, since no
// package does work at start.
const (
	folders = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv *.egg-info " +
		".next .nuxt .turbo .parcel-cache .svelte-kit .cache .gradle .terraform cdk.out .task htmlcov .nyc_output " +
		"dist build target out coverage tmp cache vendor"
	files = "*.pyc *.pyo *.o *.a *.so *.class *.log *.tmp *.swp *.tsbuildinfo *.prof .DS_Store nohup.out .coverage coverage.out .eslintcache"
)

// WhenIgnored reports whether a path that git ignores is something that a tool makes again.
// The path is relative to the work tree, and a folder's ends with a slash. It goes by
// the names alone, and is no answer for a path that git does not ignore: a tracked or
// untracked folder named "build" may be anybody's work.
func WhenIgnored(relative string) bool {
	dir, file := path.Split(relative)
	inFolder := slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return matches(folders, name) })
	return inFolder || matches(files, file)
}

func matches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}
