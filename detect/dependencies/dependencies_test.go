package dependencies

import (
	"slices"
	"strings"
	"testing"
)

var examples = []struct{ file, content, want string }{
	{"web/package.json", `{"name":"x","dependencies":{"a":"1"},"devDependencies":{"@s/b":"2"},"scripts":{"c":"d"}}`, "@s/b a"},
	{"composer.json", `{"require":{"a/b":"1"},"require-dev":{"c/d":"1"}}`, "a/b c/d"},
	{"go.mod", "module a.org/m\ngo 1.22\nrequire b.org/x v1.0.0 // why\nrequire (\n\tc.org/y v1.0.0\n\td.org/z v1.0.0 // indirect\n)\n",
		"b.org/x c.org/y"},
	{"go.mod", "replace b.org/x => fork.org/x v1.0.0\n", "fork.org/x"},
	{"Cargo.toml", "[package]\nname='x'\n[dependencies]\na='1'\nb={version='1',features=['c']}\n" +
		"[target.unix.dev-dependencies.d]\nversion='1'", "a b d"},
	{"pyproject.toml", "[project]\ndependencies=['a>=1','b[c]']\n[project.optional-dependencies]\ntest=['d']\n", "a b d"},
	{"requirements-dev.txt", "# tools\na==1\n-r other.txt\nb\n", "a b"},
	{"Gemfile", "gem 'a', '~> 1'\n  gem(\"b\")\n", "a b"},
	{"pom.xml", "<artifactId>own</artifactId><dependency><groupId>g</groupId>\n<artifactId>a</artifactId></dependency>", "a"},
	{"build.gradle.kts", `implementation("org.a:b:1.0")`, "org.a:b"},
	{"Shop.csproj", `<PackageReference Include="A.B" Version="1" />`, "A.B"},
	{"mix.exs", `[{:a, "~> 1"}, {:b, git: "x"}]`, "a b"},
	{"package.json", "{", ""},
}

func TestIn(t *testing.T) {
	for _, e := range examples {
		if got := strings.Join(In(e.file, e.content), " "); got != e.want {
			t.Errorf("%s: got %q, want %q", e.file, got, e.want)
		}
	}
}

func FuzzIn(f *testing.F) {
	for _, e := range examples {
		f.Add(e.file, e.content)
	}
	f.Fuzz(func(t *testing.T, file, content string) {
		if names := In(file, content); !slices.IsSorted(names) || (len(names) > 0 && !IsManifest(file)) {
			t.Errorf("%s gave %q", file, names)
		}
	})
}
