// Package suite tells a project's tests from its code: which files and lines are tests, or decide what they run or expect.
package suite

import (
	"path"
	"slices"
	"strings"

	"rein/internal/text"
)

// A Role is what a file is to the tests.
type Role int

// The roles.
const (
	Code Role = iota
	// Test is a test, or what says what it expects: a fixture, a golden file, a snapshot.
	Test
	// Support is how tests run: a runner's settings, a build file, a shared helper or mock.
	// New code may need a new version of it in order to build at all.
	Support
)

// A kind is some files, by patterns for their own name or for that of a folder around them, in lower case.
type kind struct {
	role           Role
	names, folders string
	dataOnly       bool // a package of the product may have such a name
}

// The first match wins.
var kinds = []kind{
	{role: Test, folders: "testdata test-data test_data __fixtures__ __snapshots__"},
	{role: Test, names: caseFiles + " conftest.py *.snap *.golden *.ambr *.approved.* *.expected *.feature"},
	{role: Support, names: "makefile gnumakefile *.mk justfile .justfile taskfile.y*ml mise.toml .mise.toml rakefile"},
	{role: Support, names: "check*.sh ci.sh verify*.sh run.sh test*.sh *tests.sh runtests* run-tests* run_tests*"},
	{role: Support, names: "package.json jest.* vitest.* vite.config.* .mocharc* ava.config.* karma.conf.* playwright.config.* .taprc"},
	{role: Support, names: "setuptests.* setup-tests.* *.setup.* test-setup.* bunfig.toml deno.json* .npmrc .env.test*"},
	{role: Support, names: "pytest.ini .pytest.ini pytest.toml .pytest.toml pyproject.toml setup.cfg tox.ini noxfile.py sitecustomize.py"},
	{role: Support, names: "go.mod go.work"},
	{role: Support, names: "cargo.toml nextest.toml", folders: ".cargo"},
	{role: Support, names: "pom.xml *.gradle *.gradle.kts gradle.properties testng.xml", folders: ".mvn"},
	{role: Support, names: ".rspec phpunit.xml* composer.json mix.exs package.swift cmakelists.txt *.runsettings build.bazel .bazelrc"},
	{role: Support, names: "testutil*.* test_util*.* test-util*.* testhelper*.* test_helper*.* test-helper*.* *_mock.* mock_*.*"},
	{role: Support, folders: "testutil* test_util* test-util* testhelper* test_helper* test-helper* testsupport testkit mocks __mocks__"},
	{role: Test, folders: "test tests __tests__ __test__ e2e *.tests *_tests *-tests androidtest integrationtest testfixtures"},
	{role: Test, folders: "spec specs fixture fixtures snapshots golden goldens expected baselines cassettes", dataOnly: true},
	{role: Support, folders: "spec fixtures"},
}

// caseFiles are the names under which runners find tests by themselves.
const caseFiles = "*_test.* *-test.* test_*.* *.test.* *.test-d.* *.spec.* *_spec.rb *_tests.* test.py tests.py tests.rs test.js *.bats *.t"

// RoleOf judges a file by its path.
func RoleOf(file string) Role {
	if hasTestSuffix(file) {
		return Test
	}
	folders := strings.Split(strings.ToLower(file), "/")
	name, folders := folders[len(folders)-1], folders[:len(folders)-1]
	for _, k := range kinds {
		isInside := slices.ContainsFunc(folders, func(folder string) bool { return text.Matches(k.folders, folder) })
		if (isInside || text.Matches(k.names, name)) && (!k.dataOnly || !IsSource(file)) {
			return k.role
		}
	}
	return Code
}

// hasTestSuffix knows the languages in which CartTest is a test and Latest is not.
func hasTestSuffix(file string) bool {
	stem, extension, _ := strings.Cut(path.Base(file), ".")
	return text.Matches("*Test *Tests *IT *Spec", stem) && text.Matches("java kt scala groovy cs fs php swift", extension)
}

// HoldsCases reports a source file in which a runner finds tests by its name, and which no other test is likely to need.
func HoldsCases(file string) bool {
	return IsSource(file) && (hasTestSuffix(file) || text.Matches(caseFiles, strings.ToLower(path.Base(file))))
}

// MayHoldTests reports whether a change to the file could be one to the tests, as far as its path says.
func MayHoldTests(file string) bool { return RoleOf(file) != Code || path.Ext(file) == ".rs" }

// IsSource reports a file in a programming language.
func IsSource(file string) bool {
	const extensions = ".go .py .pyi .rs .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .java .kt .scala .groovy .cs .fs .rb .php" +
		" .ex .exs .swift .c .h .cc .cpp .hpp .m .sh .bash .bats .pl .t .lua .dart .zig .hs .clj .erl .ml"
	return text.Matches(extensions, strings.ToLower(path.Ext(file)))
}

// IsData reports a file that is neither source nor prose. Tests may take what they expect from it, whatever its name.
func IsData(file string) bool {
	name := strings.ToLower(path.Base(file))
	return !IsSource(file) && path.Ext(name) != "" && !text.Matches(".* *.md *.rst *.adoc *lock* go.mod go.sum requirements*", name)
}
