package generated

import (
	"slices"
	"strings"

	"rein/internal/text"
)

// A Kind is what a tool keeps in its folder.
type Kind int

// The kinds.
const (
	Packages    Kind = iota // other people's code, as a package manager installs it
	Environment             // a Python virtual environment
	Cache
	Output // of a build or a test run
)

// A layout says what a tool puts in its folder: the folders directly inside, and files at
// any depth. Anything else in a folder of that name may be a person's.
type layout struct {
	kind    Kind
	folders string
	holds   string
	// common is set where people use the name as well.
	common bool
	// excludes are this folder's part of Excludes.
	excludes string
}

const virtualEnvironment = "bin/ lib/ lib64 lib64/ include/ share/ etc/ Lib/ Scripts/ Include/ pyvenv.cfg .gitignore .lock CACHEDIR.TAG"

var layouts = []layout{
	{kind: Packages, folders: "node_modules bower_components", holds: "*/ .*", excludes: "node_modules/"},
	{kind: Packages, folders: "site-packages", common: true},
	{kind: Environment, folders: ".venv venv .venv-* .venv[0-9]*", holds: virtualEnvironment, excludes: ".venv/ venv/"},

	{kind: Cache, folders: "__pycache__", holds: "*/ *.pyc.* *.nb[ci]", excludes: "__pycache__/"},
	{
		kind: Cache, folders: ".pytest_cache .mypy_cache .ruff_cache .tox .nox", holds: "*/ .* CACHEDIR.TAG README.md *.json",
		excludes: ".pytest_cache/ .mypy_cache/ .ruff_cache/",
	},
	{
		kind: Cache, folders: ".phpunit.cache", holds: "code-coverage/ test-results",
		excludes: ".phpunit.cache/ .phpunit.result.cache",
	},
	{kind: Cache, folders: ".gradle", holds: "*/ *.probe"},
	{kind: Cache, folders: ".terraform", holds: "providers/ modules/ plugins/ environment terraform.tfstate", excludes: ".terraform/"},
	{kind: Cache, folders: ".task", holds: "checksum/ timestamp/ remote/", excludes: ".task/"},
	{kind: Cache, folders: ".cache", holds: "CACHEDIR.TAG clangd/ pip/ uv/ go-build/ pre-commit/ yarn/ webpack/ prettier/ eslint/"},

	{kind: Output, folders: "*.egg-info", holds: "PKG-INFO *.txt *zip-safe", excludes: "*.egg-info/"},
	{
		kind: Output, folders: ".next .nuxt .svelte-kit .turbo .parcel-cache .nyc_output cdk.out",
		holds: "*/ *.json *.js *.mjs *.ts *.mdb *.txt *.out BUILD_ID trace*", excludes: "cdk.out/",
	},
	{kind: Output, folders: "htmlcov", holds: "*.html *.js *.css *.png *.json .gitignore"},
	{
		kind: Output, folders: "coverage", common: true,
		holds: "lcov-report/ tmp/ *.html *.css *.png *.xml *.info coverage*.json prettify.js sorter.js block-navigation.js",
	},
	{
		kind: Output, folders: "dist", common: true,
		holds: "assets/ esm/ cjs/ types/ *.js *.mjs *.cjs *.d.ts *.map *.css index.html *.whl *.tar.gz",
	},
	{
		kind: Output, folders: "build", common: true,
		holds: "static/ classes/ libs/ intermediates/ bdist.*/ lib.*/ temp.*/ CMakeFiles/ CMakeCache.txt asset-manifest.json",
	},
	{
		kind: Output, folders: "target", common: true,
		holds: "debug/ release/ tmp/ classes/ test-classes/ maven-*/ surefire-reports/ generated-*/ *.jar CACHEDIR.TAG .rust*.json",
		excludes: "**/target/debug/ **/target/release/ **/target/tmp/ **/target/CACHEDIR.TAG " +
			"**/target/.rustc_info.json **/target/.rustdoc_fingerprint.json",
	},
}

// IsFolder reports whether tools give that name to a folder of one of the kinds.
// It is for deciding where to look, and never for what may be lost.
func IsFolder(name string, kinds ...Kind) bool {
	return slices.ContainsFunc(layouts, func(l layout) bool { return slices.Contains(kinds, l.kind) && text.Matches(l.folders, name) })
}

// Excludes returns patterns, as in .gitignore, for what counts as ignored wherever it is untracked.
// What they match is in no tree that is checked and in no snapshot of a private history, so add to them with care.
func Excludes() (patterns []string) {
	for _, l := range layouts {
		patterns = append(patterns, strings.Fields(l.excludes)...)
	}
	return patterns
}
