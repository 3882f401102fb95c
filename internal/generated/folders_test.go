package generated

import (
	"slices"
	"strings"
	"testing"
)

// One more pattern would leave more out of every tree that is checked.
func TestExcludes(t *testing.T) {
	want := strings.Fields(`node_modules/ .venv/ venv/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/
		.phpunit.cache/ .phpunit.result.cache .terraform/ .task/
		*.egg-info/ cdk.out/ **/target/debug/ **/target/release/ **/target/tmp/ **/target/CACHEDIR.TAG
		**/target/.rustc_info.json **/target/.rustdoc_fingerprint.json`)
	if got := Excludes(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachFolderHasOneKind(t *testing.T) {
	kinds := map[string][]Kind{
		"node_modules": {Packages}, "site-packages": {Packages}, ".venv3": {Environment}, ".tox": {Cache}, "dist": {Output}, "src": nil,
	}
	for name, want := range kinds {
		got := slices.DeleteFunc([]Kind{Packages, Environment, Cache, Output}, func(kind Kind) bool { return !IsFolder(name, kind) })
		if !slices.Equal(got, want) {
			t.Errorf("%s is of the kinds %v, want %v", name, got, want)
		}
	}
}

func TestSitePackagesIsDisposableOnlyWhenIgnored(t *testing.T) {
	const file = "site-packages/mine/a.py"
	if Always(file) || Likely(file) || !WhenIgnored(file) {
		t.Errorf("always: %v, likely: %v, when ignored: %v", Always(file), Likely(file), WhenIgnored(file))
	}
}
