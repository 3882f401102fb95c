package suite

import (
	"strings"
	"testing"
)

func TestRoleOf(t *testing.T) {
	for want, files := range map[Role]string{
		Test: "a/cart_test.go tests/helpers.py Tests/Cart.swift conftest.py src/cart.spec.ts src/__snapshots__/a.snap a/testdata/x.go" +
			" src/test/java/Cart.java CartTest.java Shop.Tests/Cart.cs spec/cart_spec.rb golden/a.txt fixtures/a.json test_cart.py",
		Support: "Makefile web/package.json jest.config.js pytest.ini pom.xml .mvn/maven.config internal/testutil/a.go" +
			" spec/spec_helper.rb mocks/store.go go.mod scripts/test.sh Cargo.toml",
		Code: "cart.go Latest.java contest.py snapshots/store.go README.md go.sum package-lock.json src/attest.rs testing.py",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := RoleOf(file); got != want {
				t.Errorf("%s has role %d, want %d", file, got, want)
			}
		}
	}
}

func TestChangesHowTestsRun(t *testing.T) {
	const before = `{"scripts": {"test": "jest"}, "version": "1"}`
	for after, want := range map[string]bool{
		"\ufeff{\r\n\"version\": \"2\", \"scripts\": {\"test\": \"jest\"}}":     false,
		`{"scripts": {"test": "jest -t none"}}`:                                 true,
		`{"scripts": {"test": "jest"}, "jest": {"testPathIgnorePatterns": []}}`: true,
	} {
		if ChangesHowTestsRun("package.json", before, after) != want {
			t.Errorf("%s: want %t", after, want)
		}
	}
}

const rustBefore = "/// ```\n/// assert_eq!(f(), 1);\n/// ```\nfn f() -> u8 {\n    1\n}\n" +
	"#[cfg(test)]\nmod tests {\n    const A: &str = r#\"\n}\"#;\n    const B: char = '}';\n" +
	"    fn t<'a>() { assert_eq!(f(), 1); }\n}\nfn g() {}\n"

func TestSplice(t *testing.T) {
	for _, c := range []struct{ file, before, testEdit, codeEdit string }{
		{"lib.rs", rustBefore, "(), 1)", "    1\n"},
		{"lib.rs", strings.ReplaceAll(rustBefore, "\n", "\r\n"), "(), 1)", "    1\r\n"},
		{"a.py", "def f():\n    \"\"\"\n    >>> f()\n    [1]\n    \"\"\"\n    return 1\n", "[1]", "return 1"},
	} {
		edit := func(text, part string) string {
			return strings.ReplaceAll(text, part, strings.Replace(part, "1", "2", 1))
		}
		want := edit(c.before, c.codeEdit)
		if got := Splice(c.file, c.before, edit(want, c.testEdit)); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
	if tests := InlineTests("lib.rs", rustBefore); strings.Contains(tests, "fn g") || !strings.Contains(tests, "fn t") {
		t.Errorf("the tests are:\n%s", tests)
	}
}

// A file spliced with itself is that file, and any splice has just the lines of one's tests and the other's code.
func FuzzSplice(f *testing.F) {
	f.Add(rustBefore, "fn f() {}\n#[test]\nfn t() { /* } */ }\n")
	f.Fuzz(func(t *testing.T, a, b string) {
		a, b = a+"\n", b+"\n"
		for _, file := range []string{"a.rs", "a.py"} {
			if got := Splice(file, a, a); got != a {
				t.Fatalf("got %q", got)
			}
			if got, want := len(Splice(file, a, b)), len(InlineTests(file, a))+len(b)-len(InlineTests(file, b)); got != want {
				t.Fatalf("%d bytes, want %d", got, want)
			}
		}
	})
}
