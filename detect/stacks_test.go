package detect

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Each rule's example gets that rule's command, and no command is a hazard.
func TestRules(t *testing.T) {
	placeholder := regexp.MustCompile(`\\\{(tool|flags|file|prefix)\\\}`)
	for _, tc := range toolchains() {
		for _, r := range tc.rules {
			files := repo{}
			for file := range strings.SplitSeq(r.example, "; ") {
				name, text, _ := strings.Cut(file, ": ")
				files[name] = text
			}
			p, err := Find(files.files(), ".")
			want := regexp.MustCompile("^" + placeholder.ReplaceAllString(regexp.QuoteMeta(r.run), ".*") + "$")
			found := slices.ContainsFunc(p.Commands, func(c Command) bool { return c.Slot == r.slot && want.MatchString(c.Run) })
			if err != nil || !found {
				t.Errorf("%q: got %q, %v; want %q", r.example, summary(p, r.slot), err, r.run)
			}
			for _, c := range p.Commands {
				if newTree(files.files()).walkCommand(".", c.Run).unfit {
					t.Errorf("%q is no check", c.Run)
				}
			}
		}
	}
}

// A stack without a rule is named, alone or beside another, at the top or below it.
func TestEveryMarkerIsNamed(t *testing.T) {
	for _, tc := range onlyNamed() {
		for marker := range strings.FieldsSeq(strings.ReplaceAll(tc.markers, "*", "shop")) {
			for _, file := range []string{marker, "engine/" + marker} {
				for _, files := range []repo{{}, {"package.json": tested}} {
					files[file] = "Package: <javac"
					p, err := Find(files.files(), ".")
					if err != nil || !slices.Contains(p.Parts, Part{tc.stack, file, true}) {
						t.Errorf("%v: got %v, %v", files, p.Parts, err)
					}
				}
			}
		}
	}
}

func TestLeftOutBy(t *testing.T) {
	for command, want := range map[string]bool{
		"npm test": true, "go test ./... && pytest": true, "echo mix; CI=1 yarn jest": true,
		"npm test && mix test": false, "./scripts/test": false, "make test": false, "bazel test //...": false,
	} {
		if got := (Part{Stack: "elixir"}).LeftOutBy(command); got != want {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}

func TestCMakeTestSwitches(t *testing.T) {
	const lists = `option(SHOP_BUILD_TESTS "" OFF) option (SHOP_TEST "" OFF) option(SHOP_CUDA_TEST "" OFF) option(SHOP_DISABLE_TESTS "")
		if(BUILD_TESTING) if(SHOP_TEST) option(USE_GTEST "") option(LATEST "") option($(x)_BUILD_TESTS "") option(a;b_TESTS "")`
	got := cmakeTestSwitches(newTree(repo{"CMakeLists.txt": lists}.files()), ".")
	if want := " -DSHOP_BUILD_TESTS=ON -DSHOP_TEST=ON -DBUILD_TESTING=ON"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

const (
	gradleTest = " --no-daemon --console=plain --no-build-cache cleanTest test"
	npmOnly    = ".PHONY: test\ntest:\n\tnpm test\n"
)

var stackExamples = []example{
	{"maven's wrapper and modules", repo{"mvnw": "", "pom.xml": "<modules><module>a</module></modules>", "a/pom.xml": "",
		"a/src/test/java/A.java": "", "b/pom.xml": ""}, Test, "./mvnw -B package; [b]"},
	{"maven formats", repo{"pom.xml": "<artifactId>fmt-maven-plugin"}, Build, "mvn -B -Dfmt.skip compile"},
	{"a wrapper above", repo{"gradlew": "", "app/build.gradle": "", "app/src/test/A.kt": ""}, Test, "app: ../gradlew" + gradleTest},
	{"gradle's own builds", repo{"settings.gradle": "", "a/build.gradle": "", "a/src/test/A.kt": "", "b/settings.gradle": ""},
		Test, "gradle" + gradleTest + "; [b]"},
	{"maven and gradle", repo{"pom.xml": "", "build.gradle": "", "src/test/A.java": ""}, Test, "mvn -B test; not gradle (build.gradle)"},
	{"rspec and minitest", repo{"Gemfile": "rspec", "spec/a_spec.rb": "", "test/a_test.rb": "", "Rakefile": "task :test do"},
		Test, "bundle exec rspec; bundle exec rake test"},
	{"an app to test a gem with", repo{"a.gemspec": "", "test/app/Gemfile": "", "test/app/config/application.rb": ""},
		Test, "not ruby (a.gemspec)"},
	{"minitest without rake", repo{"a.gemspec": "", "test/a_test.rb": ""},
		Test, `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |test| require "./#{test}" }'`},
	{"a Gemfile of tools", repo{"Gemfile": "gem 'jekyll'", "package.json": tested}, Test, "npm run test"},
	{"ruby tests of an unknown kind", repo{"Gemfile": "", "test/a.rb": ""}, Test, "not ruby (Gemfile)"},
	{"a solution below", repo{"src/A.sln": `"..\tests\T.Tests.csproj"`, "src/A.Samples.sln": "", "tests/T.Tests.csproj": ""},
		Test, "src: dotnet test ./A.sln"},
	{"a solution for C++", repo{"A.sln": "tests.vcxproj"}, Test, ""},
	{"composer's script", repo{"composer.json": `{"scripts": {"test": ["@unit"], "unit": "phpunit"}}`, "tests/ATest.php": ""},
		Test, "composer run-script --timeout=0 test"},
	{"composer's script fixes", repo{"composer.json": `{"autoload": {}, "scripts": {"lint": "@cs", "cs": "php-cs-fixer fix"}}`}, Lint, ""},
	{"composer without scripts", repo{"composer.json": `{"scripts": []}`, "phpunit.xml": "", "tests/A.php": ""},
		Test, "vendor/bin/phpunit" + junit("--log-junit")},
	{"deno's task", repo{"deno.json": `{"tasks": {"test": {"command": "deno test -A"}}}`}, Test, "deno task test"},
	{"deno's task watches", repo{"deno.json": `{"tasks": {"test": "deno test --watch"}}`, "a.test.ts": ""},
		Test, "deno test --allow-all" + junit("--junit-path")},
	{"elixir with assets", repo{"mix.exs": "", "test/a_test.exs": "", "package.json": tested}, Test, "npm run test; mix test"},
	{"php with assets", repo{"composer.json": "{}", "phpunit.xml": "", "tests/A.php": "", "package.json": tested},
		Test, "npm run test; vendor/bin/phpunit" + junit("--log-junit")},
	{"umbrella", repo{"mix.exs": "apps_path:", "apps/a/mix.exs": "", "apps/a/test/a_test.exs": "", "b/mix.exs": ""}, Test, "mix test; [b]"},
	{"bazel beside go", repo{"go.mod": "", "a_test.go": "", "WORKSPACE": "", "BUILD": "go_test("},
		Test, "go test ./...; not bazel (WORKSPACE)"},
	{"swift only packages it", repo{"package.json": tested, "Package.swift": ""}, Build, ""},
	{"make leaves a stack out", repo{"Makefile": npmOnly, "package.json": tested, "mix.exs": "", "test/a_test.exs": ""},
		Test, "make test; not elixir (mix.exs)"},
	{"make needs a terminal", repo{"Makefile": "test:\n\tdocker run -it elixir\n", "mix.exs": "", "a_test.exs": ""}, Test, "mix test"},
	{"make runs both", repo{"Makefile": npmOnly + "\tmix test\n", "package.json": tested, "mix.exs": "", "a_test.exs": ""},
		Test, "make test"},
	{"make runs a script", repo{"Makefile": npmOnly + "\t./all.sh\n", "package.json": tested, "build.zig": ""}, Test, "make test"},
	{"npm runs zig", repo{"package.json": `{"scripts": {"test": "ava && zig build test"}}`, "build.zig": ""}, Test, "npm run test"},
	{"npm leaves zig out", repo{"package.json": `{"scripts": {"test": "ava"}}`, "build.zig": "", "a/build.zig": ""},
		Test, "npm run test; not zig (build.zig)"},
	{"node's only test watches", repo{"go.mod": "", "a_test.go": "", "package.json": `{"scripts": {"test": "ava --watch"}}`},
		Test, "go test ./...; not node (package.json)"},
}
