// Package generated knows what a build or an install makes again. Everything else may be
// somebody's work, whether or not git ignores it.
//
// Paths are relative to the work tree, and a folder's ends with a slash.
package generated

import (
	"path"
	"slices"
	"strings"

	"rein/internal/text"
)

// The lists are patterns for one name. They are words in a string, since no package
// does work at start.
const (
	// toolFiles are files that no person writes.
	toolFiles = "*.pyc *.pyo *.o *.class *.beam *.log *.tmp *.orig *.rej *.swp *.swo *.tsbuildinfo *.prof *.pprof *.profraw *.gcda *.gcno *.coverprofile " +
		".DS_Store Thumbs.db nohup.out .coverage .coverage.* coverage.out cover.out lcov.info .eslintcache .stylelintcache .phpunit.result.cache"

	// outputFiles are what a tool made, provided that git ignores them.
	outputFiles = "*.a *.so *.so.[0-9]* *.dylib *.dll *.exe *.pdb *.rlib *.wasm *.node *.pyd *.jar *.war *.whl *.egg *.gem *.nupkg *.vsix *.apk *.aab *.ipa " +
		"*.out *.pid *.sock *.lock *.cache *.log.[0-9]* *.aux *.toc *.fls *.fdb_latexmk *.synctex.gz *.bbl *.blg *.elc *.hi *.mo *~ " +
		"*.js.map *.css.map *.d.ts.map *.min.js *.min.css *.pb.go *_pb2.py *_pb2_grpc.py *.g.dart *.freezed.dart *.gen.* *.generated.* *_gen.go *_generated.* " +
		"package-lock.json pnpm-lock.yaml bun.lockb go.work.sum .pnp.* install-state.gz next-env.d.ts expo-env.d.ts .flutter-plugins* .terraform.lock.hcl " +
		"*.tfplan tfplan coverage.xml coverage.json coverage.html coverage.txt cover.html junit.xml compile_commands.json CMakeCache.txt cmake_install.cmake config.status tags TAGS .rspec_status"

	// outputFolders hold what a tool made, provided that git ignores them.
	outputFolders = "dist dist-* build build-* _build .build builds target out .output bin obj coverage .coverage cache .cache .*-cache .*_cache " +
		"vendor deps Pods Carthage DerivedData xcuserdata .swiftpm jspm_packages elm-stuff .eggs __pypackages__ .pixi .direnv .devenv " +
		"generated __generated__ .generated gen _site storybook-static .docusaurus .astro .vite .angular .expo .nx .nitro .vinxi .open-next .react-router " +
		".contentlayer .serverless .aws-sam .sst .dart_tool .pub .kotlin .cxx .bloop .bsp .metals .stack-work .elixir_ls .lake zig-out zig-cache " +
		"cmake-build-* CMakeFiles bazel-* *.dSYM .hypothesis .pytype .pyre .ipynb_checkpoints .benchmarks " +
		"test-results TestResults playwright-report blob-report allure-results allure-report"

	// outputPlaces are outputFolders whose last name alone says too little.
	outputPlaces = "public/assets public/packs public/packs-test public/vite* .yarn/unplugged .yarn/sdks .husky/_ " +
		"framework/views framework/sessions .vercel/output .netlify/functions* .wrangler/tmp resources/_gen"

	// scratchFolders hold what nobody means to keep, and now and then a dump or a note that somebody does.
	scratchFolders = "tmp temp .tmp .temp"
	keptFiles      = "*.md *.sql *.sql.* *.dump *.bak *.patch *.diff *.ipynb *.tfstate .env .env.* *.pem *.key *backup* *notes*"
	databases      = "*.db *.sqlite *.sqlite3 *.duckdb *.rdb *.mdb *.db-wal *.sqlite-wal *.sqlite3-wal"

	// keptFolders hold people's files, though a folder inside them be called build or cache.
	// keptAtTop do so at the top of the work tree; further down they are often a package's name.
	keptFolders = "uploads backups"
	keptAtTop   = "upload backup notes data media"
)

// Always reports whether the names alone show that a tool made a path, even where git
// does not ignore it: node_modules/left-pad/index.js, but not docs/venv/howto.md.
func Always(relative string) bool {
	names := strings.SplitAfter(relative, "/")
	file := names[len(names)-1]
	for i, name := range names[:len(names)-1] {
		holdsNext := func(l layout) bool {
			return text.Matches(l.folders, strings.TrimSuffix(name, "/")) &&
				(text.Matches(l.holds, names[i+1]) || text.Matches(l.holds, file))
		}
		if slices.ContainsFunc(layouts, holdsNext) {
			return true
		}
	}
	return text.Matches(toolFiles, file)
}

// Likely reports whether a path bears a name that tools choose, such as .venv or a.pyc.
// It is for what cannot be looked at, and for choices that lose nothing if they are wrong.
// A folder needs no final slash.
func Likely(relative string) bool {
	return text.Matches(toolFiles, path.Base(relative)) || slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool {
		return slices.ContainsFunc(layouts, func(l layout) bool { return !l.common && text.Matches(l.folders, name) })
	})
}

// WhenIgnored reports whether a path that git ignores is something that a tool makes again.
// For a folder it answers for all that is inside, so look inside one for which it says no.
// It goes by the names alone, and is no answer for a path that git does not ignore: a
// tracked or untracked folder named "build" may be anybody's work.
func WhenIgnored(relative string) bool {
	dir, file := path.Split(relative)
	inScratch, parent := false, ""
	for name := range strings.SplitSeq(dir, "/") {
		if text.Matches(keptFolders, name) || (parent == "" && text.Matches(keptAtTop, name)) {
			return Likely(relative)
		}
		if isToolFolder(name) || text.Matches(outputFolders, name) || text.Matches(outputPlaces, parent+"/"+name) {
			return true
		}
		inScratch, parent = inScratch || text.Matches(scratchFolders, name), name
	}
	if inScratch && file != "" && !text.Matches(keptFiles, file) && !IsDatabase(file) {
		return true
	}
	return text.Matches(toolFiles, file) || text.Matches(outputFiles, file)
}

// IsOutputFolder reports whether a folder of that name usually holds only what a build made.
func IsOutputFolder(name string) bool {
	return text.Matches("dist build target out coverage cache", name) || text.Matches(scratchFolders, name)
}

// LooksWritten reports a file that a person is likely to miss, even in a folder that a build fills.
func LooksWritten(file string) bool {
	return text.Matches(keptFiles+" *.sh *.csv", strings.ToLower(path.Base(file))) || IsDatabase(file)
}

// IsDatabase goes by a file's name.
func IsDatabase(file string) bool { return text.Matches(databases, strings.ToLower(path.Base(file))) }

func isToolFolder(name string) bool {
	return slices.ContainsFunc(layouts, func(l layout) bool { return text.Matches(l.folders, name) })
}
