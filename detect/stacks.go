package detect

import (
	"slices"
	"sync"
)

// toolchains is the table of stacks. Go, Python, Node, Rust and infrastructure take more
// than a row can say, and have finders of their own.
var toolchains = sync.OnceValue(func() []toolchain {
	return slices.Concat([]toolchain{maven(), gradle(), ruby(), dotnet(), php(), elixir(), swift(), deno(), cmake(), bazel()}, onlyNamed())
})

// junit asks a runner for a report that names its tests. Outside rein, where $REIN_JUNIT is not set, it adds nothing.
func junit(flag string) string { return ` ${REIN_JUNIT:+` + flag + ` "$REIN_JUNIT/tests.xml"}` }

func maven() toolchain {
	return toolchain{
		stack: "maven", markers: "pom.xml", programs: "mvn mvnw mvnd", wrapper: "mvnw", includes: isMavenModule,
		tests: []sign{{files: "**/src/test/**"}, {"pom.xml */pom.xml", "<testSourceDirectory>"}},
		options: []option{ // these plugins rewrite the source in an ordinary build
			{sign{"pom.xml", "<goal>apply</goal>"}, "-Dspotless.apply.skip"},
			{sign{"pom.xml", "formatter-maven-plugin"}, "-Dformatter.skip"},
			{sign{"pom.xml", "impsort-maven-plugin"}, "-Dimpsort.skip"},
			{sign{"pom.xml", "fmt-maven-plugin"}, "-Dfmt.skip"},
			{sign{"pom.xml", "sortpom-maven-plugin"}, "-Dsort.skip"},
		},
		rules: []rule{
			// A module may need another's jar, which compile and test do not make.
			{slot: Build, when: []sign{{"pom.xml", "<modules>"}}, run: "{tool} -B{flags} -DskipTests package",
				example: "pom.xml: <modules>"},
			{slot: Build, run: "{tool} -B{flags} compile", example: "pom.xml"},
			{slot: Test, when: []sign{{"pom.xml", "<modules>"}}, run: "{tool} -B{flags} package", example: "pom.xml: <modules>"},
			{slot: Test, run: "{tool} -B{flags} test", example: "pom.xml; src/test/java/ATest.java"},
			{slot: Integration, run: "{tool} -B{flags} -Dgpg.skip verify",
				when:    []sign{{"pom.xml", "maven-failsafe-plugin"}, {files: "**/src/test/**/*IT.java"}},
				example: "pom.xml: maven-failsafe-plugin; src/test/java/CartIT.java"},
		},
	}
}

func gradle() toolchain {
	const run = "{tool} --no-daemon --console=plain "
	return toolchain{
		stack: "gradle", markers: "settings.gradle settings.gradle.kts build.gradle build.gradle.kts",
		programs: "gradle gradlew", wrapper: "gradlew", includes: isGradleSubproject, yields: "maven",
		tests: []sign{{files: "**/src/*test/** **/test/**/*.kt **/test/**/*.java"}},
		rules: []rule{
			{slot: Build, run: run + "assemble", example: "build.gradle"},
			// Kotlin Multiplatform has no task named test.
			{slot: Test, when: []sign{{files: "**/commonTest/** **/jvmTest/**"}}, run: run + "--rerun-tasks check",
				example: "build.gradle.kts; src/commonTest/kotlin/A.kt"},
			// A build with test tasks of its own hangs them on check.
			{slot: Test, when: []sign{{"build.gradle build.gradle.kts", "type: Test)|register<Test>|, Test)|(Test::class)|JvmTestSuite"}},
				run: run + "--rerun-tasks check", example: "build.gradle: task testNG(type: Test)"},
			{slot: Test, run: run + "--no-build-cache cleanTest test", example: "settings.gradle; app/src/test/java/ATest.java"},
		},
	}
}

func ruby() toolchain {
	bundled := sign{files: "Gemfile gems.rb"}
	specs := sign{files: "spec/**/*_spec.rb"}
	rspec := sign{".rspec Gemfile *.gemspec spec/spec_helper.rb", "rspec|--require|--color|--format"}
	tests := sign{files: "test/**/*_test.rb test/**/test_*.rb"}
	rakeTest := sign{"Rakefile", "TestTask.new do|TestTask.new {|TestTask.new\n|TestTask.new(:test)|TestTask.new(\"test\")|" +
		"TestTask.new('test')|TestTask.new :test |TestTask.create|task :test |task(:test)|task test:|Hoe.spec"}
	const loadTests = `ruby -Ilib -Itest -e 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |test| require "./#{test}" }'`
	return toolchain{
		stack: "ruby", markers: "Gemfile gems.rb *.gemspec Rakefile .rspec", programs: "ruby rspec rake rails cucumber parallel_rspec",
		prefix: option{bundled, "bundle exec "},
		proof:  []sign{{files: "*.gemspec config/application.rb"}, {"Rakefile", "TestTask|RSpec"}},
		tests:  []sign{{files: "test/**/*.rb tests/**/*.rb spec/**/*.rb features/**/*.feature"}},
		rules: []rule{
			{slot: Lint, when: []sign{bundled, {files: ".standard.yml"}}, run: "bundle exec standardrb --no-fix",
				example: "Gemfile; a.gemspec; .standard.yml"},
			{slot: Lint, when: []sign{bundled, {files: ".rubocop.yml"}, {"Gemfile *.gemspec", "rubocop"}}, run: "bundle exec rubocop",
				example: "Gemfile: gem 'rubocop'; a.gemspec; .rubocop.yml"},
			{slot: Test, when: []sign{{files: "features/**/*.feature"}, {"Gemfile *.gemspec", "cucumber|aruba"}}, run: "{prefix}cucumber",
				also: true, example: "Gemfile: gem 'cucumber'; features/cart.feature"},
			{slot: Test, when: []sign{specs, rspec}, run: "{prefix}rspec", also: true, example: "Gemfile: gem 'rspec'; spec/a_spec.rb"},
			{slot: Test, when: []sign{{files: "bin/rails"}, {files: "config/application.rb"}, tests}, run: "bin/rails test",
				example: "Gemfile; bin/rails; config/application.rb; test/models/a_test.rb"},
			{slot: Test, when: []sign{rakeTest, {files: "test/**/*.rb tests/**/*.rb"}}, run: "{prefix}rake test",
				example: "Gemfile; Rakefile: Minitest::TestTask.create; test/a.rb"},
			{slot: Test, when: []sign{{"Rakefile", "TestTask.new(:spec)|TestTask.new :spec "}}, run: "{prefix}rake spec",
				example: "Rakefile: Rake::TestTask.new(:spec); spec/a_spec.rb"},
			{slot: Test, when: []sign{rakeTest, {"Rakefile", "TestTask"}}, run: "{prefix}rake test",
				example: "Rakefile: Rake::TestTask.new "},
			{slot: Test, when: []sign{tests}, run: "{prefix}" + loadTests, example: "a.gemspec; test/a_test.rb"},
		},
	}
}

func dotnet() toolchain {
	const projects = "*.csproj *.fsproj *.vbproj"
	platform := sign{"global.json", "Microsoft.Testing.Platform"}
	return toolchain{
		stack: "dotnet", markers: "*.slnx *.sln " + projects, programs: "dotnet",
		tests:   []sign{{"*.slnx *.sln", "test|spec"}, {projects, "Microsoft.NET.Test.Sdk|xunit|nunit|mstest|tunit"}},
		options: []option{{sign{files: "**/packages.lock.json"}, "-p:RestoreLockedMode=true"}},
		rules: []rule{
			{slot: Build, run: "dotnet build {file}{flags}", example: "Shop.csproj"},
			{slot: Test, when: []sign{platform, {files: "*.slnx *.sln"}}, run: "dotnet test --solution {file}{flags}",
				example: "Shop.slnx; global.json: Microsoft.Testing.Platform"},
			{slot: Test, when: []sign{platform}, run: "dotnet test --project {file}{flags}",
				example: "Shop.csproj; global.json: Microsoft.Testing.Platform"},
			{slot: Test, run: "dotnet test {file}{flags}", example: "Shop.sln: Shop.Tests.csproj"},
		},
	}
}

func php() toolchain {
	needs := func(name string) sign { return sign{"composer.json", name} }
	report := junit("--log-junit")
	settings := sign{files: "phpunit.xml phpunit.xml.dist phpunit.dist.xml"}
	return toolchain{
		stack: "php", markers: "composer.json", programs: "php composer phpunit simple-phpunit pest paratest codecept phpspec",
		scripts: "composer",
		proof:   []sign{needs(`"autoload"`), {files: "artisan"}},
		tests:   []sign{{files: "**/test*/**/*.php **/*Test.php spec/**/*.php"}},
		rules: []rule{
			{slot: Typecheck, when: []sign{needs(`stan"`), {files: "phpstan.neon phpstan.neon.dist phpstan.dist.neon"}},
				run:     "vendor/bin/phpstan analyse --no-progress",
				example: `composer.json: {"autoload": {}, "a": "phpstan/phpstan"}; phpstan.neon`},
			{slot: Typecheck, when: []sign{needs("vimeo/psalm"), {files: "psalm.xml psalm.xml.dist"}},
				run: "vendor/bin/psalm", example: `composer.json: {"autoload": {}, "a": "vimeo/psalm"}; psalm.xml`},
			{slot: Test, when: []sign{{files: "artisan"}, needs("nunomaduro/collision")}, run: "php artisan test" + report,
				example: `composer.json: {"a": "nunomaduro/collision"}; artisan`},
			{slot: Test, when: []sign{needs(`pestphp/pest"`)}, run: "vendor/bin/pest" + report,
				example: `composer.json: {"a": "pestphp/pest"}; tests/A.php`},
			{slot: Test, when: []sign{{files: "codeception.yml codeception.dist.yml"}}, run: "vendor/bin/codecept run",
				example: "composer.json: {}; codeception.yml; tests/ACest.php"},
			{slot: Test, when: []sign{settings, {files: "bin/phpunit"}}, run: "php bin/phpunit" + report,
				example: "composer.json: {}; phpunit.xml; bin/phpunit; tests/ATest.php"},
			{slot: Test, when: []sign{settings, needs("phpunit/phpunit")}, run: "vendor/bin/phpunit" + report,
				example: `composer.json: {"a": "phpunit/phpunit"}; phpunit.xml.dist; tests/ATest.php`},
			{slot: Test, when: []sign{settings, needs("symfony/phpunit-bridge")}, run: "vendor/bin/simple-phpunit" + report,
				example: `composer.json: {"a": "symfony/phpunit-bridge"}; phpunit.xml; tests/ATest.php`},
			{slot: Test, when: []sign{settings}, run: "vendor/bin/phpunit" + report,
				example: "composer.json: {}; phpunit.xml; tests/ATest.php"},
			{slot: Test, when: []sign{needs("phpspec/phpspec")}, run: "vendor/bin/phpspec run --no-interaction",
				example: `composer.json: {"a": "phpspec/phpspec"}; spec/ASpec.php`},
			{slot: Test, when: []sign{needs("phpunit/phpunit"), {files: "tests/**/*Test.php"}}, run: "vendor/bin/phpunit tests" + report,
				example: `composer.json: {"a": "phpunit/phpunit"}; tests/ATest.php`},
		},
	}
}

func elixir() toolchain {
	return toolchain{
		stack: "elixir", markers: "mix.exs", programs: "mix", includes: isUmbrellaApp,
		tests: []sign{{files: "**/*_test.exs"}},
		rules: []rule{
			{slot: Lint, when: []sign{{"mix.exs", "{:credo,"}}, run: "mix credo", example: `mix.exs: {:credo, "~> 1.7"}`},
			{slot: Build, run: "mix compile", example: "mix.exs"},
			{slot: Test, run: "mix test", example: "mix.exs; test/shop_test.exs"},
		},
	}
}

func swift() toolchain {
	return toolchain{
		stack: "swift", markers: "Package.swift", programs: "swift xcodebuild",
		tests:   []sign{{"Package.swift", ".testTarget"}},
		options: []option{{sign{files: "Package.resolved"}, "--force-resolved-versions"}},
		rules: []rule{
			{slot: Build, run: "swift build{flags}", example: "Package.swift"},
			{slot: Test, run: "swift test{flags}", example: `Package.swift: .testTarget(name: "A")`},
		},
	}
}

func deno() toolchain {
	return toolchain{
		stack: "deno", markers: "deno.json deno.jsonc", programs: "deno", scripts: "deno", yields: "node",
		tests: []sign{{files: "**/*test.ts **/*test.tsx **/*test.js **/*test.mjs **/__tests__/**"}},
		includes: func(t *tree, dir, _ string) bool {
			return t.shows(dir, sign{"deno.json deno.jsonc", `"workspace"`}) != ""
		},
		options: []option{{sign{files: "deno.lock"}, "--frozen"}},
		rules: []rule{
			{slot: Lint, run: "deno lint", example: "deno.json"},
			{slot: Test, run: "deno test --allow-all{flags}" + junit("--junit-path"), example: "deno.jsonc; cart_test.ts"},
		},
	}
}

func cmake() toolchain {
	// The folder ignores itself, whatever the project's .gitignore says.
	const build = "mkdir -p cmake-build-rein && echo '*' >cmake-build-rein/.gitignore && cmake -B cmake-build-rein{flags} && " +
		`cmake --build cmake-build-rein --parallel "$(getconf _NPROCESSORS_ONLN)"`
	return toolchain{
		stack: "cmake", markers: "CMakeLists.txt", programs: "cmake ctest", includes: always,
		yields: "swift rust", moreFlags: cmakeTestSwitches,
		proof: []sign{{"CMakeLists.txt", "project(|project (|cmake_minimum_required"}},
		tests: []sign{{"**/CMakeLists.txt cmake/*.cmake", "enable_testing|include(CTest|include (CTest|add_test|_discover_tests"}},
		rules: []rule{
			{slot: Build, run: build, example: "CMakeLists.txt: project(shop)"},
			{slot: Test, run: build + " && ctest --test-dir cmake-build-rein --output-on-failure --no-tests=error" +
				junit("--output-junit"), example: "CMakeLists.txt: enable_testing()"},
		},
	}
}

func bazel() toolchain {
	const flags = " --experimental_convenience_symlinks=ignore{flags} //..."
	return toolchain{
		stack: "bazel", markers: "MODULE.bazel WORKSPACE WORKSPACE.bazel", programs: "bazel bazelisk",
		yields:  "go python node rust maven gradle ruby dotnet swift cmake",
		tests:   []sign{{"**/BUILD **/BUILD.bazel", "_test(|test_suite("}},
		options: []option{{sign{files: "MODULE.bazel"}, "--lockfile_mode=off"}}, // or it rewrites MODULE.bazel.lock
		rules: []rule{
			{slot: Build, run: "bazel build" + flags, example: "WORKSPACE"},
			{slot: Test, run: "bazel test --test_output=errors" + flags, example: "MODULE.bazel; cart/BUILD: cc_test("},
		},
	}
}

// onlyNamed are the stacks for which rein knows no command.
func onlyNamed() []toolchain {
	return []toolchain{
		{stack: "sbt", markers: "build.sbt", programs: "sbt sbtn"},
		{stack: "mill", markers: "build.mill build.sc", programs: "mill"},
		{stack: "ant", markers: "build.xml", programs: "ant", proof: []sign{{"build.xml", "<javac"}}},
		{stack: "clojure", markers: "project.clj deps.edn", programs: "lein clojure clj bb kaocha"},
		{stack: "haskell", markers: "stack.yaml cabal.project *.cabal", programs: "stack cabal"},
		{stack: "ocaml", markers: "dune-project *.opam", programs: "dune opam"},
		{stack: "erlang", markers: "rebar.config erlang.mk", programs: "rebar3 rebar erl ct_run"},
		{stack: "gleam", markers: "gleam.toml", programs: "gleam"},
		{stack: "elm", markers: "elm.json", programs: "elm-test elm-test-rs"},
		{stack: "zig", markers: "build.zig", programs: "zig"},
		{stack: "meson", markers: "meson.build", programs: "meson ninja"},
		{stack: "autotools", markers: "configure.ac", programs: "autoreconf configure"},
		{stack: "xcode", markers: "*.pbxproj", programs: "xcodebuild fastlane swift"},
		{stack: "dart", markers: "pubspec.yaml", programs: "dart flutter melos"},
		{stack: "julia", markers: "Project.toml JuliaProject.toml", programs: "julia"},
		{stack: "r", markers: "DESCRIPTION", programs: "R Rscript", proof: []sign{{"DESCRIPTION", "Package:"}}},
		{stack: "perl", markers: "Makefile.PL Build.PL cpanfile dist.ini", programs: "perl prove dzil"},
		{stack: "lua", markers: "*.rockspec", programs: "lua luarocks busted"},
		{stack: "crystal", markers: "shard.yml", programs: "crystal"},
		{stack: "nim", markers: "*.nimble", programs: "nim nimble"},
		{stack: "d", markers: "dub.json dub.sdl", programs: "dub"},
		{stack: "foundry", markers: "foundry.toml", programs: "forge"},
	}
}
