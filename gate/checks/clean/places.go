package clean

import (
	"path"
	"strings"

	"rein/internal/git"
)

// A place is where a tool keeps files, relative to the folder of its manifest.
type place struct {
	manifests string // one of these must be in the tree; with none, any folder will do
	paths     string // patterns for path.Match
}

// dependencies are what package managers install. A virtual environment of another name is known by its pyvenv.cfg.
var dependencies = []place{
	{"", "node_modules .venv venv .terraform *.egg-info"},
	{"package.json", ".pnp.cjs .pnp.loader.mjs .pnp.data.json .yarn/cache .yarn/unplugged .yarn/install-state.gz"},
	{"bower.json", "bower_components"},
	{"composer.json", "vendor"},
	{"Gemfile gems.rb", "vendor/bundle .bundle"},
	{"mix.exs", "deps"},
	{"Podfile", "Pods"},
	{"pyproject.toml", "__pypackages__"},
}

// keptCaches outlive a run in the checkout, because their tools compare them with the sources before they use them.
// Cargo's finished programs are not among them: it links them again, and a script could start one whose source is gone.
var keptCaches = []place{
	{"", ".mypy_cache .ruff_cache .gradle .tox .nox"},
	{"Cargo.toml", "target/CACHEDIR.TAG target/.rustc_info.json target/*/.fingerprint target/*/build target/*/deps target/*/incremental"},
	{"mix.exs", "_build/*/lib"},
	{"Package.swift", ".build/checkouts .build/repositories .build/workspace-state.json"},
}

// harmless are the caches, and other files that no check reads, with which a work tree is still as good as a clean clone.
var harmless = []place{
	{"", "__pycache__ .pytest_cache .mypy_cache .ruff_cache .gradle .tox .nox .DS_Store .idea .husky/_"},
}

// countsSeconds reports whether a kept cache would miss a file that changed in the second in which its tool ran.
func countsSeconds(name string) bool {
	return path.Base(name) == ".mypy_cache" || path.Base(name) == "_build"
}

func isKept(name string, contents *git.Contents) bool { return isAt(keptCaches, name, contents) }

func mayHoldKept(name string, contents *git.Contents) bool {
	return leadsTo(keptCaches, name, contents)
}

// isAt reports whether the path is one of the places.
func isAt(places []place, name string, contents *git.Contents) bool {
	for _, p := range places {
		for pattern := range strings.FieldsSeq(p.paths) {
			if p.matches(pattern, name, contents) {
				return true
			}
		}
	}
	return false
}

// leadsTo reports whether the path is a folder between a manifest and one of its places.
func leadsTo(places []place, name string, contents *git.Contents) bool {
	for _, p := range places {
		for pattern := range strings.FieldsSeq(p.paths) {
			for above := path.Dir(pattern); above != "."; above = path.Dir(above) {
				if p.matches(above, name, contents) {
					return true
				}
			}
		}
	}
	return false
}

func (p place) matches(pattern, name string, contents *git.Contents) bool {
	dir := name
	for range strings.Count(pattern, "/") + 1 {
		dir = path.Dir(dir)
	}
	if matched, _ := path.Match(pattern, strings.TrimPrefix(name, dir+"/")); !matched {
		return false
	}
	for manifest := range strings.FieldsSeq(p.manifests) {
		if contents.Has(path.Join(dir, manifest)) {
			return true
		}
	}
	return p.manifests == ""
}
